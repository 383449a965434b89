"""`specialise`, and the estimator that extends a specialisation to new vectors."""

import sys
from collections.abc import Iterable, Mapping
from importlib import import_module
from inspect import signature
from typing import Any, overload

import numpy as np

from ..io import archive
from ..io.files import PathLike
from ..lexicon.constraints import as_constraints
from ..numerics.rows import Array, Doubles, Matrix, as_array, has_tensors
from ..space.loading import as_vectors, dimension_names
from ..space.queries import Batch, Query
from ..space.vectors import Vectors, checked_contents, from_contents, warn_if_specialised, with_rows
from ..support.checks import check_choice, check_names, suggest_keywords
from ..support.progress import ProgressArg, check_progress
from ..support.states import State, check_version
from ..support.threads import thread_count
from ..support.words import Word
from .calibration import calibrate, probability
from .model import Model, fit
from .options import BY_PRESET, NAMES, ByPreset, Options, resolve
from .scoring import mean_average_precision
from .targets import as_pairs, has_row_names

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
    inherit_edges: bool | None = None,
    regularisation: float = 1e-9,
    learning_rate: float = 0.05,
    random_negatives: float = 0.5,
    seed: int = 0,
    threads: int | None = None,
    progress: ProgressArg = None,
) -> Vectors:
    """Specialise vectors with LEAR, so that angle means similarity and length means generality.

    With no hypernyms, this is Attract-Repel. Specialise the original vectors once, with all the
    pairs: training starts from unit length, so a second run erases the first one's hierarchy.

    Parameters
    ----------
    vectors : Vectors, path, array, data frame, dict, or gensim or spaCy model
        The vectors to start from. The words of a bare array are its row numbers.
    constraints : Constraints, Taxonomy or dict
        The pairs to train on. A dict holds the arguments of `Constraints`.
    preset : {"paper", "balanced", "refined"}, default "paper"
        The values of the options whose default is `BY_PRESET`, listed below in this order. "paper"
        reproduces LEAR but damages ordinary relatedness, "balanced" keeps most of it, and
        "refined" also whitens. An option that you give overrides the preset.
    unseen : {"keep", "carry"}, default "keep"
        What happens to the words in no pair. "keep" only scales them to unit length. "carry" moves
        them as their nearest trained words moved.
    carrying : {"auto", "uniform", "hierarchy"}, default "auto"
        The method of carrying. "uniform" treats all trained words alike. "hierarchy" learns lengths
        only from the words in a hypernym pair, and gives general words more weight. "auto" is
        "hierarchy" if `whiten` is true, and otherwise "uniform".
    whiten : bool, default False, False, True
        Whiten the vectors first. Vectors that all point one way, as e5's do, need this.
    preserve : float, default 0, 0.33, 0.42
        The share of the original direction that is mixed back in after training.
    prefix : str, default ""
        A prefix, such as "en_", that only the vectors' words or only the constraints' terms have.
    distance : {"d1", "d2", "d3"}, default "d2"
        The asymmetric distance. For lengths x and y, "d1" is x - y, "d2" divides that by x + y,
        and "d3" divides it by the larger.
    epochs : int, default 5, 3, 3
        The number of passes over the pairs.
    batch_size : int, default 128, 32, 32
        The number of pairs in a batch, at most 8,192.
    attract_margin : float, default 0.6
        The margin for synonyms.
    hypernym_margin : float or None, default None, 0.42, 0.42
        The margin for hypernyms. None uses `attract_margin`.
    repel_margin : float, default 0, 0.05, 0.05
        The margin for antonyms.
    repel_weight : float, default 1
        The weight of the antonyms' cost.
    entailment_weight : float, default 1, 0.6, 0.4
        The weight of the asymmetric distance. 0 is the paper's SYM-ONLY.
    attract_hypernyms : bool, default True
        Whether hypernyms attract as synonyms do. False is the paper's ASYM-ONLY.
    inherit_edges : bool or None, default None
        Whether a synonym shares the hypernym pairs of its term, so that both become equally
        general. None applies this to a taxonomy's synonyms, True to all, and False to none. A word
        does not inherit if it has hypernym pairs of its own, or is a synonym of two such terms.
    regularisation : float, default 1e-9
        The strength of the pull towards the original direction.
    learning_rate : float, default 0.05
        AdaGrad's learning rate.
    random_negatives : float, default 0.5
        The share of negative examples that are drawn at random instead of mined from the batch.
    seed : int, default 0
        The seed of the shuffles and draws.
    threads : int, optional
        By default, all usable CPUs. The result does not depend on it.
    progress : bool or callable, optional
        By default a bar is shown on a terminal. A function is called with one argument that has
        `stage`, `done`, `total` and `loss`.

    Returns
    -------
    Vectors
        The same words in the same order. Its `report` has the pairs used and dropped, the words
        moved, and the loss by epoch.

    Raises
    ------
    ValueError
        If an option is invalid, a vector is not finite, no pair is in the vocabulary, or training
        diverges.

    References
    ----------
    Vulić and Mrkšić, "Specialising Word Vectors for Lexical Entailment", NAACL 2018.

    Examples
    --------
    >>> import lear_fast as lf
    >>> vectors = {"terrier": [1, 0, 0], "cat": [0, 1, 0], "animal": [1, 1, 1]}
    >>> pairs = [("terrier", "animal"), ("cat", "animal")]
    >>> space = lf.specialise(vectors, {"hypernyms": pairs})
    >>> space.entailment("cat", "animal") > space.entailment("animal", "cat")
    True
    """
    options = _checked(locals())
    pairs = as_constraints(constraints)
    return fit(as_vectors(vectors), pairs, options, progress, keep=False)[0]


