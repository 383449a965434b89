"""Plots. They do not use pyplot, so they need no display and change no global state."""

from .loss import plot_loss
from .words import plot_words

__all__ = ["plot_loss", "plot_words"]
