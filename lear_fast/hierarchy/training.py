"""Training: the initial parameters, and the loop around the native trainer of csrc/hierarchy.h."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..numerics.rows import Array, Indices, Matrix, directions_and_lengths
from ..support.native import chosen_kernels, core
from ..support.progress import ProgressArg, stage
from ..support.threads import batch_slices, serial_blas
from .graph import Graph, Sparse, row_sizes, sparse
from .network import Network, project

_SLICE = 8  # steps in one native call
_WARM_UP = 0.03  # of the steps
_SAMPLE = 20_000  # texts from which the projection is estimated
_BACKGROUND_WEIGHT = 0.05  # in the projection, so that a small taxonomy still fills its dimensions


@dataclass(frozen=True)
class Settings:
    """One set serves every taxonomy. csrc/hierarchy.h explains those that the trainer reads."""

    dimension: int = 256
    shrinkage: float = 4.0  # of the whitening, in mean eigenvalues
    hidden_units: int = 2048
    outsider_units: int = 64  # those that start as detectors of outsiders
    active_units: int = 32  # for a typical text, at the start
    length_power: float = 0.3  # a row's initial length is (1 + descendants) ** length_power
    leaf_log_length: float = -0.2
    base_steps: float = 14.0  # there are base_steps * concepts ** step_power steps
    step_power: float = 0.4
    min_epochs: int = 2
    row_epochs: int = 5  # times that a concept's own row is a query; this sets own_rows
    max_weight: float = 30.0  # of a sampled negative
    siblings: int = 4

    blocks: int = 4
    block_size: int = 64
    general_texts: int = 8
    outsider_texts: int = 4
    own_rows: int = 8  # at least
    ancestor_rows: int = 8
    negatives: int = 384
    noise: float = 0.35
    mixing: float = 0.3
    dropout: float = 0.25
    scale: float = 18.0
    threshold: float = 0.85
    own_target: float = 0.8
    synonym_cosine: float = 0.8
    antonym_cosine: float = 0.1
    ancestor_margin: float = 0.1
    sibling_margin: float = 0.6
    cutoff: float = 5.0
    key_rate: float = 0.4
    bias_rate: float = 0.01
    value_rate: float = 0.6
    direction_rate: float = 0.2
    length_rate: float = 0.2


class Parameters(NamedTuple):
    """The arrays that the native trainer updates in place."""

    keys: Matrix
    biases: Matrix
    values: Matrix
    directions: Matrix
    log_lengths: Matrix


class Problem(NamedTuple):
    """What the native trainer reads."""

    texts: Matrix  # projected
    names: Sparse
    ancestors: Sparse
    siblings: Sparse
    synonyms: Sparse
    antonyms: Sparse
    outsiders: Indices
    inner: Indices
    weights: Matrix


class Trained(NamedTuple):
    network: Network
    rows: Matrix  # one for each concept


@dataclass(frozen=True)
class Job:
    """One fit's input. `background` and `outsiders` are rows of `embeddings`."""

    embeddings: Matrix
    background: Array  # texts from many fields
    outsiders: Array  # those of them that are trained to be a kind of nothing
    settings: Settings
    threads: int
    progress: ProgressArg


def train(graph: Graph, job: Job, random: np.random.RandomState, name: str) -> Trained:
    """Train a network and the concepts' rows. `name` labels the progress."""
    settings = job.settings
    with serial_blas():
        mean, projection = fit_projection(graph, job, random)
        texts = project(job.embeddings, mean, projection, job.threads)
        parameters = initial_parameters(graph, texts, job.outsiders, settings, random)

        descendants, named = graph.descendant_counts(), row_sizes(graph.names) > 0
        relations = sum(map(row_sizes, (graph.ancestors, graph.synonyms, graph.antonyms)))
        trained = named & (relations + descendants > 0)
        steps, settings = plan(int(trained.sum()), settings)
        problem = make_problem(graph, texts, job.outsiders, settings, random)
        trainer = core.HierarchyTrainer(
            problem, parameters, settings, random.randint(2**31), job.threads, chosen_kernels()
        )
        batch = settings.blocks * settings.block_size
        order, rates = schedule(np.flatnonzero(trained), steps, batch, random)
        with stage(job.progress, name, steps) as advance:
            for span in batch_slices(steps, _SLICE):
                advance(span.stop, trainer.run(order[span], rates[span]))

    network = Network(mean, projection, *parameters[:3])
    rows = parameters.directions
    rows *= np.exp(parameters.log_lengths)[:, None]
    untrained = np.flatnonzero(named & ~trained)
    rows[untrained] = network(job.embeddings[graph.labels(untrained)], job.threads)
    return Trained(network, rows)


def plan(concepts: int, settings: Settings) -> tuple[int, Settings]:
    """Return the number of steps, and the settings with `own_rows` fitted to it.

    A larger taxonomy takes more steps, but fewer passes over its concepts. The rows need only a
    few passes to clear their margins, and more would cost accuracy on new texts.
    """
    fewest = settings.min_epochs * concepts / (settings.blocks * settings.block_size)
    steps = math.ceil(max(settings.base_steps * concepts**settings.step_power, fewest))
    own_rows = round(settings.row_epochs * concepts / (steps * settings.blocks))
    own_rows = min(max(own_rows, settings.own_rows), settings.block_size)
    return steps, replace(settings, own_rows=own_rows)


