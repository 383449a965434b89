"""Pictures. They use no pyplot, so they need no screen and touch no global state."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .io.streams import FileError, PathLike, as_path, writing
from .numerics.rows import Doubles, directions_and_lengths
from .space.loading import as_vectors
from .space.reports import SpecialiseReport
from .space.vectors import Vectors
from .support.checks import import_extra
from .support.wording import printable
from .support.words import Word, as_words

MAX_WORDS = 200
_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
_FAN = 0.8 * np.pi  # the widest spread that still reads well in a half circle
_LABEL_WIDTH = 30


def plot_words(
    vectors: Any, words: Iterable[Word], *, before: Any = None, path: PathLike | None = None
) -> Any:
    """A matplotlib figure of words, with angle as similarity and radius as generality.

    `before` draws the original vectors beside them. `path` saves the figure.
    """
    words = list(dict.fromkeys(as_words(words)))
    if not 1 <= len(words) <= MAX_WORDS:
        raise ValueError(f"there are {len(words):,} words to draw: give 1 to {MAX_WORDS}")
    spaces = {"": vectors} if before is None else {"before": before, "after": vectors}
    panels = {title: _polar(as_vectors(space), words) for title, space in spaces.items()}
    # In inches: a fan is 5 wide, and the longest label may stand out on either side.
    margin = 0.07 * min(max(len(printable(word)) for word in words), _LABEL_WIDTH) + 0.1
    width, height = 5 + 2 * margin, 3.5 + margin
    figure = _figure(width * len(panels), height)
    for index, (title, (angles, lengths)) in enumerate(panels.items()):
        # A half circle fills only the middle of its box, so the box overhangs the figure.
        box = np.array([index * width + margin, -0.65, 5, 5]) / np.tile(figure.get_size_inches(), 2)
        axes = figure.add_axes(box, projection="polar")
        axes.set_title(title, y=0.75 + margin / 5)
        _draw_fan(axes, words, angles, lengths)
    figure.supxlabel("angle: similarity (approximate)      radius: length", fontsize=9, color="0.4")
    return _saved(figure, path)


def plot_loss(vectors: Any, *, path: PathLike | None = None) -> Any:
    """A matplotlib figure of the loss by epoch of specialised vectors. `path` saves it."""
    report = as_vectors(vectors).report
    if not isinstance(report, SpecialiseReport):
        raise ValueError("these vectors have no loss: only specialised ones do, saved as .npz")
    figure = _figure(5, 3.4)
    axes = figure.add_subplot(xlabel="epoch", ylabel="mean cost of a pair")
    axes.plot(range(1, len(report.loss) + 1), report.loss, marker="o")
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.set_layout_engine("constrained")
    return _saved(figure, path)


def _polar(space: Vectors, words: list[Word]) -> tuple[Doubles, Doubles]:
    """Angles on one arc whose differences come closest to the true ones, and lengths."""
    units, lengths = directions_and_lengths(space[words])
    apart = np.arccos(np.clip(units.astype(np.float64) @ units.T, -1, 1))
    np.fill_diagonal(apart, 0)
    # Least stress on a line has many local minima, so start once from each word.
    candidates = []
    for angles in apart[:40]:
        for _ in range(20):
            angles = (apart * np.sign(angles[:, None] - angles)).mean(axis=1)
        candidates.append(angles)
    angles = min(candidates, key=lambda a: np.square(np.abs(a[:, None] - a) - apart).sum())
    angles = angles * (1 if angles[0] >= angles[-1] else -1) * _FAN / max(np.ptp(angles), _FAN)
    return angles - (angles.max() + angles.min()) / 2 + np.pi / 2, lengths


def _draw_fan(axes: Any, words: list[Word], angles: Doubles, lengths: Doubles) -> None:
    axes.set(thetamin=0, thetamax=180, xticks=[], rmax=1.1 * (lengths.max() or 1))
    axes.spines[:].set_visible(False)
    axes.grid(color="0.9")
    axes.tick_params(labelsize=7, colors="0.5")
    for i, (word, angle, length) in enumerate(zip(words, angles, lengths, strict=True)):
        colour = f"C{i}"
        axes.plot([angle, angle], [0, length], color=colour, linewidth=1, alpha=0.5)
        axes.plot(angle, length, "o", color=colour, markersize=4)
        left = angle > np.pi / 2
        axes.annotate(
            printable(word)[:_LABEL_WIDTH],
            (angle, length),
            (5 * np.cos(angle), 5 * np.sin(angle)),
            textcoords="offset points",
            rotation=np.degrees(angle) - 180 * left,
            rotation_mode="anchor",
            ha="right" if left else "left",
            va="center",
            color=colour,
            fontsize=9,
            parse_math=False,
            usetex=False,
        )


def _figure(width: float, height: float) -> Any:
    return import_extra("matplotlib.figure", "plot").Figure((width, height), dpi=120)


def _saved(figure: Any, path: PathLike | None) -> Any:
    if path is not None:
        if (format := as_path(path).suffix[1:].lower()) not in _FORMATS:
            raise FileError(path, f"the suffix names no picture: use one of {', '.join(_FORMATS)}")
        with writing(path) as stream:
            figure.savefig(stream, format=format)
    return figure
