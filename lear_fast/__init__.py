"""Specialise and refine embeddings, and maintain a taxonomy.

The names in `__all__` are the whole public interface. The modules are private.
"""

import sys
from importlib import import_module
from pkgutil import extend_path
from types import ModuleType
from typing import TYPE_CHECKING, Any

# A checkout shadows the installed package but has no compiled modules: look there too.
__path__ = extend_path(__path__, __name__)

from .support import native  # noqa: F401  (first, so that a missing build is explained)
from .support.limits import check_address_space as _check_address_space

if TYPE_CHECKING:
    from .encoders.encoder import encode
    from .evaluation import evaluate
    from .hierarchy.estimator import HierarchyEncoder
    from .lear.from_config import specialise_from_config
    from .lear.specialiser import Specialiser, specialise
    from .lear.specialiser import specialise as specialize
    from .lexicon.concept import Concept
    from .lexicon.constraints import Constraints
    from .lexicon.taxonomy import Taxonomy
    from .manifold.mlle import GeodesicMLLE
    from .manifold.refining import refine
    from .manifold.whitener import Whitener
    from .placement.answers import Doubt, Suggestion
    from .placement.placer import Placer
    from .plots import plot_loss, plot_words
    from .review.review import Review
    from .space.joining import join
    from .space.loading import load
    from .space.vectors import Vectors


__version__ = "0.1.0"
__all__ = [
    "Concept",
    "Constraints",
    "Doubt",
    "GeodesicMLLE",
    "HierarchyEncoder",
    "Placer",
    "Review",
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
    "specialise_from_config",
    "specialize",
]

# Each name is imported at its first use, so that a command loads only what it runs.
_MODULES = {
    "Concept": "lexicon.concept",
    "Constraints": "lexicon.constraints",
    "Doubt": "placement.answers",
    "GeodesicMLLE": "manifold.mlle",
    "HierarchyEncoder": "hierarchy.estimator",
    "Placer": "placement.placer",
    "Review": "review.review",
    "Specialiser": "lear.specialiser",
    "Suggestion": "placement.answers",
    "Taxonomy": "lexicon.taxonomy",
    "Vectors": "space.vectors",
    "Whitener": "manifold.whitener",
    "encode": "encoders.encoder",
    "evaluate": "evaluation",
    "join": "space.joining",
    "load": "space.loading",
    "plot_loss": "plots",
    "plot_words": "plots",
    "refine": "manifold.refining",
    "specialise": "lear.specialiser",
    "specialise_from_config": "lear.from_config",
}
_IMPORT_SCIPY = ("GeodesicMLLE", "HierarchyEncoder", "Placer", "Review", "Whitener")

# Released pickles name their classes by these modules.
_MOVED = {
    "vectors": "space.vectors",
    "vocabulary": "space.vocabulary",
    "reports": "space.reports",
    "constraints": "lexicon.constraints",
    "progress": "support.progress",
}


class _MovedModule(ModuleType):
    """Stands under a module's old name, and imports the new one at its first use."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # tools that inspect every module must not cause imports
            raise AttributeError(name)
        return getattr(import_module(f".{_MOVED[self.__name__.split('.')[1]]}", __name__), name)


sys.modules |= {f"{__name__}.{old}": _MovedModule(f"{__name__}.{old}") for old in _MOVED}


def __getattr__(name: str) -> Any:
    name = "specialise" if name == "specialize" else name
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in _IMPORT_SCIPY and "scipy.linalg" not in sys.modules:
        _check_address_space()
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
