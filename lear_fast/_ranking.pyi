from .numerics.rows import Array, Indices, Matrix

def top_k(queries: Indices, targets: Array, scores: Array, k: int, out: Array) -> int: ...
def top_targets(
    queries: Indices, targets: Array, scores: Array, slots: Indices, out: Indices
) -> None: ...
def accumulate(
    queries: Indices,
    targets: Array,
    scores: Array,
    columns: Indices,
    slots: Array,
    maximum: bool,
    out: Matrix,
) -> None: ...
def gather_products(queries: Matrix, points: Matrix, table: Array, out: Matrix) -> None: ...
