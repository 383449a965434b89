"""HierarchyEncoder: fitting against the same model in PyTorch, and the cost added to encoding."""

import time
from contextlib import suppress
from unittest.mock import patch

import inputs
import numpy as np
import pytest
from hierarchy_wordnet import nouns, taxonomy
from measuring import CPUS, MB, Cost, best_threads, isolated, timed
from text_cache import FOLDER, MINILM, CachedEncoder

import lear_fast as lf
from lear_fast import data
from lear_fast.hierarchy import training
from lear_fast.hierarchy.model import background_texts
from lear_fast.support.native import chosen_kernels, core
from lear_fast.support.threads import serial_blas

STEPS = 48  # that PyTorch takes; its time is scaled up from them


def known_vectors(texts, matrix):
    """Return an encoder that only looks rows up, so that fitting is timed without encoding."""
    rows = {text: row for row, text in enumerate(texts)}
    return lambda batch: matrix[[rows[text] for text in batch]]


def wordnet():
    if not inputs.PAPER:
        return data.sample_taxonomy(), data.sample()[0]
    labels, edges = nouns()
    texts = [*dict.fromkeys(labels), *background_texts()]
    return taxonomy(labels, edges), known_vectors(texts, CachedEncoder(MINILM, FOLDER)(texts))


def ten_wordnets():
    """Ten copies of WordNet's edges, with random vectors that resemble their parents'."""
    labels, edges = nouns()
    count = 10 * len(labels)
    edges = np.concatenate([edges + start for start in range(0, count, len(labels))])
    texts = [*(f"concept {row}" for row in range(count)), *background_texts()]
    matrix = np.random.default_rng(0).standard_normal((len(texts), 384), np.float32)
    for _ in range(3):
        matrix[edges[:, 0]] += matrix[edges[:, 1]]
    return taxonomy(texts[:count], edges), known_vectors(texts, matrix)


def fit(make):
    """Return the cost of a fit, the trainer's seconds and steps in it, and the report."""
    tree, encoder = make()
    spans = {}

    def record(state):
        if state.stage.startswith(("validating", "training")):
            started = spans.get(state.stage, [time.perf_counter()])[0]
            spans[state.stage] = started, time.perf_counter(), state.total

    cost, model = timed(lambda: lf.HierarchyEncoder(encoder, progress=record).fit(tree), repeats=1)
    starts, ends, steps = map(sum, zip(*spans.values(), strict=True))
    return cost, ends - starts, steps, model.report_


def fit_wordnet():
    return fit(wordnet)


def fit_ten_wordnets():
    return fit(ten_wordnets)


def trainer_arguments():
    """Start a fit, and return the problem, parameters and settings of its first trainer."""
    tree, encoder = wordnet()
    with patch.object(training, "core") as native, suppress(StopIteration):
        native.HierarchyTrainer.side_effect = StopIteration
        lf.HierarchyEncoder(encoder, progress=False).fit(tree)
    return native.HierarchyTrainer.call_args.args[:3]


def pytorch_steps():
    """Return the cost of a step in PyTorch, and its loss and the native loss in the same steps."""
    import torch
    from baselines.hierarchy_torch import Trainer

    problem, parameters, settings = trainer_arguments()
    concepts = np.flatnonzero(problem.ancestors.getnnz(axis=1))
    batch, random = settings.blocks * settings.block_size, np.random.RandomState(0)

    def start(kind, threads, copy=True):
        arrays = training.Parameters(*map(np.copy, parameters)) if copy else parameters
        return kind(problem, arrays, settings, 0, threads, chosen_kernels())

    # The first steps mine more pairs than the rest, so they would overstate PyTorch's time.
    order, rates = training.schedule(concepts, STEPS, batch, random)
    with serial_blas():
        early = training.schedule(concepts, 4 * STEPS, batch, random)
        start(core.HierarchyTrainer, CPUS, copy=False).run(*early)
        native_loss = start(core.HierarchyTrainer, CPUS).run(order, rates / 10)
    trainer = start(Trainer, 1)
    threads = best_threads(lambda n: (torch.set_num_threads(n), trainer.run(order[:4], rates[:4])))
    cost, loss = timed(
        lambda trainer: trainer.run(order, rates / 10),
        lambda: (start(Trainer, threads),),
        patience=2,
    )
    return cost.scaled(1 / STEPS), loss, native_loss


def test_fitting(row):
    pytest.importorskip("torch")
    cost, training_seconds, steps, report = isolated(fit_wordnet)
    step, loss, native_loss = isolated(pytorch_steps)
    assert loss == pytest.approx(native_loss, rel=0.1)
    assert report.model.up > 0.8 * report.vote.up
    theirs = step.scaled(steps)
    baseline = theirs.seconds + cost.seconds - training_seconds
    row(f"fit with a PyTorch trainer, scaled from {STEPS} steps", Cost(baseline))
    case = f"fit {report.concepts:,} concepts, without encoding"
    row(case, cost, baseline / cost.seconds, "as fast", at_least=3, fail_below=1.5)
    speed = theirs.seconds / training_seconds
    row(f"  its {steps:,} steps alone", Cost(training_seconds), speed, "as fast")
    row("  memory", None, cost.peak / (2000 * MB), "of 2 GB", at_most=1, fail_above=1.25)


def test_ten_times_wordnet(row, request):
    if not (inputs.PAPER and request.config.getoption("--whole")):
        pytest.skip("needs the paper workload and --whole")
    cost, _, _, report = isolated(fit_ten_wordnets)
    assert report.model.up > 0.5 * report.vote.up
    row(f"fit {report.concepts:,} synthetic concepts", cost)


def encode():
    """Return the cost of the encoder, and that of the model when its encoder takes no time."""
    random, words = np.random.default_rng(0), data.sample()[0].words
    made = (random.choice(words, random.integers(2, 5)) for _ in range(inputs.size(1000, 200)))
    texts = list(dict.fromkeys(map(" ".join, made)))
    tree = lf.Taxonomy(
        lf.Concept(word, word, [words[row // 8]] if row else []) for row, word in enumerate(words)
    )
    # More texts than hidden units, so that the network has its full size.
    everything = [*words, *background_texts(), *texts]
    matrix = random.standard_normal((len(everything), 384), np.float32)
    model = lf.HierarchyEncoder(known_vectors(everything, matrix), progress=False).fit(tree)
    lf.encode("warm up")
    base, _ = timed(lambda: lf.encode(texts, progress=False), repeats=2)
    added, vectors = timed(lambda: model.encode(texts))
    assert len(np.unique(vectors, axis=0)) == len(texts)
    return len(texts), base, added


def test_encoding(row):
    pytest.importorskip("onnxruntime")
    count, base, added = isolated(encode)
    row(f"the default encoder on {count:,} labels", base)
    share = 100 * added.seconds / base.seconds
    row("  what HierarchyEncoder.encode adds", added, share, "%", at_most=5, fail_above=10)
