"""`specialise`, and the estimator that takes a specialisation to new vectors."""

from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np

from ..io import archive
from ..io.files import PathLike
from ..lexicon.constraints import as_constraints
from ..numerics.rows import as_array, has_tensors
from ..space.loading import as_vectors, has_words, is_frame
from ..space.vectors import Vectors, checked_contents, from_contents, warn_if_specialised, with_rows
from ..support.checks import check_names, suggest_keywords
from ..support.progress import ProgressArg, check_progress
from ..support.states import State, check_version
from ..support.threads import thread_count
from .calibration import calibrate, probability
from .model import Model, fit
from .options import BY_PRESET, NAMES, ByPreset, Options, resolve

_PARAMETERS = (*NAMES, "progress")


@suggest_keywords
def specialise(
    vectors: Any,
    constraints: Any,
    *,
    preset: str = "paper",
    unseen: str = "keep",
    carrying: str = "auto",
    whiten: bool | ByPreset = BY_PRESET,
    preserve: float | ByPreset = BY_PRESET,
    prefix: str = "",
    distance: str = "d2",
    epochs: int | ByPreset = BY_PRESET,
    batch_size: int | ByPreset = BY_PRESET,
    attract_margin: float = 0.6,
    hypernym_margin: float | ByPreset | None = BY_PRESET,
    repel_margin: float | ByPreset = BY_PRESET,
    repel_weight: float = 1.0,
    entailment_weight: float | ByPreset = BY_PRESET,
    attract_hypernyms: bool = True,
    regularisation: float = 1e-9,
    learning_rate: float = 0.05,
    random_negatives: float = 0.5,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressArg = None,
) -> Vectors:
    """The same words in the same order, with angle as similarity and length as generality.

    The commonest options are `preset="refined"` or `"balanced"`, which keep ordinary relatedness,
    and `unseen="carry"`, which moves the words in no pair too. docs/specialise.md explains each.
    """
    options = _checked(locals())
    pairs = as_constraints(constraints)
    return fit(as_vectors(vectors), pairs, options, progress, keep=False)[0]


