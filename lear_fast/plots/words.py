"""Words in a half circle: angle is similarity, and radius is generality. Lengths are in points."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..io.files import PathLike
from ..lexicon.constraints import as_constraints
from ..lexicon.taxonomy import Taxonomy
from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths, row_lengths
from ..space.loading import as_vectors
from ..space.reports import EncodeReport, SpecialiseReport
from ..space.vectors import Vectors
from ..space.vocabulary import UnknownWordError
from ..support.checks import import_extra
from ..support.messages import preview, printable
from ..support.words import Word, as_words
from . import edges
from .figures import new_figure, save_figure
from .labels import place_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_WORDS = 200
_MAX_SPREAD = 0.8 * np.pi  # the widest spread that still reads well in a half circle
_LABEL_WIDTH = 30
_LABEL = {"fontsize": 10, "ha": "center", "va": "center", "parse_math": False, "usetex": False}
_OUTWARD, _INWARD = "#2b6cb0", "#d9480f"
_BOTTOM_MARGIN, _TOP_MARGIN = 52, 44


def plot_words(
    vectors: Any,
    words: Iterable[Word],
    *,
    before: Any = None,
    constraints: Any = None,
    path: PathLike | None = None,
) -> "Figure":
    """Plot words in a half circle, with angle as similarity and radius as generality.

    The radii are the vectors' lengths, on a square-root scale. The angles are approximate.

    Parameters
    ----------
    vectors : Vectors, or any form that `specialise` takes
        The space, usually a specialised one.
    words : iterable of str or int
        From 1 to 200 of its words.
    before : Vectors, or any form that `specialise` takes, optional
        The original vectors, to draw in a second panel on the same scales.
    constraints : Constraints, Taxonomy or dict, optional
        Arrows show its hypernym pairs among the words; for a taxonomy, the nearest ancestors drawn.
        By default, specialised vectors get an arrow to each word's likeliest parent.
    path : str or path-like, optional
        A .png, .svg, .pdf or .jpg file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    KeyError
        If a word is missing from `vectors` or `before`.
    ValueError
        If there are no words or too many, or the suffix is not an image format.
    ImportError
        If matplotlib is not installed.
    """
    words = list(dict.fromkeys(as_words(words)))
    if not 1 <= len(words) <= MAX_WORDS:
        raise ValueError(f"there are {len(words):,} words to draw: give 1 to {MAX_WORDS}")
    space = as_vectors(vectors)
    spaces = {"": space} if before is None else {"before": as_vectors(before), "after": space}
    original = spaces.get("before", space)
    if missing := [word for word in words if word in space and word not in original]:
        raise UnknownWordError(
            f"the vectors before lack {preview(missing)}: give the original ones"
        )
    matrices = [each[words] for each in spaces.values()]
    lengths = np.array([row_lengths(matrix) for matrix in matrices])
    if (not_finite := ~np.isfinite(lengths).all(axis=0)).any():
        word = printable(words[not_finite.argmax()])
        raise ValueError(f"the vector of {word} holds NaN or infinity: give finite numbers")
    arrows, meaning = _arrows(space, words, constraints, compared=before is not None)

    figure = new_figure()
    labels = [printable(word)[:_LABEL_WIDTH] for word in words]
    sizes = np.array([_text_size(figure, label) for label in labels])
    # The half circle grows until the labels would cover a seventh of it.
    radius = max(190, np.sqrt(7 * sizes.prod(axis=1).sum() / (np.pi / 2)))
    width = 2 * radius + 40 + sizes[:, 0].max()
    whole = np.array([width * len(spaces), _BOTTOM_MARGIN + radius + _TOP_MARGIN])
    figure.set_size_inches(whole / 72)
    frame = np.array([[2 - width / 2, 2], [width / 2 - 2, radius + 14]])
    top = 1.04 * (lengths.max() or 1)
    panels = zip(spaces, _angles(matrices), lengths, strict=True)
    for index, (title, angles, radii) in enumerate(panels):
        # A half circle fills only the middle of its box, so the box overhangs the figure.
        corner = np.array([(index + 0.5) * width - radius, _BOTTOM_MARGIN - radius / 2])
        axes = figure.add_axes((*corner / whole, *2 * radius / whole), projection="polar")
        axes.set_title(title, y=0.75 + 18 / (2 * radius), pad=3)
        _draw_rings(axes, top)
        dots = radius * np.sqrt(radii / top)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
        offsets = place_labels(dots, sizes, dots[arrows], frame) - dots
        _draw_words(axes, labels, np.c_[angles, radii], offsets, sizes)
        _draw_arrows(axes, np.c_[angles, radii][arrows])
    caption = "angle: similarity (approximate)      radius: length (square-root scale)"
    if len(arrows):
        inward = (lengths[:, arrows[:, 1]] <= lengths[:, arrows[:, 0]]).any()
        caption += f"\narrow: {meaning}" + " (dashed if it does not lead outward)" * int(inward)
    figure.supxlabel(caption, y=4 / whole[1], fontsize=9, color="0.4")
    return save_figure(figure, path)


def _arrows(
    space: Vectors, words: list[Word], constraints: Any, *, compared: bool
) -> tuple[Array, str]:
    """Return the arrows as (specific, general) positions in `words`, and their caption."""
    if isinstance(constraints, Taxonomy):
        constraints = constraints.constraints().closure()
    if constraints is not None:
        return np.argwhere(
            edges.from_constraints(space, words, as_constraints(constraints))
        ), "to a hypernym"
    report = space.report
    trained = isinstance(report, SpecialiseReport) and report.pairs["hypernyms"].used
    if trained or (
        compared and isinstance(report, EncodeReport | None)
    ):  # most formats keep no report
        return np.argwhere(edges.likeliest_parents(space, words)), "to the likeliest parent shown"
    return np.empty((0, 2), np.intp), ""


def _angles(matrices: list[Matrix]) -> Doubles:
    """Return each panel's angles, on a common scale and with the same orientation."""
    angles = np.array([_scale_to_arc(matrix) for matrix in matrices])
    angles *= 1 if angles[-1, 0] >= angles[-1, -1] else -1
    angles *= np.where(angles @ angles[-1] < 0, -1, 1)[:, None]
    angles *= _MAX_SPREAD / max(np.ptp(angles, axis=1).max(), _MAX_SPREAD)
    centred: Doubles = angles - (angles.max(axis=1) + angles.min(axis=1))[:, None] / 2 + np.pi / 2
    return centred


