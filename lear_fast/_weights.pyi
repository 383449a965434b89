from .numerics.rows import Doubles, Indices

def barycenter_weights(
    points: Doubles,
    queries: Doubles,
    neighbours: Indices,
    regularisation: float,
    scales: Doubles,
    out: Doubles,
) -> None: ...
