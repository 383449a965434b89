"""Placing labels so that none covers a dot or another label. Lengths are in points."""

import numpy as np

from ..numerics.rows import Array, Doubles

_DOT = 4  # half the side of the square that a dot keeps clear
_GAP = np.array([5, 1.5])  # between two labels, across and up
_NEAR = 12  # a label this near another's dot could be read as its own
_PENALTY = 25  # how much further a label would go to keep off an arrow, or away from such a dot
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def place_labels(dots: Doubles, sizes: Doubles, arrows: Doubles, frame: Doubles) -> Doubles:
    """Return the labels' centres, each as near its dot as space allows.

    `arrows` are (start, end), and `frame` is the (lowest, highest) corner that labels stay within.
    """
    steps = np.linspace(0, 1, 24)[:, None, None]
    arrow_points = (arrows[:, 0] + steps * (arrows[:, 1] - arrows[:, 0])).reshape(-1, 2)
    count = len(dots)
    # The obstacles: the dots, then the labels so far.
    centres = np.vstack([dots, np.full_like(dots, np.inf)])
    halves = np.vstack([np.full_like(dots, _DOT), sizes / 2 + _GAP])
    crowding = (np.linalg.norm(dots[:, None] - dots, axis=2) < 40).sum(axis=1)
    for i in np.argsort(-crowding, kind="stable"):  # those with the least room choose first
        half = sizes[i] / 2
        beside = _DIRECTIONS / np.abs(_DIRECTIONS / (half + _DOT + 1)).max(axis=1, keepdims=True)
        inwardness = 1 - _DIRECTIONS @ dots[i] / (
            np.linalg.norm(dots[i]) or 1
        )  # away from the middle is best
        others = np.delete(dots, i, axis=0)
        best, least = dots[i] + beside[0], np.inf
        for distance in np.arange(0, np.linalg.norm(frame[1] - frame[0]), 5):
            if distance >= least:
                break
            candidates = dots[i] + beside + distance * _DIRECTIONS
            inside = ((candidates - half >= frame[0]) & (candidates + half <= frame[1])).all(axis=1)
            free = np.flatnonzero(inside & ~_overlaps(candidates, centres, half + halves))
            costs = (
                distance
                + inwardness[free]
                + _PENALTY * _overlaps(candidates[free], arrow_points, half + 1)
            )
            costs += _PENALTY * _overlaps(candidates[free], others, half + _NEAR)
            if len(free) and costs.min() < least:
                best, least = candidates[free[costs.argmin()]], costs.min()
        centres[count + i] = best
    return centres[count:]


def _overlaps(candidates: Doubles, others: Doubles, reach: Doubles) -> Array:
    across, up = (np.abs(candidates[:, a, None] - others[:, a]) < reach[..., a] for a in (0, 1))
    return np.asarray((across & up).any(axis=1))
