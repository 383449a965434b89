"""LEAR in Numba: BLAS to mine, gradients written out, and threads in rounds as in lear_fast."""

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

from lear_fast.numerics.rows import Array, Matrix

from .lear import ACCUMULATOR, ANTONYM, CLIP, HYPERNYM, OPTIONS, Batch, Epoch

_ONE, _LIMIT = np.float32(1), np.float32(CLIP)
_RATE, _RANDOM, _SLOTS = OPTIONS.learning_rate, OPTIONS.random_negatives, 2 * OPTIONS.batch_size
_ATTRACT, _REPEL = OPTIONS.attract_margin, OPTIONS.repel_margin

_compiled = numba.njit(fastmath=True, error_model="numpy")


def in_rounds(weights: Matrix, threads: int, round_size: int) -> Epoch:
    import scipy.linalg  # noqa: F401  (Numba calls its BLAS, which must be loaded to be limited)

    sums = np.full((3, len(weights)), ACCUMULATOR, np.float32)
    pools, random = ThreadpoolController(), np.random.default_rng(0)
    size = round_size if threads > 1 else 1  # one thread does best with its gradients in the cache

    def run(batches: list[Batch]) -> float:
        kinds = np.array([kind for kind, _ in batches])
        words = np.concatenate([pairs for _, pairs in batches]).ravel()
        starts = np.cumsum([0, *(pairs.size for _, pairs in batches)])
        draws = random.random(len(words), np.float32)
        numba.set_num_threads(threads)
        with pools.limit(limits=1, user_api="blas"):
            return float(_epoch(weights, sums, kinds, words, starts, draws, size, threads))

    return run


@numba.njit(parallel=True)
def _epoch(
    weights: Matrix,
    sums: Matrix,
    kinds: Array,
    words: Array,
    starts: Array,
    draws: Array,
    size: int,
    threads: int,
) -> float:
    units = np.empty((threads, _SLOTS, weights.shape[1]), np.float32)
    slot_of = np.full((threads, len(weights)), -1, np.int16)
    gradients = np.empty((size, _SLOTS, weights.shape[1]), np.float32)
    rows, members = np.empty((size, _SLOTS), np.int64), np.empty(size, np.int64)
    costs = np.empty(len(kinds))
    for first in range(0, len(kinds), size):
        count = min(size, len(kinds) - first)
        for at in numba.prange(count):
            step, own = first + at, numba.get_thread_id()
            start, stop = starts[step], starts[step + 1]
            slots, lengths = _gather(weights, words[start:stop], slot_of[own], rows[at], units[own])
            members[at], batch = len(lengths), units[own, : len(lengths)]
            negatives = _negatives(kinds[step], batch, slots, draws[start:stop])
            costs[step] = _gradients(kinds[step], batch, lengths, slots, negatives, gradients[at])
        for shard in numba.prange(threads):
            for at in range(count):
                named = rows[at, : members[at]]
                _descend(weights, sums[kinds[first + at]], named, gradients[at], shard, threads)
    return float(costs.sum())


@_compiled
def _gather(
    weights: Matrix, words: Array, slot_of: Array, rows: Array, units: Matrix
) -> tuple[Array, Array]:
    """Fills `rows` and `units`, each word once. Gives the words' slots, and the slots' lengths."""
    slots, count = np.empty_like(words), 0
    for at, word in enumerate(words):
        if slot_of[word] < 0:
            slot_of[word], rows[count] = count, word
            count += 1
        slots[at] = slot_of[word]
    lengths = np.empty(count, np.float32)
    for slot in range(count):
        slot_of[rows[slot]] = -1
        vector, unit = weights[rows[slot]], units[slot]
        lengths[slot] = np.sqrt(_dot(vector, vector))
        scale = _ONE / lengths[slot]
        for d in range(len(unit)):
            unit[d] = vector[d] * scale
    return slots, lengths


@_compiled
def _negatives(kind: int, units: Matrix, slots: Array, draws: Array) -> Array:
    negatives, mined, count = np.empty_like(slots), np.empty_like(slots), 0
    queries = np.zeros((len(slots), units.shape[1]), np.float32)
    for at, slot in enumerate(slots):
        drawn = slots[int(draws[at] / _RANDOM * len(slots))] if draws[at] < _RANDOM else slot
        negatives[at] = drawn
        if drawn == slot or drawn == slots[at ^ 1]:  # an unusable draw is rare, so it is mined too
            _add(queries[count], -_ONE if kind == ANTONYM else _ONE, units[slot])
            mined[count] = at
            count += 1
    scores = np.dot(queries[:count], units.T)
    for query, at in enumerate(mined[:count]):
        row, best, found = scores[query], np.float32(-2), 0
        row[slots[at]] = row[slots[at ^ 1]] = best
        for slot in range(len(row)):
            if row[slot] > best:
                best, found = row[slot], slot
        negatives[at] = found
    return negatives


@_compiled
def _gradients(
    kind: int, units: Matrix, lengths: Array, slots: Array, negatives: Array, out: Matrix
) -> float:
    """Fills `out`, and gives the batch's cost."""
    sign, margin = (-1.0, _REPEL) if kind == ANTONYM else (1.0, _ATTRACT)
    radial, cost = np.zeros(len(units), np.float32), 0.0  # each gradient's part along its own word
    out[: len(units)] = 0

    def pull(a: int, b: int, cosine: float, weight: float) -> None:
        for slot, other in ((a, b), (b, a)):
            _add(out[slot], np.float32(weight / lengths[slot]), units[other])
            radial[slot] -= weight / lengths[slot] * cosine

    for pair in range(0, len(slots), 2):
        left, right, active = slots[pair], slots[pair + 1], 0
        together = _dot(units[left], units[right])
        for at in range(pair, pair + 2):
            apart = _dot(units[slots[at]], units[negatives[at]])
            excess = margin + sign * (apart - together)
            if excess > 0:
                cost, active = cost + excess, active + 1
                pull(slots[at], negatives[at], apart, sign)
        if active:
            pull(left, right, together, -sign * active)
        if kind == HYPERNYM:
            x, y = lengths[left], lengths[right]
            cost += (x - y) / (x + y)
            radial[left] += 2 * y / (x + y) ** 2
            radial[right] -= 2 * x / (x + y) ** 2
    for slot in range(len(units)):
        gradient, unit, along = out[slot], units[slot], radial[slot]
        for d in range(len(unit)):
            gradient[d] = min(max(gradient[d] + along * unit[d], -_LIMIT), _LIMIT)
    return cost


@_compiled
def _descend(
    weights: Matrix, sums: Array, rows: Array, gradients: Matrix, shard: int, shards: int
) -> None:
    for slot, row in enumerate(rows):
        if row // 16 % shards != shard:
            continue
        square = _dot(gradients[slot], gradients[slot])
        if square > 0:
            sums[row] += square / weights.shape[1]
            _add(weights[row], np.float32(-_RATE / np.sqrt(sums[row])), gradients[slot])


@_compiled
def _dot(a: Array, b: Array) -> np.float32:
    total = np.float32(0)
    for d in range(len(a)):
        total += a[d] * b[d]
    return total


@_compiled
def _add(target: Array, scale: np.float32, vector: Array) -> None:
    for d in range(len(target)):
        target[d] += scale * vector[d]
