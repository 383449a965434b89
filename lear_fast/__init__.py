"""Make word and concept vectors know a taxonomy, and put them to work on it.

The names in `__all__` are the whole public interface. The modules are private.
"""

import sys
from importlib import import_module
from pkgutil import extend_path
from typing import TYPE_CHECKING, Any

# A checkout shadows the installed package but has no compiled modules: look there too.
__path__ = extend_path(__path__, __name__)

from .support import native  # noqa: F401  (first, so that a missing build is explained)

# isort: split
from .evaluation import evaluate
from .lear.specialiser import Specialiser, specialise
from .lexicon.concept import Concept
from .lexicon.constraints import Constraints
from .lexicon.taxonomy import Taxonomy
from .manifold.refining import refine
from .plots import plot_loss, plot_words
from .space.joining import join
from .space.loading import load
from .space.vectors import Vectors
from .support.limits import check_address_space as _check_address_space

if TYPE_CHECKING:
    from .encoders.encoder import encode
    from .manifold.mlle import GeodesicMLLE
    from .manifold.whitener import Whitener
    from .placement.answers import Doubt, Suggestion
    from .placement.placer import Placer

__version__ = "0.1.0"
__all__ = [
    "Concept",
    "Constraints",
    "Doubt",
    "GeodesicMLLE",
    "Placer",
    "Specialiser",
    "Suggestion",
    "Taxonomy",
    "Vectors",
    "Whitener",
    "encode",
    "evaluate",
    "join",
    "load",
    "plot_loss",
    "plot_words",
    "refine",
    "specialise",
    "specialize",
]

specialize = specialise

# Imported at first use, since scikit-learn takes a second to import.
_LAZY = {
    "GeodesicMLLE": "manifold.mlle",
    "Whitener": "manifold.whitener",
    "Placer": "placement.placer",
    "Suggestion": "placement.answers",
    "Doubt": "placement.answers",
    "encode": "encoders.encoder",
}

# Released pickles name their classes by these modules.
_MOVED = {
    "vectors": "space.vectors",
    "vocabulary": "space.vocabulary",
    "reports": "space.reports",
    "constraints": "lexicon.constraints",
    "progress": "support.progress",
}
sys.modules |= {
    f"{__name__}.{old}": sys.modules[f"{__name__}.{new}"] for old, new in _MOVED.items()
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if "scipy.linalg" not in sys.modules:
        _check_address_space()
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
