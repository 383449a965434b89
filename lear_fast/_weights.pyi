from .numerics.rows import Array, Doubles, Indices

def single_weights(
    points: Array,
    queries: Array,
    neighbours: Indices,
    regularisation: float,
    scales: Array,
    out: Array,
) -> None: ...
def spectra(points: Doubles, queries: Doubles, neighbours: Indices, out: Doubles) -> None: ...
def multiple_weights(
    points: Doubles,
    queries: Doubles,
    neighbours: Indices,
    regularisation: float,
    eta: float,
    means: Doubles,
    counts: Indices,
    blocks: Doubles | None,
) -> None: ...
def add_blocks(matrix: Doubles, neighbours: Indices, blocks: Doubles) -> None: ...
