"""The options of `specialise`. The command line's flags are made from these fields."""

from dataclasses import asdict, dataclass, field, fields
from enum import Enum
from functools import partial
from typing import Any

import numpy as np

from ..numerics.scores import DISTANCES
from ..support.checks import check_choice, check_float, check_int, check_names
from ..support.threads import MAX_THREADS

PRESETS: dict[str, dict[str, Any]] = {
    "paper": {},
    "balanced": {
        "epochs": 3,
        "batch_size": 32,
        "entailment_weight": 0.6,
        "hypernym_margin": 0.42,
        "repel_margin": 0.05,
        "preserve": 0.33,
    },
}
PRESETS["refined"] = PRESETS["balanced"] | {
    "whiten": True,
    "preserve": 0.42,
    "entailment_weight": 0.4,
}


_INHERIT_HELP = "let synonyms share their term's hypernym pairs; by default only a taxonomy's do"
_CARRYING_HELP = "how to carry: uniform, hierarchy, or auto (hierarchy after whitening)"


class ByPreset(Enum):
    """Marks an option whose default depends on the preset. None is a valid margin."""

    BY_PRESET = 0

    def __repr__(self) -> str:
        return self.name


BY_PRESET = ByPreset.BY_PRESET


def _check_bool(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} is {value!r}: give True or False")
    return bool(value)


def _check_str(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} is {value!r}: give a string")
    return value


def _option(default: Any, kind: type, help: str, *allowed: Any) -> Any:
    """Declare an option. `allowed` is a number's two bounds, or a string's choices."""
    check: Any
    if kind in (int, float):
        check = partial(check_int if kind is int else check_float, low=allowed[0], high=allowed[1])
    else:
        check = (
            _check_bool
            if kind is bool
            else partial(check_choice, options=allowed)
            if allowed
            else _check_str
        )
    return field(default=default, metadata={"kind": kind, "help": help, "check": check})


@dataclass(frozen=True, kw_only=True)
class Options:
    preset: str = _option("paper", str, "paper, balanced or refined", *PRESETS)
    unseen: str = _option("keep", str, "keep or carry the words in no pair", "keep", "carry")
    carrying: str = _option("auto", str, _CARRYING_HELP, "auto", "uniform", "hierarchy")
    whiten: bool = _option(False, bool, "whiten the vectors first")
    preserve: float = _option(0.0, float, "share of the original direction mixed back in", 0, 1)
    prefix: str = _option("", str, "a prefix, such as en_, that only one side's words have")
    distance: str = _option("d2", str, "the asymmetric distance: d1, d2 or d3", *DISTANCES)
    epochs: int = _option(5, int, "passes over the pairs", 1, 1_000_000)
    batch_size: int = _option(128, int, "pairs in a batch", 1, 8192)
    attract_margin: float = _option(0.6, float, "margin of the attract cost", -2, 1000)
    hypernym_margin: float | None = _option(
        None, float, "the attract margin for hypernyms", -2, 1000
    )
    repel_margin: float = _option(0.0, float, "margin of the repel cost", -2, 1000)
    repel_weight: float = _option(1.0, float, "weight of the repel cost", 0, 1e6)
    entailment_weight: float = _option(1.0, float, "weight of the distance; 0 is SYM-ONLY", 0, 1e6)
    attract_hypernyms: bool = _option(True, bool, "attract hypernyms too; off is ASYM-ONLY")
    inherit_edges: bool | None = _option(None, bool, _INHERIT_HELP)
    regularisation: float = _option(1e-9, float, "pull towards the original direction", 0, 1e9)
    learning_rate: float = _option(0.05, float, "AdaGrad's learning rate", 1e-30, 1e38)
    random_negatives: float = _option(0.5, float, "share of negatives drawn, not mined", 0, 1)
    seed: int = _option(0, int, "seed of the shuffles and draws", 0, 2**64 - 1)
    threads: int | None = _option(None, int, "by default, all usable CPUs", 1, MAX_THREADS)

    def recorded(self) -> dict[str, Any]:
        """Return the options that affect the result."""
        return {name: value for name, value in asdict(self).items() if name != "threads"}

    def given(self) -> dict[str, Any]:
        """Return the options that differ from the preset's values."""
        usual = Options(**PRESETS[self.preset]).recorded()
        return {name: value for name, value in self.recorded().items() if value != usual[name]}


NAMES = tuple(option.name for option in fields(Options))


def resolve(given: dict[str, Any]) -> Options:
    """Check the given options, and fill in the rest from the preset and the defaults."""
    known = {option.name: option for option in fields(Options)}
    check_names("option", given, known)
    given = {name: value for name, value in given.items() if value is not BY_PRESET}
    checked = given | {
        name: known[name].metadata["check"](name, value)
        for name, value in given.items()
        if value is not None or known[name].default is not None
    }
    return Options(**PRESETS[checked.get("preset", "paper")] | checked)
