"""Text files of vectors: speed against gensim and zlib, and memory while loading."""

import gzip
import shutil
import tempfile
import zlib
from pathlib import Path

import inputs
import pytest
from measuring import MB, isolated, timed

import lear_fast as lf

ROWS = inputs.size(50_000, 5_000)  # in full, over 100 MB of GloVe


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders outlive the run
        yield Path(name)


def checksum(words, matrix):
    return zlib.crc32(matrix, zlib.crc32("\n".join(words).encode()))


def head():
    vectors = inputs.vectors()
    return lf.Vectors(vectors.words[:ROWS], vectors.matrix[:ROWS].copy())


def save_ours(path):
    vectors = head()
    return timed(lambda: vectors.save(path))[0], checksum(vectors.words, vectors.matrix)


def save_gensim(path):
    keyed = head().to_gensim()
    return timed(lambda: keyed.save_word2vec_format(str(path)))[0]


def load_ours(path):
    cost, vectors = timed(lambda: lf.load(path))
    return cost, checksum(vectors.words, vectors.matrix)


def load_gensim(path):
    from gensim.models import KeyedVectors

    cost, keyed = timed(lambda: KeyedVectors.load_word2vec_format(str(path)))
    return cost, checksum(keyed.index_to_key, keyed.vectors)


def test_gensim(row, folder):
    pytest.importorskip("gensim", reason="this baseline needs `pip install gensim`")
    our_file, their_file = folder / "ours.vec", folder / "gensim.vec"
    our_save, expected = isolated(save_ours, our_file)
    their_save = isolated(save_gensim, their_file)
    our_load, found = isolated(load_ours, their_file)
    their_load, found_by_gensim = isolated(load_gensim, our_file)
    assert found == found_by_gensim == expected  # each reads what the other wrote
    size = our_file.stat().st_size / MB
    assert size > 100 or not inputs.PAPER
    row(f"load {size:,.0f} MB of text: gensim", their_load)
    row(
        "  lear_fast",
        our_load,
        their_load.seconds / our_load.seconds,
        "x as fast",
        at_least=15,
        fail_below=30,
    )
    row("save it: gensim", their_save)
    row(
        "  lear_fast",
        our_save,
        their_save.seconds / our_save.seconds,
        "x as fast",
        at_least=10,
        fail_below=6,
    )


def inflate(path):
    """Time zlib at its fastest: in blocks that fit the cache and are then discarded."""

    def run():
        size, member = 0, zlib.decompressobj(16 + zlib.MAX_WBITS)
        with path.open("rb") as file:
            while packed := file.read(1 << 16):
                size += len(member.decompress(packed))
        return size

    return timed(run)


def test_gzip(row, folder):
    vectors, plain, packed = head(), folder / "a.vec", folder / "a.vec.gz"
    vectors.save(plain)
    vectors.save(packed)
    alone, size = isolated(inflate, packed)
    ours, found = isolated(load_ours, packed)
    assert (size, found) == (plain.stat().st_size, checksum(vectors.words, vectors.matrix))
    row(f"only decompress {size / MB:,.0f} MB of text: zlib", alone)
    row(
        "  lear_fast, loading it",
        ours,
        alone.seconds / ours.seconds,
        "x as fast",
        at_least=1,
        fail_below=0.6,
    )


def test_memory_while_loading(row, folder):
    """Use all the words, since the 200 MB allowance would hide a copy of a small matrix."""
    vectors = inputs.vectors()
    files = {
        "with a header": folder / "all.vec",
        "without a header": folder / "all.glove",
        "gzip, without a header": folder / "all.glove.gz",
    }
    headed, bare, packed = files.values()
    vectors.save(headed)
    vectors.save(bare)
    with bare.open("rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    allowed = 1.5 * vectors.matrix.nbytes + 200 * MB
    for form, path in files.items():
        cost, found = isolated(load_ours, path)
        assert found == checksum(vectors.words, vectors.matrix)
        case = f"load {len(vectors):,} words, {path.stat().st_size / MB:,.0f} MB, {form}"
        row(case, cost, cost.peak / allowed, "of 1.5 x matrix + 200 MB", at_most=1, fail_above=1.2)
