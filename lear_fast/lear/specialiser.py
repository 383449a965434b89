"""`specialise`, and the model behind it."""

from typing import Any

from ..constraints import as_constraints
from ..loading import as_vectors
from ..progress import Watcher, check_watcher
from ..vectors import Vectors
from .options import resolve
from .training import train

Specialiser = None


def specialise(
    vectors: Any, constraints: Any, *, progress: Watcher = None, **options: Any
) -> Vectors:
    chosen = resolve(options)
    check_watcher(progress)
    constraints = as_constraints(constraints)
    return train(as_vectors(vectors), constraints, chosen, progress)[0]
