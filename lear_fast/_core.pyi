from collections.abc import Sequence

from .numerics.rows import Array, Doubles, Indices, Matrix

FINGERPRINT: str

def kernels() -> list[str]: ...
def measure_rows(matrix: Matrix, units: Matrix | None = None) -> Doubles: ...
def top_k(
    queries: Array,
    points: Array,
    rule: int,
    distance: int,
    skip: Indices | None,
    hidden: Array | None,
    rows: Indices,
    scores: Doubles | None,
    threads: int,
    kernels: str,
) -> None: ...
def parse_rows(text: bytes, dim: int) -> tuple[bytes, Matrix, int, int]: ...
def format_rows(words: bytes, matrix: Matrix) -> bytes: ...

class Settings:
    def __init__(
        self,
        *,
        distance: int,
        batch_size: int,
        attract_margin: float,
        hypernym_margin: float,
        repel_margin: float,
        regularisation: float,
        learning_rate: float,
        random_negatives: float,
        entailment_weight: float,
        repel_weight: float,
        attract_hypernyms: bool,
        seed: int,
    ) -> None: ...

class Trainer:
    def __init__(
        self,
        weights: Matrix,
        original: Matrix,
        lengths: Doubles,
        pairs: Sequence[Indices],
        settings: Settings,
        threads: int,
        kernels: str,
    ) -> None: ...
    @property
    def batches(self) -> int: ...
    @property
    def round_size(self) -> int: ...
    @property
    def loss(self) -> float: ...
    def shuffle(self, epoch: int) -> None: ...
    def run(self, rounds: int) -> int: ...
    def preview(self) -> list[tuple[int, list[tuple[int, int]], list[int]]]: ...
