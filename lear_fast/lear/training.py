"""The training loop. Python runs it in short slices, to report progress and allow Ctrl-C."""

import math
import time

import numpy as np

from ..lexicon.constraints import Constraints
from ..numerics.rows import Array, Doubles, Indices, Matrix, directions_and_lengths, row_lengths
from ..numerics.scores import DISTANCES
from ..space.reports import SpecialiseReport
from ..space.vectors import Vectors, checked_lengths, vocabulary_of, with_rows
from ..support.native import chosen_kernels, core
from ..support.progress import ProgressArg, stage
from ..support.threads import batch_slices, parallel_map, thread_count
from .matching import Match, match
from .options import Options

_SLICE = 0.1  # seconds
_MAX_LENGTH = 1e18  # its square must fit a float32


def train(
    vectors: Vectors, constraints: Constraints, options: Options, progress: ProgressArg
) -> tuple[Vectors, Match]:
    """Specialise the vectors, leaving unseen words as they are. Also return the matched pairs."""
    threads, kernels = thread_count(options.threads), chosen_kernels()
    weights = np.empty_like(vectors.matrix)
    lengths = checked_lengths(vectors, threads, weights)
    found = match(
        constraints, vocabulary_of(vectors), lengths > 0, options.prefix, options.inherit_edges
    )
    loss = train_rows(weights, vectors.matrix, lengths, found.pairs, found.rows, options, progress)
    zero_rows = int(np.count_nonzero(lengths == 0))
    report = SpecialiseReport(
        pairs=found.counts,
        terms_folded=found.folded,
        cycles=found.cycles,
        words_moved=len(found.rows),
        words_carried=0,
        words_unmoved=len(vectors) - len(found.rows) - zero_rows,
        zero_rows=zero_rows,
        loss=loss,
        options=options.recorded(),
        kernels=kernels,
    )
    return with_rows(vectors, weights, options.distance, report), found


def train_rows(
    weights: Matrix,
    original: Matrix,
    lengths: Doubles,
    pairs: list[Indices],
    named: Array,
    options: Options,
    progress: ProgressArg,
) -> list[float]:
    """Train `weights` in place and return each epoch's loss.

    `weights` starts as the normalised rows of `original`, whose norms are `lengths`. `named`
    lists the rows that occur in `pairs`.
    """
    loss = run_epochs(make_trainer(weights, original, lengths, pairs, options), options, progress)

    def finish(span: slice) -> None:
        rows = named[span]
        trained = weights[rows]
        if not (row_lengths(trained) < _MAX_LENGTH).all():
            raise _diverged(options)
        if options.preserve:
            weights[rows] = preserve(trained, original[rows], options.preserve)

    blocks = batch_slices(len(named), (1 << 18) // weights.shape[1])
    parallel_map(finish, blocks, thread_count(options.threads))
    return loss


def make_trainer(
    weights: Matrix, original: Matrix, lengths: Doubles, pairs: list[Indices], options: Options
) -> core.Trainer:
    margin = options.hypernym_margin
    settings = core.Settings(
        distance=DISTANCES.index(options.distance) + 1,
        batch_size=options.batch_size,
        attract_margin=options.attract_margin,
        hypernym_margin=options.attract_margin if margin is None else margin,
        repel_margin=options.repel_margin,
        regularisation=options.regularisation,
        learning_rate=options.learning_rate,
        random_negatives=options.random_negatives,
        entailment_weight=options.entailment_weight,
        repel_weight=options.repel_weight,
        attract_hypernyms=options.attract_hypernyms,
        seed=options.seed,
    )
    threads = thread_count(options.threads)
    return core.Trainer(weights, original, lengths, pairs, settings, threads, chosen_kernels())


def run_epochs(trainer: core.Trainer, options: Options, progress: ProgressArg) -> list[float]:
    """Run all the epochs and return the mean loss of each."""
    losses, rounds = [], 1
    total = options.epochs * trainer.batches
    with stage(progress, "training", total, advice=_speed_advice(options)) as advance:
        for epoch in range(options.epochs):
            trainer.shuffle(epoch)
            done = 0
            while done < trainer.batches:
                started, before = time.perf_counter(), done
                done = trainer.run(rounds)
                seconds = time.perf_counter() - started
                rounds = math.ceil((done - before) / trainer.round_size / seconds * _SLICE)
                if not math.isfinite(trainer.loss):
                    raise _diverged(options)
                advance(epoch * trainer.batches + done, trainer.loss)
            losses.append(trainer.loss)
    return losses


def preserve(specialised: Matrix, original: Matrix, share: float) -> Matrix:
    """Mix a `share` of the original directions into the specialised ones, keeping their norms."""
    directions, lengths = directions_and_lengths(specialised)
    originals = directions_and_lengths(original)[0]
    mixed, sizes = directions_and_lengths(
        np.float32(1 - share) * directions + np.float32(share) * originals
    )
    mixed[sizes == 0] = originals[sizes == 0]  # exact opposites cancel
    mixed *= lengths[:, None]
    return mixed


def _speed_advice(options: Options) -> str:
    """Suggest the change of options that would save the most time."""
    if options.batch_size > 128:  # a pair's share of mining grows with the batch
        return "a batch_size of 128 or less is quicker"
    if options.preset == "paper" and options.epochs == 5:
        return "preset='balanced' takes about half as long"
    return f"fewer {'epochs' if options.epochs > 1 else 'pairs or dimensions'} are quicker"


def _diverged(options: Options) -> ValueError:
    return ValueError(f"training diverged: lower learning_rate from {options.learning_rate:g}")
