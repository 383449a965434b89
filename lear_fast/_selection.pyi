from .numerics.rows import Array, Doubles, Indices

def keep_smallest(
    tile: Array, bias: Array, first: int, skip: Indices, costs: Doubles, columns: Indices
) -> None: ...
