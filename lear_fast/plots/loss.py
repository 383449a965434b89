"""The loss by epoch."""

from typing import TYPE_CHECKING, Any

from ..io.files import PathLike
from ..space.loading import as_vectors
from ..space.reports import SpecialiseReport
from .figures import new_figure, save_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_loss(vectors: Any, *, path: PathLike | None = None) -> "Figure":
    """Plot the training loss by epoch.

    Parameters
    ----------
    vectors : Vectors or path
        A result of `specialise`, or its .npz file. Other formats do not keep the loss.
    path : str or path-like, optional
        A .png, .svg, .pdf or .jpg file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure

    Raises
    ------
    ValueError
        If the vectors have no record of training, or the suffix is not an image format.
    ImportError
        If matplotlib is not installed.
    """
    report = as_vectors(vectors).report
    if not isinstance(report, SpecialiseReport):
        raise ValueError("these vectors have no loss: only specialised ones do, saved as .npz")
    figure = new_figure()
    figure.set(size_inches=(5, 3.4), layout_engine="constrained")
    axes = figure.add_subplot(xlabel="epoch", ylabel="mean cost of a pair")
    axes.plot(range(1, len(report.loss) + 1), report.loss, marker="o")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.spines[["top", "right"]].set_visible(False)
    return save_figure(figure, path)
