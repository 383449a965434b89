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
    floors: Doubles | None,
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

def padded(count: int, /) -> int: ...
def barycenter_weights(
    points: Matrix,
    queries: Matrix,
    near: Indices,
    scales: Matrix,
    regularisation: float,
    out: Matrix,
    kernels: str,
) -> bool: ...
def alignment_blocks(
    points: Matrix,
    queries: Matrix,
    near: Indices,
    weights: Doubles,
    means: Doubles,
    blocks: Matrix,
    kernels: str,
) -> bool: ...
def add_blocks(matrix: Doubles, near: Indices, blocks: Array) -> None: ...
def blend(weights: Array, near: Indices, targets: Array, out: Array, kernels: str) -> None: ...

class Projection:
    def __init__(self, mean: Doubles, scale: float, matrix: Matrix, kernels: str, /) -> None: ...
    def apply(self, rows: Array, out: Matrix) -> int: ...

class OverlapSolver32:
    def __init__(self, points: Array, base: Indices, kernels: str, /) -> None: ...
    def solve(
        self, queries: Array, near: Indices, regularisation: float, tolerance: float, /
    ) -> tuple[Array, Array]: ...
    def blend(
        self,
        queries: Array,
        near: Indices,
        regularisation: float,
        tolerance: float,
        targets: Array,
        /,
    ) -> tuple[Array, Array, Array]: ...

class OverlapSolver64(OverlapSolver32): ...

class HierarchyTrainer:
    def __init__(
        self,
        problem: tuple[object, ...],
        parameters: tuple[object, ...],
        settings: object,
        seed: int,
        threads: int,
        kernels: str,
    ) -> None: ...
    def run(self, concepts: Indices, rates: Matrix) -> float: ...
    def batch(self, block: int) -> tuple[object, ...]: ...