class Specialiser:
    """Specialises as `specialise` does, with the same options, and then places new vectors.

    After `fit`, `vectors_` is the specialised space. The model holds no reference to its input.
    It follows scikit-learn's conventions, with the constraints in the place of `y`.
    """

    vectors_: Vectors
    threads: int | None
    progress: ProgressArg
    _model: Model | None = None

    @suggest_keywords
    def __init__(
        self,
        *,
        preset: str = "paper",
        unseen: str = "keep",
        carrying: str = "auto",
        whiten: bool | ByPreset = BY_PRESET,
        preserve: float | ByPreset = BY_PRESET,
        prefix: str = "",
        distance: str = "d2",
        epochs: int | ByPreset = BY_PRESET,
        batch_size: int | ByPreset = BY_PRESET,
        attract_margin: float = 0.6,
        hypernym_margin: float | ByPreset | None = BY_PRESET,
        repel_margin: float | ByPreset = BY_PRESET,
        repel_weight: float = 1.0,
        entailment_weight: float | ByPreset = BY_PRESET,
        attract_hypernyms: bool = True,
        regularisation: float = 1e-9,
        learning_rate: float = 0.05,
        random_negatives: float = 0.5,
        seed: int = 0,
        threads: int | None = None,
        progress: ProgressArg = None,
    ) -> None:
        given = locals()
        _checked(given)
        vars(self).update({name: given[name] for name in _PARAMETERS})

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options as they were given."""
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **params: Any) -> "Specialiser":
        """Change options for the next `fit`. Only `threads` and `progress` hold at once."""
        check_names("option", params, _PARAMETERS)
        _checked(self.get_params() | params)
        vars(self).update(params)
        return self

    def fit(self, vectors: Any, constraints: Any) -> "Specialiser":
        """Train, and learn to take other vectors where training took these."""
        options, pairs = _checked(self.get_params()), as_constraints(constraints)
        self.vectors_, self._model = fit(
            as_vectors(vectors), pairs, options, self.progress, keep=True
        )
        return self

    def transform(self, vectors: Any) -> Any:
        """Take vectors of the original space to the specialised one.

        An array or a single vector gives the same shape, and anything with words gives `Vectors`.
        A trained word's own vector goes to its trained place. All-zero rows stay zero.
        """
        model = self._fitted()
        named = has_words(vectors) or is_frame(vectors)
        vectors = as_array(vectors) if has_tensors(vectors) else vectors
        single = not named and np.ndim(vectors) == 1
        given = as_vectors([vectors] if single else vectors)
        own = np.may_share_memory(given.matrix, self.vectors_.matrix)
        warn_if_specialised(
            self.vectors_ if own else given, "this distorts it. Transform the original vectors"
        )
        placed = model.transform(given, thread_count(self.threads), self.progress)
        if named:
            return with_rows(given, placed, model.options.distance, None)
        return placed[0] if single else placed

    def fit_transform(self, vectors: Any, constraints: Any) -> Any:
        """`fit`, and then `transform` of the same vectors."""
        return self.fit(vectors, constraints).transform(vectors)

    def probability(self, specific: Any, general: Any) -> Any:
        """How likely `specific` is a kind of `general`, where half of such questions are true.

        Each is a word, a vector of the specialised space, or a list; lists give an array. The
        first call takes as long as `fit`: it trains without some pairs, to see how they score.
        """
        model, threads = self._fitted(), thread_count(self.threads)
        if model.curves is None:
            model = self._model = replace(model, curves=calibrate(model, threads, self.progress))
        return probability(model, self.vectors_, specific, general, threads)

    def save(self, path: PathLike) -> None:
        """Write the model and `vectors_` as one .npz, which `lear_fast.load` opens too."""
        model = self._fitted().to_state()
        vectors = archive.vectors_state(checked_contents(self.vectors_))
        archive.write(path, "specialiser", vectors | {"model": model})

    @classmethod
    def load(
        cls, path: PathLike, *, threads: int | None = None, progress: ProgressArg = None
    ) -> "Specialiser":
        """Read what `save` wrote."""
        loaded = cls(threads=threads, progress=progress)

        def build(state: State) -> Specialiser:
            loaded._model = Model.from_state(state["model"])
            loaded.vectors_ = from_contents(archive.vectors_contents(state))
            return loaded.set_params(**loaded._model.options.given())

        return archive.read(path, "specialiser", build)

    def __repr__(self) -> str:
        defaults = signature(Specialiser).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if value != defaults[name].default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> State:
        given = {name: value for name, value in vars(self).items() if value is not BY_PRESET}
        model = given.pop("_model", None)
        return {"version": 1, "attributes": given, "model": model and model.to_state()}

    def __setstate__(self, state: State) -> None:
        if "_carrier" in state:
            state = _from_first_release(state)
        check_version(state, "Specialiser", 1)
        vars(self).update(vars(Specialiser()) | state["attributes"])
        self._model = state["model"] and Model.from_state(state["model"])

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=True), TransformerTags(["float32"]))

    def _fitted(self) -> Model:
        if self._model is None:
            raise ValueError("this Specialiser is not fitted: call fit(vectors, constraints) first")
        return self._model


def _checked(given: dict[str, Any]) -> Options:
    check_progress(given["progress"])
    return resolve({name: given[name] for name in NAMES})


def _from_first_release(fields: State) -> State:
    """It pickled its attributes, and those of its parts."""
    attributes = dict(fields)
    options, carrier = vars(attributes.pop("_options")), attributes.pop("_carrier")
    attributes |= options | {"progress": attributes.pop("_progress")}
    model = carrier and {
        "version": 1,
        "options": options,
        "carrier": vars(carrier) | {"version": 1},
    }
    return {"version": 1, "attributes": attributes, "model": model}
