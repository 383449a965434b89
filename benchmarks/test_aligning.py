"""Aligning two ontologies, against the encoder's own time; and two very large taxonomies."""

from importlib.util import find_spec

import aligning_sets as sets
import inputs
import numpy as np
import pytest
from measuring import MB, isolated, timed
from scipy.sparse import csr_matrix
from text_cache import MINILM

import lear_fast as lf

WORDS, DIM = 60_000, 384


def anatomy():
    source, target = sets.anatomy("tsv")
    names = {
        n: None for tree in (source, target) for c in tree.values() for n in (c.label, *c.synonyms)
    }
    lf.encode(["a first call imports the libraries"], MINILM, progress=False)
    encoding, known = timed(lambda: lf.encode(list(names), MINILM, progress=False), repeats=1)
    rows = dict(zip(known.words, known.matrix, strict=True))

    def work():
        placer = lf.Placer(lambda texts: np.stack([rows[text] for text in texts]), progress=False)
        return placer.fit(target).align(source, one_to_one=True)

    cost, found = timed(work, repeats=1)
    same = [id for id in source if len(target.find(source[id].label)) == 1]
    first = {id: some[0].id for id, some in found.items() if some}
    assert np.mean([first.get(id) == target.find(source[id].label)[0].id for id in same]) > 0.95
    return encoding, cost, len(names)


def invented(size):
    """Return two views of one invented taxonomy, and an encoder that adds up word vectors.

    Words are as frequent as Zipf's law has them, and a label keeps a word of its parent's. Every
    concept has a definition, and every other one a synonym. The views differ in half their labels.
    """
    rng = np.random.default_rng(0)
    words = ["".join(w) for w in rng.choice(list("abcdfghiklmnoprtuvw"), (WORDS, 7))]
    drawn = (WORDS ** rng.random((size, 14))).astype(int) - 1
    drawn[:, 0] = rng.integers(WORDS, size=size)
    parents = (np.arange(size) * rng.uniform(0.15, 0.2, size)).astype(int)
    drawn[:, 1] = drawn[parents, 0]
    views = [], []
    for row, numbers in enumerate(drawn.tolist()):
        own, above = [words[number] for number in numbers], [str(parents[row])] * (row > 0)
        for side, view in enumerate(views):
            label = " ".join([*own[:2], own[2 + side * (row % 4 < 2)]])
            synonyms = [" ".join([own[4 + side], own[1], own[0]])] * (row % 2)
            definition = " ".join(own[6 + side : 13 + side])
            view.append(lf.Concept(str(row), label, above, synonyms, definition))
    table = rng.standard_normal((WORDS, DIM), np.float32)
    columns = {word: column for column, word in enumerate(words)}

    def encode(texts):
        cells = np.array([(row, columns[w]) for row, t in enumerate(texts) for w in t.split()]).T
        return csr_matrix((np.ones(cells.shape[1], np.float32), cells), (len(texts), WORDS)) @ table

    return *map(lf.Taxonomy, views), encode


def large(size):
    source, target, encode = invented(size)
    fitting, placer = timed(lambda: lf.Placer(encode, progress=False).fit(target), repeats=1)
    cost, found = timed(lambda: placer.align(source, one_to_one=True), repeats=1)
    assert np.mean([bool(some) and some[0].id == id for id, some in found.items()]) > 0.9
    return cost._replace(peak=max(cost.peak, fitting.peak))


def test_against_the_encoder(row):
    if not (inputs.PAPER and sets.REAL.exists() and find_spec("tokenizers")):
        pytest.skip("needs the paper workload, LEAR_FAST_DATA and a sentence encoder")
    encoding, cost, n_names = isolated(anatomy)
    row(f"all-MiniLM-L6-v2 on the anatomy ontologies' {n_names:,} names", encoding)
    ratio = cost.seconds / encoding.seconds
    row("  fit and align, encoding aside", cost, ratio, "x encoding", at_most=1, fail_above=2)


def test_large_taxonomies(row, request):
    whole = request.config.getoption("--whole")
    sizes = (25_000, 100_000) if whole else (inputs.size(2000, 500), inputs.size(8000, 2000))
    less, more = (isolated(large, size) for size in sizes)
    growth = (more.seconds / sizes[1]) / (less.seconds / sizes[0])
    row(f"align, two taxonomies of {sizes[0]:,} concepts with definitions", less)
    each = "x the time for each concept"
    row(f"  {sizes[1]:,} concepts", more, growth, each, at_most=1.3, fail_above=2.5)
    if whole:
        row(
            "  their memory, with fitting",
            None,
            more.peak / MB / 1000,
            "GB",
            at_most=4,
            fail_above=5,
        )
