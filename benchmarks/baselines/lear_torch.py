"""LEAR in PyTorch: one matmul to mine, autograd, and a sparse AdaGrad step."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from lear_fast.numerics.rows import Matrix

from .lear import ACCUMULATOR, ANTONYM, CLIP, HYPERNYM, OPTIONS, Batch, Epoch


def with_optimiser(weights: Matrix, threads: int, round_size: int) -> Epoch:
    """The usual way: a sparse embedding and torch.optim.Adagrad, which keeps a sum per element."""
    table = torch.from_numpy(weights).requires_grad_()
    optimisers = [
        torch.optim.Adagrad([table], OPTIONS.learning_rate, initial_accumulator_value=ACCUMULATOR)
        for _ in range(3)
    ]

    def step(kind: int, rows: Tensor, slots: Tensor) -> float:
        cost = _cost(kind, torch.nn.functional.embedding(rows, table, sparse=True), slots)
        table.grad = torch.autograd.grad(cost, table)[0].coalesce()
        table.grad.values().clamp_(-CLIP, CLIP)
        optimisers[kind].step()
        return cost.item()

    return partial(_epoch, step, threads)


def with_own_step(weights: Matrix, threads: int, round_size: int) -> Epoch:
    """The fastest way we found: no sparse tensors, and one sum per word, as in lear_fast."""
    table = torch.from_numpy(weights)
    sums = torch.full((3, len(table)), ACCUMULATOR)

    def step(kind: int, rows: Tensor, slots: Tensor) -> float:
        vectors = table.index_select(0, rows).requires_grad_()
        cost = _cost(kind, vectors, slots)
        gradients = torch.autograd.grad(cost, vectors)[0].clamp_(-CLIP, CLIP)
        summed = sums[kind].index_add_(0, rows, gradients.square().mean(1)).index_select(0, rows)
        table.index_add_(0, rows, gradients.mul_(-OPTIONS.learning_rate * summed.rsqrt_()[:, None]))
        return cost.item()

    return partial(_epoch, step, threads)


def _epoch(
    step: Callable[[int, Tensor, Tensor], float], threads: int, batches: list[Batch]
) -> float:
    """A step gets a batch's rows, each once, and where its left and right words are among them."""
    torch.set_num_threads(threads)
    torch.manual_seed(int(batches[0][1].sum()))  # repeatable, and new in each epoch
    with torch.sparse.check_sparse_tensor_invariants(False):
        return sum(
            step(kind, *torch.unique(torch.from_numpy(pairs).T, return_inverse=True))
            for kind, pairs in batches
        )


def _cost(kind: int, vectors: Tensor, slots: Tensor) -> Tensor:
    sign, margin = (-1, OPTIONS.repel_margin) if kind == ANTONYM else (1, OPTIONS.attract_margin)
    lengths = torch.linalg.vector_norm(vectors, dim=1)
    units = vectors * lengths.reciprocal()[:, None]
    own = slots.flatten()
    negatives = _negatives(units.detach(), own, slots.flip(0).flatten(), sign)
    words = units.index_select(0, own)
    together = torch.linalg.vecdot(*words.chunk(2))
    apart = torch.linalg.vecdot(words, units.index_select(0, negatives)).view(2, -1)
    cost = (margin + sign * (apart - together)).relu().sum()
    if kind == HYPERNYM:
        specific, general = lengths.index_select(0, own).chunk(2)
        cost = cost + ((specific - general) / (specific + general)).sum()
    return cost


def _negatives(units: Tensor, own: Tensor, partners: Tensor, sign: int) -> Tensor:
    negatives = own[torch.randint(len(own), own.shape)]
    unusable = (negatives == own) | (negatives == partners)  # rare, so mined and not drawn again
    mined = ((torch.rand(len(own)) >= OPTIONS.random_negatives) | unusable).nonzero()[:, 0]
    scores = units.index_select(0, own[mined]).mul_(sign) @ units.T
    scores.scatter_(1, torch.stack([own[mined], partners[mined]], 1), -2.0)
    return negatives.index_copy_(0, mined, scores.max(1).indices)
