"""The loss by epoch."""

from typing import Any

from ..io.files import PathLike
from ..space.loading import as_vectors
from ..space.reports import SpecialiseReport
from .figures import new_figure, saved


def plot_loss(vectors: Any, *, path: PathLike | None = None) -> Any:
    """A matplotlib figure of the loss by epoch of specialised vectors. `path` saves it."""
    report = as_vectors(vectors).report
    if not isinstance(report, SpecialiseReport):
        raise ValueError("these vectors have no loss: only specialised ones do, saved as .npz")
    figure = new_figure()
    figure.set(size_inches=(5, 3.4), layout_engine="constrained")
    axes = figure.add_subplot(xlabel="epoch", ylabel="mean cost of a pair")
    axes.plot(range(1, len(report.loss) + 1), report.loss, marker="o")
    axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axes.spines[["top", "right"]].set_visible(False)
    return saved(figure, path)
