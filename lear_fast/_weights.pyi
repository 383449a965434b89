from .numerics.rows import Doubles, Indices

def single_weights(
    points: Doubles,
    queries: Doubles,
    neighbours: Indices,
    regularisation: float,
    scales: Doubles,
    out: Doubles,
) -> None: ...