class Specialiser:
    """Specialise vectors as `specialise` does, and then place new vectors in the same space.

    It is a scikit-learn transformer, with the constraints in the place of `y`. The model keeps no
    reference to its input.

    Parameters
    ----------
    **options
        The options of `specialise`, with the same defaults.

    Attributes
    ----------
    vectors_ : Vectors
        The specialised space.
    encoder_ : dict or None
        The "name" and "prefix" of the encoder, if the vectors came from `encode`.
    n_features_in_ : int
        The dimension of the vectors.
    feature_names_in_ : ndarray of str
        The names of the dimensions. It exists only after a fit on a data frame that names them.

    Examples
    --------
    >>> import lear_fast as lf
    >>> from lear_fast.data import sample
    >>> vectors, constraints = sample()
    >>> model = lf.Specialiser(preset="balanced", epochs=1)
    >>> model = model.fit(vectors, constraints.without(["terrier"]))
    >>> terrier = model.transform(vectors["terrier"])
    >>> model.probability(terrier, "animal") > 0.5 > model.probability("animal", terrier)
    True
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
        inherit_edges: bool | None = None,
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

    @property
    def encoder_(self) -> dict[str, Any] | None:
        """The "name" and "prefix" of the encoder, or None if `encode` did not make the vectors."""
        record = self._fitted().encoder
        return record and {"name": record["name"], "prefix": record["prefix"]}

    @property
    def n_features_in_(self) -> int:
        """The dimension of the vectors that `fit` saw."""
        return int(self._fitted().carrier.anchors.shape[1])

    @property
    def feature_names_in_(self) -> Array:
        """The names of the dimensions, if `fit` saw a data frame that names them."""
        if (names := self._fitted().feature_names) is None:
            raise AttributeError("this Specialiser was fitted on vectors without feature names")
        return np.array(names, object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the options as they were given.

        Parameters
        ----------
        deep : bool, default True
            Ignored, since there are no nested estimators.

        Returns
        -------
        dict
            Each option's name and value.
        """
        return {name: getattr(self, name) for name in _PARAMETERS}

    def set_params(self, **params: Any) -> "Specialiser":
        """Change options for the next `fit`. Only `threads` and `progress` apply immediately.

        Parameters
        ----------
        **params
            Options of `specialise`.

        Returns
        -------
        Specialiser
            This model.

        Raises
        ------
        ValueError
            If a name or value is invalid. Nothing is then changed.
        """
        check_names("option", params, _PARAMETERS)
        _checked(self.get_params() | params)
        vars(self).update(params)
        return self

    def set_output(self, *, transform: str | None = None) -> "Specialiser":
        """Choose what `transform` returns, as for scikit-learn's transformers.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, optional
            The kind of data frame. Words become the index in pandas, and a first column "word" in
            polars. None leaves the setting unchanged.

        Returns
        -------
        Specialiser
            This model.

        Raises
        ------
        ValueError
            If `transform` is not one of the choices.
        """
        if transform is not None:
            check_choice("transform", transform, ("default", "pandas", "polars"))
            self._sklearn_output_config = {"transform": transform}  # `clone` copies this name
        return self

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """Return the names of the output's dimensions, which are those of the input.

        Parameters
        ----------
        input_features : array-like of str, optional
            The input's names. By default they are `feature_names_in_`, or "x0", "x1" and so on.

        Returns
        -------
        ndarray of str

        Raises
        ------
        ValueError
            If the model is not fitted, or `input_features` disagrees with what `fit` saw.
        """
        from sklearn.base import OneToOneFeatureMixin

        self._fitted()
        names: Array = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return names

    def fit(self, vectors: Any, constraints: Any) -> "Specialiser":
        """Specialise the vectors, and learn the map from the original space to the result.

        Parameters
        ----------
        vectors : Vectors, path, array, data frame, dict, or gensim or spaCy model
            The vectors to start from.
        constraints : Constraints, Taxonomy, dict, or list of dicts
            As in `specialise`, or one dict for each word, such as `{"hypernyms": ["dog"]}`. With
            such a list and a data frame indexed by word, scikit-learn's cross-validation can split
            the two together.

        Returns
        -------
        Specialiser
            This model.

        Raises
        ------
        ValueError
            As `specialise` does.
        """
        options, given = _checked(self.get_params()), as_vectors(vectors)
        pairs = as_pairs(constraints, vectors, given.words)
        space, model = fit(given, pairs, options, self.progress, keep=True)
        assert model is not None
        model.feature_names = dimension_names(vectors)
        self.vectors_, self._model = space, model
        return self

    @overload
    def transform(self, vectors: Vectors | Mapping[Any, Any] | PathLike) -> Vectors: ...
    @overload
    def transform(self, vectors: Array) -> Matrix: ...
    @overload
    def transform(self, vectors: object) -> Vectors | Matrix: ...
    def transform(self, vectors: Any) -> Any:
        """Map vectors of the original space to the specialised one.

        The map is continuous, and takes a trained word's vector to its trained place. All-zero
        rows stay zero. It warns if `encode` made the vectors with another encoder than for `fit`.

        Parameters
        ----------
        vectors : array-like of shape (n, dim) or (dim,), or vectors with words
            In any form that `fit` takes.

        Returns
        -------
        ndarray or Vectors
            `Vectors` for anything with words or a pandas index, and otherwise a float32 array of
            the input's shape. `set_output` can choose a data frame instead.

        Raises
        ------
        ValueError
            If the model is not fitted (scikit-learn's `NotFittedError`), or the vectors are not
            finite or have another dimension or other feature names than `fit` saw.
        """
        model = self._fitted()
        named = has_row_names(vectors)
        vectors = as_array(vectors) if has_tensors(vectors) else vectors
        single = not named and np.ndim(vectors) == 1
        given = self._checked_input([vectors] if single else vectors)
        placed = model.transform(given, thread_count(self.threads), self.progress)
        if (container := self._output_container()) != "default":
            return self._as_frame(container, placed, given.words if named else None)
        if named:
            return with_rows(given, placed, model.options.distance, None)
        return placed[0] if single else placed

    @overload
    def fit_transform(
        self, vectors: Vectors | Mapping[Any, Any] | PathLike, constraints: Any
    ) -> Vectors: ...
    @overload
    def fit_transform(self, vectors: Array, constraints: Any) -> Matrix: ...
    @overload
    def fit_transform(self, vectors: object, constraints: Any) -> Vectors | Matrix: ...
    def fit_transform(self, vectors: Any, constraints: Any) -> Any:
        """Call `fit`, and then `transform` on the same vectors.

        Parameters
        ----------
        vectors, constraints
            As in `fit`.

        Returns
        -------
        ndarray or Vectors
            As from `transform`. The words in no pair are carried, whatever `unseen` is.

        Raises
        ------
        ValueError
            As `fit` does.
        """
        return self.fit(vectors, constraints).transform(vectors)

    def score(self, vectors: Any, constraints: Any) -> float:
        """Return the mean average precision with which held-out hypernyms are retrieved.

        Each specific word ranks the trained words and the held-out pairs' words by `entailment`.
        Its hypernyms and synonyms in training are left out of the ranking, unless they are among
        the pairs to score. Untrained words are carried first, and pairs with a word that has no
        vector are skipped. Scores are comparable between models fitted on the same pairs.

        Parameters
        ----------
        vectors : Vectors, path, array, data frame, dict, or gensim or spaCy model
            Vectors of the original space: those that `fit` saw, or those of new words.
        constraints : Constraints, Taxonomy, dict, or list of dicts
            The held-out pairs, in any form that `fit` takes. Only the hypernyms are scored.

        Returns
        -------
        float
            From 0 to 1. Higher is better.

        Raises
        ------
        ValueError
            If the model is not fitted, the vectors do not suit it, or no pair can be scored.

        Examples
        --------
        >>> import lear_fast as lf
        >>> from lear_fast.data import sample
        >>> vectors, constraints = sample()
        >>> held_out = constraints.hypernyms[::20]
        >>> training = sorted(set(constraints.hypernyms) - set(held_out))
        >>> model = lf.Specialiser(epochs=1).fit(vectors, {"hypernyms": training})
        >>> model.score(vectors, {"hypernyms": held_out}) > 0.1
        True
        """
        model, given = self._fitted(), self._checked_input(vectors)
        pairs = as_pairs(constraints, vectors, given.words)
        threads = thread_count(self.threads)
        return mean_average_precision(model, self.vectors_, given, pairs, threads)

    @overload
    def probability(self, specific: Word, general: Word) -> float: ...
    @overload
    def probability(self, specific: Batch, general: Query) -> Doubles: ...
    @overload
    def probability(self, specific: Query, general: Batch) -> Doubles: ...
    @overload
    def probability(self, specific: Query, general: Query) -> float | Doubles: ...
    def probability(self, specific: Query, general: Query) -> float | Doubles:
        """Return the probability that `specific` is a kind of `general`.

        It assumes that half of your questions are true. If only a share s is, multiply the odds
        by s / (1 - s). The first call takes as long as `fit`, because it trains again without some
        pairs and calibrates on those. `save` keeps the result.

        The probability is discounted if the trained words cannot reconstruct a word or vector. An
        outsider to their field then gets about 0 with a word of the field, and 0.5 with another
        outsider. This also lowers it for the least typical new words of the field, about one in
        ten, and misses outsiders that resemble the field.

        Parameters
        ----------
        specific, general : word, vector, or list of either
            Words of `vectors_`, or vectors of the specialised space, as `transform` returns. Two
            lists are paired up, and a single query is paired with each entry of a list.

        Returns
        -------
        float or ndarray
            An array if either argument is a list, a 2-D array or `Vectors`.

        Raises
        ------
        KeyError
            If a word is not in `vectors_`.
        ValueError
            If the model is not fitted or has fewer than 30 hypernym pairs, or a vector is invalid.
        """
        model, threads = self._fitted(), thread_count(self.threads)
        if model.curves is None:
            model.curves = calibrate(model, threads, self.progress)
        return probability(model, self.vectors_, specific, general, threads)

    def save(self, path: PathLike) -> None:
        """Write the model and `vectors_` to one .npz file. `lear_fast.load` reads its vectors.

        Parameters
        ----------
        path : str or path-like
            The file to write. A failure leaves any existing file unchanged.

        Raises
        ------
        ValueError
            If the model is not fitted, or the name does not end in .npz.
        OSError
            If the file cannot be written.
        """
        model = self._fitted().to_state()
        vectors = archive.vectors_state(checked_contents(self.vectors_))
        archive.write(path, "specialiser", vectors | {"model": model})

    @classmethod
    def load(
        cls, path: PathLike, *, threads: int | None = None, progress: ProgressArg = None
    ) -> "Specialiser":
        """Read a model that `save` wrote.

        Parameters
        ----------
        path : str or path-like
            The .npz file.
        threads, progress : optional
            As in `specialise`. They are not stored in the file.

        Returns
        -------
        Specialiser
            The fitted model.

        Raises
        ------
        ValueError
            If the file holds no model, is damaged, or comes from a newer release.
        OSError
            If the file cannot be read.
        """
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
            from sklearn.exceptions import NotFittedError  # scikit-learn is slow to import

            raise NotFittedError(
                "this Specialiser is not fitted: call fit(vectors, constraints) first"
            )
        return self._model

    def _checked_input(self, vectors: Any) -> Vectors:
        """Convert vectors of the original space, and check that they are from that space."""
        given = as_vectors(vectors)
        self._fitted().check_source(given, dimension_names(vectors))
        own = np.may_share_memory(given.matrix, self.vectors_.matrix)
        warn_if_specialised(
            self.vectors_ if own else given, "this distorts it. Transform the original vectors"
        )
        return given

    def _output_container(self) -> str:
        sklearn = sys.modules.get("sklearn")  # if it is not imported, it is not configured
        default = sklearn.get_config()["transform_output"] if sklearn else "default"
        return str(getattr(self, "_sklearn_output_config", {}).get("transform", default))

    def _as_frame(self, library: str, matrix: Matrix, words: list[Word] | None) -> Any:
        frames, names = import_module(library), self.get_feature_names_out().tolist()
        if library == "pandas":
            return frames.DataFrame(matrix, index=words, columns=names, copy=False)
        frame = frames.DataFrame(matrix, schema=names, orient="row")
        return frame.insert_column(0, frames.Series("word", list(words))) if words else frame


def _checked(given: dict[str, Any]) -> Options:
    check_progress(given["progress"])
    return resolve({name: given[name] for name in NAMES})


def _from_first_release(fields: State) -> State:
    """Convert a pickle of the first release, which held attributes instead of a state."""
    attributes = dict(fields)
    options, carrier = vars(attributes.pop("_options")), attributes.pop("_carrier")
    attributes |= options | {"progress": attributes.pop("_progress")}
    model = carrier and {
        "version": 1,
        "options": options,
        "carrier": vars(carrier) | {"version": 1},
    }
    return {"version": 1, "attributes": attributes, "model": model}
