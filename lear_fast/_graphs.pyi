from .numerics.rows import Array, Doubles, Indices

def shortest_paths(
    starts: Array, targets: Indices, lengths: Doubles, first: int, out: Doubles
) -> None: ...
def reach(
    starts: Array, targets: Indices, first: int, seen_by: Indices, out: Indices
) -> tuple[int, int]: ...
