"""Making a figure, and saving it."""

from typing import Any

from ..io.files import FileError, PathLike, as_path, writing
from ..support.checks import import_extra

_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")


def new_figure() -> Any:
    figure = import_extra("matplotlib.figure", "plot").Figure(dpi=120)
    import_extra("matplotlib.backends.backend_agg", "plot").FigureCanvasAgg(figure)  # measures text
    return figure


def saved(figure: Any, path: PathLike | None) -> Any:
    if path is not None:
        if (format := as_path(path).suffix[1:].lower()) not in _FORMATS:
            raise FileError(path, f"the suffix names no picture: use one of {', '.join(_FORMATS)}")
        with writing(path) as stream:
            figure.savefig(stream, format=format)
    return figure
