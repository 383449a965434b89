"""HierarchyEncoder's trainer in PyTorch: the same batches, network, loss and AdaGrad.

It has the interface of the native trainer. Pairs are mined without autograd, so only those with a
gradient are differentiated, and a step reads and updates only the concepts' rows that it uses.
It takes taxonomies only, which have no synonym or antonym pairs.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from lear_fast.hierarchy.graph import Sparse
from lear_fast.hierarchy.training import Parameters, Problem, Settings
from lear_fast.numerics.rows import Array

_INITIAL_SUM = 1e-2
_UNRELATED, _SIBLING, _ANCESTOR, _OWN, _IGNORED = range(5)


class Batch(NamedTuple):
    texts: Array  # rows of the problem's texts: general ones, the sampled concepts', outsiders
    general: int
    rows: Array  # the concepts whose own rows are queries too
    candidates: Array
    relations: Array  # of each query to each candidate and each general text


class Trainer:
    def __init__(
        self,
        problem: Problem,
        parameters: Parameters,
        settings: Settings,
        seed: int,
        threads: int,
        kernels: str = "",
    ) -> None:
        torch.set_num_threads(threads)
        torch.manual_seed(seed)
        self.problem, self.settings, self.random = problem, settings, np.random.default_rng(seed)
        self.tensors = [torch.from_numpy(array) for array in parameters]
        self.sums = [torch.full((len(array),), _INITIAL_SUM) for array in parameters]
        self.weights = torch.from_numpy(problem.weights)
        self.columns = np.zeros(len(problem.weights), np.int64)
        self.targets = torch.tensor([0, 0, 1, settings.own_target])
        self.margins = torch.tensor([0, -settings.sibling_margin, settings.ancestor_margin, 0])

    def run(self, concepts: Array, rates: Array) -> float:
        steps = zip(concepts, rates.tolist(), strict=True)
        return sum(self._step(sampled, rate) for sampled, rate in steps) / concepts.size

    def _step(self, sampled: Array, rate: float) -> float:
        s = self.settings
        batches = [self._sample(block) for block in sampled.reshape(s.blocks, -1)]
        used = [part for batch in batches for part in (batch.rows, batch.candidates)]
        rows, slots = torch.from_numpy(np.concatenate(used)).long().unique(return_inverse=True)
        network = [tensor.detach().requires_grad_() for tensor in self.tensors[:3]]
        units, logs = (tensor.index_select(0, rows).requires_grad_() for tensor in self.tensors[3:])

        # One product serves the texts of all blocks.
        outputs = self._forward(np.concatenate([batch.texts for batch in batches]), *network)
        lengths = torch.linalg.vector_norm(outputs, dim=1)
        text_sizes, sizes = [len(batch.texts) for batch in batches], list(map(len, used))
        texts = outputs / lengths[:, None], lengths.log()
        concepts = units.index_select(0, slots), logs.index_select(0, slots)
        text_parts = zip(*(part.split(text_sizes) for part in texts), strict=True)
        concept_parts = zip(*(part.split(sizes) for part in concepts), strict=True)
        losses = [
            self._loss(batch, next(text_parts), next(concept_parts), next(concept_parts))
            for batch in batches
        ]
        loss = torch.stack(losses).sum()
        loss.backward()  # type: ignore[no-untyped-call]
        self._update(network, rows, units, logs, rate)
        return loss.item()

    def _sample(self, sampled: Array) -> Batch:
        s, problem, random = self.settings, self.problem, self.random
        above = random.permutation(np.unique(_entries(problem.ancestors, sampled)[1]))
        general = above[: s.general_texts]
        named = np.concatenate([general, sampled])
        outsiders = random.choice(problem.outsiders, s.outsider_texts)
        rows = np.concatenate([sampled[: s.own_rows], above[: s.ancestor_rows]])
        queries = np.concatenate([named, rows])
        places = np.arange(len(queries))
        places[len(named) :] += len(outsiders)

        siblings, ancestors = (_entries(m, queries) for m in (problem.siblings, problem.ancestors))
        negatives = random.choice(problem.inner, s.negatives)
        candidates = np.unique(np.concatenate([queries, siblings[1], ancestors[1], negatives]))
        self.columns[candidates] = np.arange(len(candidates))
        relations = np.zeros((len(queries) + len(outsiders), len(candidates)), np.uint8)
        relations[places[siblings[0]], self.columns[siblings[1]]] = _SIBLING
        relations[places[ancestors[0]], self.columns[ancestors[1]]] = _ANCESTOR
        relations[places, self.columns[queries]] = _OWN
        relations = np.hstack([relations, relations[:, self.columns[general]]])
        relations[places[len(named) :], self.columns[rows]] = _IGNORED
        np.fill_diagonal(relations[:, len(candidates) :], _IGNORED)

        starts = problem.names.indptr[named]
        other = random.integers(problem.names.indptr[named + 1] - starts)
        texts = problem.names.indices[starts + other * random.integers(2, size=len(named))]
        return Batch(np.append(texts, outsiders), len(general), rows, candidates, relations)

    def _forward(self, texts: Array, keys: Tensor, biases: Tensor, values: Tensor) -> Tensor:
        s, problem, random = self.settings, self.problem, self.random
        inputs = torch.from_numpy(problem.texts[texts])
        others = torch.from_numpy(problem.texts[random.choice(problem.names.indices, len(texts))])
        noise = (torch.rand_like(inputs) - 0.5) * (s.noise * (12 / inputs.shape[1]) ** 0.5)
        strengths = 4 * torch.rand(len(texts), 1) - 2
        inputs = normalize(inputs.addcmul_(noise.add_(others, alpha=s.mixing), strengths))
        # Random bytes make the mask several times as fast as torch's dropout does.
        draws = np.frombuffer(random.bytes(len(texts) * len(keys)), np.uint8)
        kept = torch.from_numpy((draws >= 256 * s.dropout).astype(np.float32))
        hidden = torch.addmm(biases, inputs, keys.T).relu_() * kept.view(len(texts), -1)
        return torch.addmm(inputs, hidden, values, alpha=1 / (1 - s.dropout))

    def _loss(self, batch: Batch, texts: Any, rows: Any, candidates: Any) -> Tensor:
        """The last three arguments each hold unit directions and log lengths."""
        s = self.settings
        units, logs = map(torch.cat, zip(texts, rows, strict=True))
        column_units, column_logs = (
            torch.cat([concept, text[: batch.general]])
            for concept, text in zip(candidates, texts, strict=True)
        )
        weights = torch.cat([self.weights[batch.candidates], torch.ones(batch.general)])
        cosines = units @ column_units.T
        with torch.no_grad():
            scores = (column_logs / 2 - logs[:, None] / 2).tanh_().add_(cosines)
            hard = (scores > s.threshold - (s.cutoff + weights.log()) / s.scale).numpy()
        chosen = np.flatnonzero((hard | (batch.relations > 0)) & (batch.relations != _IGNORED))
        query, column = map(torch.from_numpy, np.divmod(chosen, len(weights)))
        relation = torch.from_numpy(batch.relations.ravel()[chosen]).long()

        gaps = ((column_logs.index_select(0, column) - logs.index_select(0, query)) / 2).tanh()
        scores = cosines.view(-1).index_select(0, torch.from_numpy(chosen)) + gaps
        return binary_cross_entropy_with_logits(
            s.scale * (scores - s.threshold - self.margins[relation] * (query >= len(batch.texts))),
            self.targets[relation],
            torch.where(relation == _UNRELATED, weights[column], 1),
            reduction="sum",
        )

    @torch.no_grad()
    def _update(self, network: list[Any], rows: Tensor, units: Any, logs: Any, rate: float) -> None:
        s = self.settings
        rates = s.key_rate, s.bias_rate, s.value_rate
        for tensor, sums, own_rate in zip(network, self.sums[:3], rates, strict=True):
            gradient = tensor.grad.view(len(tensor), -1)
            sums += torch.linalg.vector_norm(gradient, dim=1).square_()
            step = -rate * own_rate * sums.rsqrt()
            tensor.view_as(gradient).addcmul_(gradient, step[:, None])
        turn = units.grad.addcmul_(units, torch.linalg.vecdot(units.grad, units)[:, None], value=-1)
        squares = torch.linalg.vector_norm(turn, dim=1).square_()
        sums = self.sums[3].index_add_(0, rows, squares)[rows]
        units.addcmul_(turn, sums.rsqrt_()[:, None], value=-rate * s.direction_rate)
        self.tensors[3].index_copy_(0, rows, normalize(units))
        sums = self.sums[4].index_add_(0, rows, logs.grad.square())[rows]
        self.tensors[4].index_add_(0, rows, logs.grad * sums.rsqrt_(), alpha=-rate * s.length_rate)


def _entries(matrix: Sparse, rows: Array) -> tuple[Array, Array]:
    """Return the place in `rows`, and the column, of each entry of those rows."""
    starts = matrix.indptr[rows]
    sizes = matrix.indptr[rows + 1] - starts
    places = np.repeat(np.arange(len(rows)), sizes)
    offsets = np.arange(len(places)) + (starts - np.cumsum(sizes) + sizes)[places]
    return places, matrix.indices[offsets]
