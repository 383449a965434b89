"""Where labels go, so that none covers another, or a dot. Lengths are in points."""

import numpy as np

from ..numerics.rows import Array, Doubles

_DOT = 4  # half the side of the square that a dot keeps clear
_GAP = np.array([5, 1.5])  # between two labels, across and up
_NEAR = 12  # a label this near another's dot could be read as its own
_DETOUR = 25  # how much further a label would go to keep off an arrow, or away from such a dot
_TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_WAYS = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


def place_labels(dots: Doubles, sizes: Doubles, arrows: Doubles, frame: Doubles) -> Doubles:
    """The labels' centres, each as near its dot as there is room.

    `arrows` are (start, end), and `frame` is the (lowest, highest) corner that labels stay within.
    """
    steps = np.linspace(0, 1, 24)[:, None, None]
    trails = (arrows[:, 0] + steps * (arrows[:, 1] - arrows[:, 0])).reshape(-1, 2)
    count = len(dots)
    # What stands in the way: the dots, then the labels so far.
    centres = np.vstack([dots, np.full_like(dots, np.inf)])
    halves = np.vstack([np.full_like(dots, _DOT), sizes / 2 + _GAP])
    crowding = (np.linalg.norm(dots[:, None] - dots, axis=2) < 40).sum(axis=1)
    for i in np.argsort(-crowding, kind="stable"):  # those with the least room choose first
        half = sizes[i] / 2
        beside = _WAYS / np.abs(_WAYS / (half + _DOT + 1)).max(axis=1, keepdims=True)
        lean = 1 - _WAYS @ dots[i] / (np.linalg.norm(dots[i]) or 1)  # away from the middle is best
        others = np.delete(dots, i, axis=0)
        best, least = dots[i] + beside[0], np.inf
        for distance in np.arange(0, np.linalg.norm(frame[1] - frame[0]), 5):
            if distance >= least:
                break
            spots = dots[i] + beside + distance * _WAYS
            inside = ((spots - half >= frame[0]) & (spots + half <= frame[1])).all(axis=1)
            free = np.flatnonzero(inside & ~_touch(spots, centres, half + halves))
            costs = distance + lean[free] + _DETOUR * _touch(spots[free], trails, half + 1)
            costs += _DETOUR * _touch(spots[free], others, half + _NEAR)
            if len(free) and costs.min() < least:
                best, least = spots[free[costs.argmin()]], costs.min()
        centres[count + i] = best
    return centres[count:]


def _touch(spots: Doubles, others: Doubles, reach: Doubles) -> Array:
    across, up = (np.abs(spots[:, a, None] - others[:, a]) < reach[..., a] for a in (0, 1))
    return np.asarray((across & up).any(axis=1))
