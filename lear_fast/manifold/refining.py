"""`refine`: fit on a window of the vocabulary, then transform all its words."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..numerics.rows import Array
from ..numerics.whitening import DEFAULT_ROWS, Whitening
from ..space.loading import as_vectors
from ..space.reports import RefineReport
from ..space.vectors import Vectors, checked_lengths, vocabulary_of, warn_if_specialised, with_rows
from ..support.checks import check_choice, check_int, suggest_keywords
from ..support.messages import quoted
from ..support.progress import ProgressArg, check_progress
from ..support.threads import thread_count
from ..support.words import Word, as_words

METHODS = ("mlle", "lle", "whiten")
LOCAL_OPTIONS = ("n_neighbors", "n_components", "metric", "weights", "regularisation")

# The commonest words are mostly function words and make a poor window.
_START, _SIZE = 7000, 2001
_MAX_DEFAULT_SIZE = 5001


@suggest_keywords
def refine(
    vectors: Any,
    *,
    method: str = "mlle",
    window: tuple[int, int] | None = None,
    words: Iterable[Word] | None = None,
    n_neighbors: int | None = None,
    n_components: int | None = None,
    metric: str | None = None,
    weights: str | None = None,
    regularisation: float | None = None,
    exact: bool = False,
    threads: int | None = None,
    progress: ProgressArg = None,
) -> Vectors:
    """Re-embed vectors on their own manifold, or whiten them.

    The method is fitted on a window of rows and then applied to every word.

    Parameters
    ----------
    vectors : Vectors, array, data frame, dict, gensim or spaCy model, or path
        The vectors to refine. They are not modified.
    method : {"mlle", "lle", "whiten"}, default "mlle"
        Geodesic modified LLE, standard LLE, or whitening, which is much faster.
    window : (int, int), optional
        The rows to fit on, as (start, stop). The default assumes that the most frequent words
        come first.
    words : iterable, optional
        Refine and return only these words.
    n_neighbors : int, optional
        The size of a neighbourhood; by default half the window or 1.5 times the dimension,
        whichever is larger. This option and the next four do not apply to "whiten".
    n_components : int, optional
        The output dimension; by default the input's.
    metric : {"geodesic", "euclidean"}, optional
        The distance that chooses neighbours within the window; by default "geodesic" for "mlle"
        and "euclidean" for "lle".
    weights : {"single", "multiple"}, optional
        The weights that embed each word, as in `GeodesicMLLE`; by default "single".
    regularisation : float, optional
        The ridge on the single weights; by default 0.001.
    exact : bool, default False
        By default "mlle" fits a large, wide window of full rank from a sample of neighbourhoods and
        solves the weights less precisely, which changes cosines by under 0.01. True computes
        everything in full, as `GeodesicMLLE` does. The other methods are always exact.
    threads : int, optional
        The number of threads; by default, all usable CPUs. It does not change the result.
    progress : bool, None or callable, default None
        Whether to show a progress bar; None shows one on a terminal. A callable receives
        each `Progress` instead.

    Returns
    -------
    Vectors
        The refined vectors. All-zero rows stay zero, and `report` records the options used.

    Raises
    ------
    ValueError
        If an option is invalid, a vector is not finite, or the window is too large or has fewer
        than two distinct nonzero vectors.
    KeyError
        If one of `words` is not in the vocabulary.

    See Also
    --------
    GeodesicMLLE, Whitener : The same methods as transformers that can be kept for later vectors.

    Examples
    --------
    >>> import numpy as np
    >>> import lear_fast as lf
    >>> matrix = np.random.default_rng(0).normal(size=(200, 8))
    >>> vectors = lf.Vectors([f"word{row}" for row in range(200)], matrix)
    >>> refined = lf.refine(vectors, window=(0, 100), n_components=4)
    >>> refined.matrix.shape
    (200, 4)
    >>> refined.report.options["n_neighbors"]
    50
    """
    check_choice("method", method, METHODS)
    given = zip(
        LOCAL_OPTIONS, (n_neighbors, n_components, metric, weights, regularisation), strict=True
    )
    options: dict[str, Any] = {name: value for name, value in given if value is not None}
    if method == "whiten" and options:
        raise ValueError(f"whitening takes no {', '.join(options)}: that is for mlle and lle")
    check_progress(progress)
    threads = thread_count(threads)
    vectors = as_vectors(vectors)
    warn_if_specialised(vectors, "refining loses it. Refine first, and then specialise")
    matrix = vectors.matrix
    lengths = checked_lengths(vectors, threads)
    usable = np.flatnonzero(lengths)
    if window is None:
        window = _default_window(usable, matrix.shape[1], method)
    start, stop = _checked_window(window, len(vectors))
    fitted = usable[(start <= usable) & (usable < stop)]
    if len(fitted) < 2:
        raise ValueError(
            f"rows {start}:{stop} hold {len(fitted)} vectors that are not all zeros: "
            "refining needs at least two"
        )
    chosen = vectors.words if words is None else list(dict.fromkeys(as_words(words)))
    rows = np.arange(len(chosen))
    if words is not None:
        rows[:] = list(map(vocabulary_of(vectors).row, chosen))
    placing = np.flatnonzero(lengths[rows])  # all-zero rows stay zero
    if method == "whiten":
        whitening = Whitening.fit(matrix, fitted, threads, progress)
        refined = whitening.apply(matrix, threads, progress, None if words is None else rows)
    else:
        from .fitted_window import FittedWindow, SolverOptions  # SciPy is slow to import

        metric = "geodesic" if method == "mlle" else "euclidean"
        options = {"metric": metric, "weights": "single", "regularisation": 1e-3, **options}
        solver = SolverOptions.checked(
            options["weights"], options["regularisation"], threads, progress
        )
        model, _ = FittedWindow.fit(
            matrix[fitted],
            n_neighbors,
            n_components,
            options["metric"],
            solver,
            modified=method == "mlle",
            to_place=len(placing),
            exact=exact,
        )
        refined = np.zeros((len(rows), model.embedding.shape[1]), np.float32)
        model.place(matrix, rows[placing], refined, placing, solver)
        options |= {"n_neighbors": model.k, "n_components": refined.shape[1]}
        options["regularisation"] = solver.regularisation
        options = {name: options[name] for name in LOCAL_OPTIONS}
        if model.approximate:
            options["exact"] = False
    report = RefineReport(method, (start, stop), len(placing), len(rows) - len(placing), options)
    if words is None:
        return with_rows(vectors, refined, vectors.distance, report)
    result = Vectors(chosen, refined, distance=vectors.distance)
    result.report = report
    return result


def _default_window(usable: Array, dim: int, method: str) -> tuple[int, int]:
    """Choose the rows to fit on. MLLE's window grows with the dimension, as its k must."""
    if len(usable) == 0:
        raise ValueError("there is no vector to refine, or all are zeros")
    if method == "whiten":
        size, start = DEFAULT_ROWS, 0
    else:
        size = max(_SIZE, min(3 * dim + 1, _MAX_DEFAULT_SIZE))
        start = max(0, min(_START, len(usable) - size))
    rows = usable[start : start + size]
    return int(rows[0]), int(rows[-1]) + 1


def _checked_window(window: Any, count: int) -> tuple[int, int]:
    if not isinstance(window, tuple | list) or len(window) != 2:
        raise ValueError(f"window is {quoted(window)}: give (start, stop)")
    start, stop = (check_int("each end of the window", end, 0) for end in window)
    if not start < stop <= count:
        raise ValueError(
            f"the window is {start}:{stop} and there are {count:,} words: "
            "give a start below a stop that is not past the end"
        )
    return start, stop
