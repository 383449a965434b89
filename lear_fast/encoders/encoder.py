"""Texts to vectors: by a sentence-transformers model, by any function, or by word vectors."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ..numerics.rows import Matrix, as_matrix, directions_and_lengths
from ..space.loading import load
from ..space.reports import EncodeReport
from ..space.vectors import Vectors, vocabulary_of
from ..support.messages import preview, quoted, warn
from ..support.progress import ProgressArg, check_progress, stage
from ..support.threads import batch_slices, parallel_map, thread_count
from ..support.words import as_words
from .loading import DEFAULT, load_model
from .sentence_model import SentenceModel, tokenisable
from .torch_model import TorchModel

__all__ = ["DEFAULT", "Encoder", "Source", "encode", "encoder_difference"]

Source: TypeAlias = str | os.PathLike[str] | Callable[[list[str]], Any] | Vectors

_BATCH = 256
_PROBES = 16  # texts by which an encoder is recognised
_MAX_DRIFT = 0.02  # between unit vectors: more than another device or precision causes
# Names that cannot be a hub repository: absolute or deep paths, and files of vectors.
_PATH = re.compile(
    r"^[./~]|\\|:|/.*/|\.(vec|txt|bin|w2v|glove|np[yz]|[ct]sv|parquet|safetensors|gz|bz2|xz|zip)$"
)
_FINGERPRINT_TEXT = "A terrier is a kind of dog."


def encode(
    texts: Iterable[str],
    encoder: Source = DEFAULT,
    *,
    prefix: str = "",
    threads: int | None = None,
    progress: ProgressArg = None,
) -> Vectors:
    """Encode texts as vectors.

    Parameters
    ----------
    texts : iterable of str
        The texts. Each distinct text is encoded once.
    encoder : str, path, SentenceTransformer, callable or Vectors
        The name or folder of a sentence-transformers model, a loaded model, a function from a
        list of texts to a 2-D array, or word vectors or their file. With word vectors, a phrase
        that has no vector of its own is the mean of its known words. A phrase with no known word
        is all zeros, with a warning.
    prefix : str
        Put before each text, for models that need one, as e5 needs "query: ". It replaces a
        model's default prompt.
    threads : int, optional
        By default, all usable CPUs. The result does not depend on it.
    progress : bool or callable, optional
        Whether to show a bar, or a function that receives the progress.

    Returns
    -------
    Vectors
        Its words are the distinct texts, in their order.

    Raises
    ------
    ValueError
        If there are no texts, or the encoder does not return a finite row for each.
    OSError
        If the model cannot be downloaded or loaded.
    ImportError
        If a model is named and neither the `onnx` nor the `encode` extra is installed.

    Examples
    --------
    >>> import lear_fast as lf
    >>> words = lf.Vectors(["oat", "milk"], [[4, 0], [0, 2]])
    >>> lf.encode(["oat milk"], words)["oat milk"].tolist()
    [2.0, 1.0]
    """
    if hasattr(texts, "columns"):
        raise ValueError("texts is a table: give one of its columns, such as frame['term']")
    check_progress(progress)
    words = list(dict.fromkeys(as_words([texts] if isinstance(texts, str) else texts)))
    if not words:
        raise ValueError("there are no texts to encode: give at least one")
    model = Encoder(encoder, prefix)
    matrix = model(list(map(str, words)), thread_count(threads), progress)
    if unknown := [words[row] for row in np.flatnonzero(~matrix.any(axis=1))]:
        warn(f"{len(unknown):,} texts have no known word, and are all zeros: {preview(unknown)}")
    vectors = Vectors(words, matrix)
    vectors.report = EncodeReport(model.record())
    return vectors


class Encoder:
    """A sentence model, a function or word vectors. A named one is loaded at its first use."""

    def __init__(self, source: Source, prefix: str) -> None:
        if not isinstance(prefix, str):
            raise ValueError(f"prefix is {quoted(prefix)}: give a text, such as 'query: '")
        self.source, self.prefix = source, prefix
        self._model: Any = None
        self.name: str | None = None  # by which it can be loaded again
        if isinstance(source, str | os.PathLike) and os.fspath(source):
            path = os.path.expanduser(source)
            self.name = os.path.abspath(path) if os.path.exists(path) else os.fspath(source)
        elif not (isinstance(source, Vectors) or callable(source)):
            raise ValueError(
                f"encoder is {quoted(source)}: give a model's name or folder, a function from a "
                "list of texts to a 2-D array, or Vectors"
            )

    def __str__(self) -> str:
        if self.name:
            return self.name
        if isinstance(self.source, Vectors):
            return "word vectors"
        return "a loaded model" if TorchModel.accepts(self.source) else "a function"

    def __call__(self, texts: Sequence[str], threads: int, progress: ProgressArg) -> Matrix:
        """Return a row for each text. There must be at least one."""
        model = self._load(progress)
        if isinstance(model, Vectors):
            means = partial(_mean_of_words, model, self.prefix)
            return _encode_batches(means, texts, _even_batches(texts), 1, progress)
        if not isinstance(model, SentenceModel):
            texts = [self.prefix + text for text in texts]
            return _encode_batches(model, texts, _even_batches(texts), 1, progress)
        prefix, *texts = tokenisable([self.prefix, *texts])
        with model.workers(threads) as workers:
            batches = model.batches(texts, prefix)
            run = partial(model.encode, prefix=prefix)
            return _encode_batches(run, texts, batches, workers, progress)

    def verify(self, texts: Sequence[str], stored: Matrix, progress: ProgressArg = False) -> None:
        """Raise ValueError unless this encoder gave the directions `stored` for `texts`.

        A few evenly spaced texts are encoded again.
        """
        nonzero = np.flatnonzero(stored.any(axis=1))
        rows = nonzero[:: len(nonzero) // _PROBES + 1].tolist()
        found = self([texts[row] for row in rows], 1, progress)
        if found.shape[1] != stored.shape[1]:
            raise self.mismatch(f"{found.shape[1]:,} columns and not {stored.shape[1]:,}")
        expected = directions_and_lengths(stored[rows])[0]
        drift = np.linalg.norm(directions_and_lengths(found)[0] - expected, axis=1)
        if drift.max() > _MAX_DRIFT:
            raise self.mismatch(f"another vector for {quoted(texts[rows[drift.argmax()]])}")

    def mismatch(self, difference: str) -> ValueError:
        """Return the error for an encoder that is not the one a model was fitted with."""
        return ValueError(
            f"the encoder ({self}) is not the one that was fitted, since it gives {difference}: "
            "give the original encoder, or fit again"
        )

    def record(self) -> dict[str, Any]:
        """Describe the encoder in JSON values, for `encoder_difference`.

        The fingerprint is the start of one fixed vector, so it survives a move or a change of
        runtime. A function has none, because it may accept only the caller's own texts.
        """
        model, vector = self._load(False), None
        if isinstance(model, SentenceModel):
            vector = self([_FINGERPRINT_TEXT], 1, False)
        elif isinstance(model, Vectors):
            vector = model.matrix[:1]
        start = None if vector is None else directions_and_lengths(vector)[0][0, :16].tolist()
        return {"name": self.name, "prefix": self.prefix, "fingerprint": start}

    def _load(self, progress: ProgressArg) -> Any:
        if self.name is None:
            return TorchModel(self.source) if TorchModel.accepts(self.source) else self.source
        if self._model is None:
            is_path = isinstance(self.source, os.PathLike) or _PATH.search(self.name)
            if is_path and not os.path.exists(self.name):
                raise FileNotFoundError(
                    f"the encoder {quoted(self.name)} is no file or folder: check its path"
                )
            with stage(progress, "loading the encoder", 1) as advance:
                self._model = (load if os.path.isfile(self.name) else load_model)(self.name)
                advance(1)
        return self._model


def encoder_difference(fitted: dict[str, Any], given: dict[str, Any]) -> str | None:
    """Say how two results of `Encoder.record` differ. None means that they are not known to."""
    if fitted["prefix"] != given["prefix"]:
        return f"the encoder prefix {quoted(fitted['prefix'])}, not {quoted(given['prefix'])}"
    old, new = fitted.get("fingerprint"), given.get("fingerprint")
    if not (old and new) or (len(old) == len(new) and np.allclose(old, new, atol=_MAX_DRIFT / 4)):
        return None
    if fitted["name"] == given["name"] or not (fitted["name"] and given["name"]):
        return "an encoder that gave other vectors than this one"
    return f"the encoder {quoted(fitted['name'], 200)}, not {quoted(given['name'], 200)}"


def _mean_of_words(vectors: Vectors, prefix: str, texts: list[str]) -> Matrix:
    found: list[list[int]] = [[] for _ in texts]
    pieces = list(enumerate(texts))
    # Look up the whole text, then its space-separated words, then their alphanumeric parts.
    for pattern in (r"(?s).+", r"\S+", r"[^\W_]+"):
        pieces = [(i, part) for i, piece in pieces for part in re.findall(pattern, piece)]
        rows = vocabulary_of(vectors).find([piece for _, piece in pieces], prefix)[0].tolist()
        for (i, _), row in zip(pieces, rows, strict=True):
            if row >= 0:
                found[i].append(row)
        pieces = [piece for piece, row in zip(pieces, rows, strict=True) if row < 0]
    sums = [vectors.matrix[rows].sum(axis=0, dtype=float) / (len(rows) or 1) for rows in found]
    return as_matrix(sums)


def _even_batches(texts: Sequence[str]) -> list[list[int]]:
    return [list(range(span.start, span.stop)) for span in batch_slices(len(texts), _BATCH)]


def _encode_batches(
    function: Callable[[list[str]], Any],
    texts: Sequence[str],
    batches: Iterable[list[int]],
    threads: int,
    progress: ProgressArg,
) -> Matrix:
    matrix = np.empty((0, 0), np.float32)
    total, done = sum(map(len, texts)) + len(texts), 0

    def work(batch: list[int]) -> Matrix:
        chosen = [texts[i] for i in batch]
        return _checked(function(list(chosen)), chosen)

    def collect(batch: list[int], rows: Matrix) -> None:
        nonlocal matrix, done
        if not done:
            matrix = np.empty((len(texts), rows.shape[1]), np.float32)
        if rows.shape[1] != matrix.shape[1]:
            raise ValueError(
                f"the encoder gave {matrix.shape[1]:,} columns and then {rows.shape[1]:,}: it must "
                "give a text the same vector whatever comes with it"
            )
        matrix[batch] = rows
        done += sum(len(texts[i]) + 1 for i in batch)
        advance(done)

    job, advice = f"encoding {len(texts):,} texts", "a smaller encoder is quicker"
    with stage(progress, "encoding", total, job=job, advice=advice) as advance:
        waiting = iter(batches)
        # The first runs alone, since a model sets itself up on its first call.
        parallel_map(work, [next(waiting)], 1, collect)
        parallel_map(work, waiting, threads, collect)
    return matrix


def _checked(result: Any, texts: list[str]) -> Matrix:
    try:
        rows = as_matrix(result.toarray() if hasattr(result, "toarray") else result)
    except ValueError as error:
        raise ValueError(f"the encoder must give a row for each text: {error}") from None
    if len(rows) != len(texts):
        raise ValueError(
            f"the encoder gave {len(rows):,} rows for {len(texts):,} texts: it must give one each"
        )
    if len(bad := np.flatnonzero(~np.isfinite(rows).all(axis=1))):
        raise ValueError(
            f"the encoder gave NaN or infinity for {quoted(texts[bad[0]])}: it must give numbers, "
            "or zeros for a text that it cannot read"
        )
    return rows
