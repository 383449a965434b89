"""Creating and saving figures."""

from typing import TYPE_CHECKING

from ..io.files import FileError, PathLike, as_path, writing
from ..support.checks import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def new_figure() -> "Figure":
    figure: Figure = import_extra("matplotlib.figure", "plot").Figure(dpi=120)
    import_extra("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)  # measures text
    return figure


def save_figure(figure: "Figure", path: PathLike | None) -> "Figure":
    if path is not None:
        if (format := as_path(path).suffix[1:].lower()) not in _FORMATS:
            raise FileError(
                path, f"the suffix is not an image format: use one of {', '.join(_FORMATS)}"
            )
        with writing(path) as stream:
            figure.savefig(stream, format=format)
    return figure
