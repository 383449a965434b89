"""`refine`: fit on a window of the vocabulary, then place its words."""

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
    threads: int | None = None,
    progress: ProgressArg = None,
) -> Vectors:
    """Re-embed vectors on their own manifold, by "mlle", "lle" or "whiten".

    `window` is the rows to fit on, as (start, stop); the default expects the commonest words
    first. With `words`, the result holds only those.

    The next five are GeodesicMLLE's, and "whiten" takes none of them. By default `n_neighbors` is
    half the window or 1.5 times the dimension, `n_components` the dimension, `metric` "geodesic"
    (for "lle", "euclidean"), `weights` "single" and `regularisation` 0.001.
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
    start, stop = _checked(window, len(vectors))
    fitted = usable[(start <= usable) & (usable < stop)]
    if len(fitted) < 2:
        raise ValueError(
            f"rows {start}:{stop} hold {len(fitted)} vectors that are not all zeros: "
            "refining needs two at least"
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
        from .chart import Chart, Solving  # SciPy is slow to import

        metric = "geodesic" if method == "mlle" else "euclidean"
        options = {"metric": metric, "weights": "single", "regularisation": 1e-3, **options}
        solving = Solving.checked(options["weights"], options["regularisation"], threads, progress)
        chart, _ = Chart.fit(
            matrix[fitted],
            n_neighbors,
            n_components,
            options["metric"],
            solving,
            modified=method == "mlle",
            to_place=len(placing),
        )
        refined = np.zeros((len(rows), chart.embedding.shape[1]), np.float32)
        chart.place(matrix, rows[placing], refined, placing, solving)
        options |= {"n_neighbors": chart.k, "n_components": refined.shape[1]}
        options["regularisation"] = solving.regularisation
        options = {name: options[name] for name in LOCAL_OPTIONS}
    report = RefineReport(method, (start, stop), len(placing), len(rows) - len(placing), options)
    if words is None:
        return with_rows(vectors, refined, vectors.distance, report)
    result = Vectors(chosen, refined, distance=vectors.distance)
    result.report = report
    return result


def _default_window(usable: Array, dim: int, method: str) -> tuple[int, int]:
    """MLLE needs more neighbours than dimensions, so its window grows with the dimension."""
    if len(usable) == 0:
        raise ValueError("there is no vector to refine, or all are zeros")
    if method == "whiten":
        size, start = DEFAULT_ROWS, 0
    else:
        size = max(_SIZE, min(3 * dim + 1, _MAX_DEFAULT_SIZE))
        start = max(0, min(_START, len(usable) - size))
    rows = usable[start : start + size]
    return int(rows[0]), int(rows[-1]) + 1


def _checked(window: Any, count: int) -> tuple[int, int]:
    if not isinstance(window, tuple | list) or len(window) != 2:
        raise ValueError(f"window is {quoted(window)}: give (start, stop)")
    start, stop = (check_int("each end of the window", end, 0) for end in window)
    if not start < stop <= count:
        raise ValueError(
            f"the window is {start}:{stop} and there are {count:,} words: "
            "give a start below a stop that is not past the end"
        )
    return start, stop
