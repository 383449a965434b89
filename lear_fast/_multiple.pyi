from .numerics.rows import Doubles, Indices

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