def schedule(
    concepts: Array, steps: int, batch: int, random: np.random.RandomState
) -> tuple[Indices, Matrix]:
    """Return each step's concepts, and its rate: constant, and then falling to zero."""
    epochs = steps * batch // max(len(concepts), 1) + 1
    order = np.concatenate([random.permutation(concepts) for _ in range(epochs)])[: steps * batch]
    step = np.arange(steps)
    rates = np.minimum(1, 2 * (steps - step) / max(steps, 1)) * np.minimum(
        1, (step + 1) / (1 + _WARM_UP * steps)
    )
    return order.astype(np.int32).reshape(steps, batch), rates.astype(np.float32)


def fit_projection(graph: Graph, job: Job, random: np.random.RandomState) -> tuple[Matrix, Matrix]:
    """Return the mean of the concepts' texts, and their slightly whitened principal axes."""
    sample = random.permutation(graph.names.indices)[:_SAMPLE]
    units = directions_and_lengths(job.embeddings[sample])[0]
    mean = units.mean(axis=0)
    units -= mean
    others = directions_and_lengths(job.embeddings[job.background])[0] - mean
    scatter = units.T @ units / len(units)
    scatter += _BACKGROUND_WEIGHT * (others.T @ others) / max(len(others), 1)
    variances, axes = np.linalg.eigh(scatter.astype(np.float64))
    axes /= np.sqrt(variances / variances.mean() + job.settings.shrinkage)
    kept = axes[:, ::-1][:, : job.settings.dimension]
    projection = np.zeros((len(mean), job.settings.dimension), np.float32)
    projection[:, : kept.shape[1]] = kept
    return mean, projection


def initial_parameters(
    graph: Graph, texts: Matrix, outsiders: Array, settings: Settings, random: np.random.RandomState
) -> Parameters:
    """Start from the identity function, with each row at the centroid of its descendants.

    Each hidden unit starts as a detector of one text's neighbourhood. That generalises better
    than random weights do, and it keeps the activations sparse.
    """
    outside = random.permutation(outsiders)[: settings.outsider_units]
    keys = texts[
        np.append(outside, random.permutation(graph.names.indices))[: settings.hidden_units]
    ]
    probes = texts[random.permutation(graph.names.indices)[:1000]]
    active = min(settings.active_units / len(keys), 0.25)
    biases = np.full(len(keys), -np.quantile(probes @ keys.T, 1 - active), np.float32)

    own = directions_and_lengths(graph.names @ texts)[0]
    centroids = graph.ancestors.T @ own
    centroids += own
    directions, lengths = directions_and_lengths(centroids)
    # A leaf that the encoder cannot read starts among its ancestors, or else anywhere.
    blank = np.flatnonzero(lengths == 0)
    jitter = 1e-3 * random.standard_normal((len(blank), texts.shape[1])).astype(np.float32)
    directions[blank] = directions_and_lengths(graph.ancestors[blank] @ directions + jitter)[0]

    descendants = graph.descendant_counts()
    log_lengths = settings.length_power * np.log1p(descendants).astype(np.float32)
    log_lengths[descendants == 0] = settings.leaf_log_length
    return Parameters(keys, biases, np.zeros_like(keys), directions, log_lengths)


def make_problem(
    graph: Graph, texts: Matrix, outsiders: Array, settings: Settings, random: Any
) -> Problem:
    """A negative is weighted by the inverse of its chance of being among a block's candidates."""
    descendants = graph.descendant_counts()
    inner = np.flatnonzero(descendants).astype(np.int32)
    missed = (1 - (descendants + 1) / (len(graph) + 1)) ** settings.block_size
    missed[inner] *= (1 - 1 / max(len(inner), 1)) ** settings.negatives
    weights = np.minimum(1 / (1 - missed), settings.max_weight).astype(np.float32)
    siblings = largest_siblings(graph, settings.siblings, random)
    relations = graph.ancestors, siblings, graph.synonyms, graph.antonyms
    return Problem(texts, graph.names, *relations, outsiders.astype(np.int32), inner, weights)


def largest_siblings(graph: Graph, count: int, random: np.random.RandomState) -> Sparse:
    """List for each concept the `count` children of its parent that have the most descendants.

    Its parent is taken to be its ancestor with the fewest descendants. Leaves are left out, since
    pushing them apart would make similar concepts look unrelated.
    """
    ancestors, descendants = graph.ancestors, graph.descendant_counts()
    children = np.flatnonzero(row_sizes(ancestors))
    keys = descendants[ancestors.indices].astype(np.int64) << 32 | ancestors.indices
    parents = np.minimum.reduceat(keys, ancestors.indptr[children]) & 0xFFFFFFFF
    order = np.lexsort((random.random_sample(len(children)), -descendants[children], parents))
    children, parents = children[order], parents[order]
    places = np.searchsorted(parents, parents)[:, None] + np.arange(count)
    valid = places < np.searchsorted(parents, parents, "right")[:, None]
    pairs = np.column_stack([np.repeat(children, valid.sum(axis=1)), children[places[valid]]])
    kept = (pairs[:, 0] != pairs[:, 1]) & (descendants[pairs[:, 1]] > 0)
    return sparse(pairs[kept], ancestors.shape)
