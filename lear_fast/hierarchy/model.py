"""A fitted hierarchy encoder: how it is made, asked and stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..encoders.encoder import Encoder
from ..numerics.rows import Array, Doubles, Matrix, directions_and_lengths
from ..numerics.scores import above, cosines
from ..space.vectors import Vectors
from ..support.messages import preview, warn
from ..support.progress import ProgressArg
from ..support.states import State, check_version
from ..support.threads import batch_slices, serial_blas
from . import calibration
from .catalogue import Catalogue
from .field import Field, far_texts
from .graph import Graph, read, row_sizes
from .network import Network
from .report import Report
from .training import Job, Settings, train
from .validation import learnable, validate

MIN_EDGES = 20

_PROBES = 8  # texts whose embeddings are kept, to recognise the encoder


class Items(NamedTuple):
    """Texts or concepts in the model's space."""

    vectors: Matrix
    rows: Array  # -1 for a new text
    in_field: Doubles  # the probability of belonging to the taxonomy's field

    def take(self, places: Array) -> "Items":
        return Items(self.vectors[places], self.rows[places], self.in_field[places])


@dataclass(frozen=True, eq=False)
class Model:
    catalogue: Catalogue
    vectors: Vectors
    network: Network
    curves: Doubles  # for a known concept as the general side, and for a new text
    field: Field
    report: Report
    probe_texts: list[str]
    probe_embeddings: Matrix

    @classmethod
    def fit(
        cls,
        tree: Any,
        encoder: Encoder,
        seed: int,
        threads: int,
        progress: ProgressArg,
        settings: Settings = Settings(),  # noqa: B008  (it is frozen)
    ) -> "Model":
        texts, graph, catalogue = read(tree)
        _check_size(graph, "")
        count = len(texts)
        texts = texts + background_texts()
        embeddings = encoder(texts, threads, progress)
        readable = np.asarray(embeddings.any(axis=1))
        graph = graph.with_texts(readable)
        _check_size(graph, " and a name that the encoder can read")
        if blank := np.flatnonzero(row_sizes(graph.names)[catalogue.concepts] == 0).tolist():
            warn(
                f"{len(blank):,} concepts have no known word, so only their place in the hierarchy "
                f"gives them a vector: {preview(catalogue.names[row] for row in blank)}"
            )
        probes = graph.names.indices[:: graph.names.nnz // _PROBES + 1]
        if _all_parallel(embeddings, graph.names.indices):
            raise ValueError("the encoder gives all concepts the same direction: choose another")

        random = np.random.RandomState([seed >> 32, seed & 0xFFFFFFFF])
        background = count + np.flatnonzero(readable[count:])
        with serial_blas():
            outsiders = far_texts(embeddings, background, graph, random)
            job = Job(embeddings, background, outsiders, settings, threads, progress)
            curves, field, report = validate(graph, job, random)
            network, rows = train(graph, job, random, "training")
        vectors = Vectors(catalogue.ids, rows[catalogue.concepts])
        probe_texts = [texts[row] for row in probes]
        return cls(
            catalogue, vectors, network, curves, field, report, probe_texts, embeddings[probes]
        )

    def find(self, texts: list[str], *, ids: bool) -> Array:
        """Return the row that each text names, or -1. With `ids`, an id comes before a name."""
        by_id = self.catalogue.rows_by_id if ids else {}
        found = {
            text: [by_id[text]] if text in by_id else self.catalogue.find_name(text)
            for text in dict.fromkeys(texts)
        }
        if shared := [text for text, rows in found.items() if len(rows) > 1]:
            warn(
                f"several concepts share a name, and the first is taken ({preview(shared)}): "
                "give an id to `probability` or `vectors_` to choose another"
            )
        return np.array([found[text][0] if found[text] else -1 for text in texts], np.intp)

    def concepts(self, rows: Array) -> Items:
        return Items(self.vectors.matrix[rows], rows, np.ones(len(rows)))

    def embed(
        self,
        texts: list[str],
        rows: Array,
        encoder: Encoder,
        threads: int,
        progress: ProgressArg,
        *,
        check_field: bool,
    ) -> Items:
        """Take the vectors of known `rows`, and encode each other text once.

        `check_field` is needed only for probabilities. Without it, `in_field` is all ones.
        """
        items = self.concepts(rows)
        new = np.flatnonzero(rows < 0).tolist()
        if new:
            numbers: dict[str, int] = {}
            places = [numbers.setdefault(texts[i], len(numbers)) for i in new]
            embeddings = encoder(list(numbers), threads, progress)
            if embeddings.shape[1] != (width := len(self.network.mean)):
                raise encoder.mismatch(f"{embeddings.shape[1]:,} columns and not {width:,}")
            readable = np.asarray(embeddings.any(axis=1))
            if blank := [text for text, place in numbers.items() if not readable[place]]:
                warn(
                    f"{len(blank):,} texts have no known word, so their vectors and probabilities "
                    f"are zero: {preview(blank)}"
                )
            items.vectors[new] = self.network(embeddings, threads)[places]
            if check_field:
                items.in_field[new] = self.field.probability(embeddings)[places]
        return items

    def probability(self, specific: Items, general: Items) -> Doubles:
        """Compare pair by pair. A side with a single item is compared with each of the other."""
        (left, left_lengths), (right, right_lengths) = (
            directions_and_lengths(side.vectors) for side in (specific, general)
        )
        scores = above(cosines(left, right), left_lengths, right_lengths, "d2")
        below, over = np.broadcast_arrays(specific.rows, general.rows)
        # A concept without edges was not trained as a general side, and is like a new text.
        is_known = (over >= 0) & self.catalogue.in_hierarchy[over]
        values = np.where(is_known, *(calibration.probabilities(c, scores) for c in self.curves))
        values *= np.minimum(specific.in_field, general.in_field)
        values[(left_lengths == 0) | (right_lengths == 0)] = 0
        known = np.flatnonzero((below >= 0) & (over >= 0))
        values[known[self.catalogue.states(below[known], over[known])]] = 1
        return values

    def to_state(self) -> State:
        return {
            "version": 1,
            "catalogue": self.catalogue.to_state(),
            "rows": self.vectors.matrix,
            "network": self.network.to_state(),
            "curves": self.curves,
            "field": self.field.to_state(),
            "report": self.report.to_state(),
            "probe_texts": self.probe_texts,
            "probe_embeddings": self.probe_embeddings,
        }

    @classmethod
    def from_state(cls, state: State) -> "Model":
        check_version(state, "hierarchy model", 1)
        catalogue = Catalogue.from_state(state["catalogue"])
        network = Network.from_state(state["network"])
        vectors = Vectors(catalogue.ids, state["rows"])
        curves = np.asarray(state["curves"], np.float64)
        texts, probes = (
            list(state["probe_texts"]),
            np.asarray(state["probe_embeddings"], np.float32),
        )
        width, dim = network.projection.shape
        shapes = [(len(catalogue.ids), dim), (2, len(calibration.KNOTS)), (len(texts), width)]
        if [array.shape for array in (vectors.matrix, curves, probes)] != shapes:
            raise ValueError("the arrays differ in shape")
        if not (np.isfinite(curves).all() and np.isfinite(probes).all() and probes.any()):
            raise ValueError("the calibration or the encoder's probes are not finite")
        field, report = Field.from_state(state["field"]), Report.from_state(state["report"])
        if field.exemplars.shape[1:] != (width,):
            raise ValueError("the field's exemplars differ in shape")
        return cls(catalogue, vectors, network, curves, field, report, texts, probes)


def background_texts() -> list[str]:
    """Return everyday texts from many fields, among which a taxonomy's outsiders are found."""
    return Path(__file__).with_name("background.txt").read_text("utf-8").splitlines()


def _check_size(graph: Graph, condition: str) -> None:
    if (count := len(learnable(graph))) < MIN_EDGES:
        raise ValueError(
            f"there are too few is-a edges to learn from: {count} concepts have a parent"
            f"{condition}, and at least {MIN_EDGES} must. Give a larger hierarchy, or use Placer, "
            "which works with any size"
        )


def _all_parallel(embeddings: Matrix, rows: Array) -> bool:
    first = directions_and_lengths(embeddings[rows[:1]])[0]
    blocks = (embeddings[rows[span]] for span in batch_slices(len(rows), 256))
    return all(np.allclose(directions_and_lengths(b)[0], first, atol=1e-6) for b in blocks)
