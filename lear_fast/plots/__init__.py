"""Pictures. They use no pyplot, so they need no screen and touch no global state."""

from .loss import plot_loss
from .words import plot_words

__all__ = ["plot_loss", "plot_words"]