def _scale_to_arc(matrix: Matrix) -> Doubles:
    """Fit one angle to each row by one-dimensional scaling of the angular distances."""
    units = directions_and_lengths(matrix)[0]
    distances = np.arccos(np.clip(units.astype(np.float64) @ units.T, -1, 1))
    np.fill_diagonal(distances, 0)
    # Least stress on a line has many local minima, so start once from each word.
    candidates: list[Doubles] = []
    for angles in distances[:40]:
        for _ in range(20):
            angles = (distances * np.sign(angles[:, None] - angles)).mean(axis=1)
        candidates.append(angles)
    return min(candidates, key=lambda a: np.square(np.abs(a[:, None] - a) - distances).sum())


def _text_size(figure: Any, label: str) -> Doubles:
    text = figure.text(0, 0, label, **_LABEL)
    size: Doubles = text.get_window_extent().size * 72 / figure.dpi
    text.remove()
    return size


def _draw_rings(axes: Any, top: float) -> None:
    """Draw the radial axis on a square-root scale, so that short vectors are not crowded."""
    axes.set_rscale("function", functions=(lambda r: np.sqrt(np.maximum(r, 0)), np.square))
    round_numbers = np.outer(10 ** (np.floor(np.log10(top)) + np.arange(-1, 1)), [1, 2, 5]).ravel()
    rings = round_numbers[(round_numbers > top / 30) & (round_numbers <= top)]
    axes.set_rgrids(rings, [f"{ring:g}" for ring in rings])
    axes.set(thetamin=0, thetamax=180, xticks=[], ylim=(0, top))
    axes.spines[:].set_color("0.8")
    axes.grid(color="0.92")
    axes.tick_params(labelsize=8, colors="0.5")


def _draw_words(
    axes: Any, labels: list[str], points: Doubles, offsets: Doubles, sizes: Doubles
) -> None:
    axes.plot(*points.T, "o", color="0.15", markersize=4, zorder=4, clip_on=False)
    for label, point, offset, size in zip(labels, points, offsets, sizes, strict=True):
        how = {"textcoords": "offset points", "annotation_clip": False, "zorder": 5}
        axes.annotate(label, point, offset, **how, **_LABEL)
        nearest = np.clip(0, offset - size / 2, offset + size / 2)
        if np.linalg.norm(nearest) > 9:  # too far off to be read as this dot's
            start = axes.transData.transform(point) / axes.figure.dpi
            line = np.c_[start, start + nearest / 72]
            inches = axes.figure.dpi_scale_trans
            how = {"transform": inches, "scalex": False, "scaley": False, "clip_on": False}
            axes.plot(*line, color="0.6", linewidth=0.5, **how)


def _draw_arrows(axes: Any, arrows: Doubles) -> None:
    arrow = import_extra("matplotlib.patches", "plot").FancyArrowPatch
    for specific, general in arrows:
        outward = general[1] > specific[1]
        style = {"color": _OUTWARD} if outward else {"color": _INWARD, "linestyle": (0, (3, 2))}
        shape = {"arrowstyle": "-|>", "mutation_scale": 9, "shrinkA": 3, "shrinkB": 3}
        axes.add_artist(arrow(specific, general, **shape, **style, linewidth=1, zorder=3))
