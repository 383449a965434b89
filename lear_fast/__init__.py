"""Specialise word vectors for is-a, synonymy and antonymy, and refine them on their manifold.

The names in `__all__` are the whole public interface. The modules are private.
"""

from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# A checkout shadows the installed package but has no compiled modules: look there too.
__path__ = extend_path(__path__, __name__)

from . import native  # noqa: F401  (first, so that a missing build is explained)
from .constraints import Constraints
from .evaluation import evaluate
from .lear.specialiser import Specialiser, specialise
from .loading import load
from .manifold.refining import refine
from .plots import plot_loss, plot_words
from .vectors import Vectors

if TYPE_CHECKING:
    from .manifold.mlle import GeodesicMLLE

__version__ = "0.1.0"
__all__ = [
    "Constraints",
    "GeodesicMLLE",
    "Specialiser",
    "Vectors",
    "evaluate",
    "load",
    "plot_loss",
    "plot_words",
    "refine",
    "specialise",
    "specialize",
]

specialize = specialise


def __getattr__(name: str) -> Any:
    if name != "GeodesicMLLE":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .manifold.mlle import GeodesicMLLE  # scikit-learn takes a second to import

    return GeodesicMLLE
