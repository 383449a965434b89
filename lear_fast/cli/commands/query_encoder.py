"""Ask a model from fit-encoder what texts are kinds of."""

from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

from ...hierarchy.estimator import HierarchyEncoder, embed, model_of
from ...hierarchy.model import Items, Model
from ...io.terms import read_terms
from ...support.checks import check_int
from ...support.messages import printable, quoted, warn
from .. import shared


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", help="an .npz from fit-encoder")
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="a text, or a concept's id")
    parser.add_argument("--terms", metavar="FILE", help="more texts: one on each line, or a table")
    parser.add_argument("--term-column", metavar="NAME", help="the table's column of texts")
    parser.add_argument("--encoding", metavar="NAME", help="of that file; by default UTF-8")
    parser.add_argument("-k", type=int, default=5, help="concepts for each text (default: 5)")
    under = "print only each text's probability of being a kind of this id, name or text"
    parser.add_argument("--is-a", metavar="CONCEPT", help=under)
    parser.add_argument("--hyponyms", action="store_true", help="list concepts below, not above")
    parser.add_argument("--encoder", metavar="MODEL", help="the model's encoder, if it has moved")
    parser.add_argument("--threads", type=int, help="by default, all usable CPUs")
    shared.declare_progress(parser)


def run(args: Namespace) -> shared.Output:
    k, texts = check_int("-k", args.k, 1), _texts(args)
    if args.is_a is not None and args.hyponyms:
        raise ValueError("--is-a and --hyponyms are different questions: give one of them")
    options = {"threads": args.threads, "progress": args.progress}
    estimator = HierarchyEncoder.load(args.model, args.encoder, **options)
    model, items = model_of(estimator), embed(estimator, texts)
    if args.is_a is not None:
        general = embed(estimator, [args.is_a])
        if general.rows[0] < 0:
            warn(f"no concept has the id or name {quoted(args.is_a)}, so it is taken as a new text")
        pairs = list(zip(texts, model.probability(items, general).tolist(), strict=True))
        lines = [f"{value:.3f}  {printable(text)}" for text, value in pairs]
        return shared.Output("\n".join(lines), [{"text": t, "probability": p} for t, p in pairs])

    kind = "hyponyms" if args.hyponyms else "hypernyms"
    answers = _search(model, items, kind, k, args.threads)
    lines = []
    for text, found in zip(texts, answers, strict=True):
        lines.append(printable(text))
        for concept in found:
            id = "" if concept["id"] == concept["label"] else f" ({concept['id']})"
            lines.append(f"  {concept['probability']:.3f}  {printable(concept['label'] + id)}")
    data = [{"text": text, kind: found} for text, found in zip(texts, answers, strict=True)]
    return shared.Output("\n".join(lines), data)


def _texts(args: Namespace) -> list[str]:
    texts = list(args.texts)
    if args.terms:
        options = {"encoding": args.encoding, "term_column": args.term_column}
        texts += read_terms(args.terms, **options, defined=False).texts
    if not texts:
        raise ValueError("give some texts, or a file of them as --terms")
    return texts


def _search(
    model: Model, items: Items, kind: str, k: int, threads: int | None
) -> list[list[dict[str, Any]]]:
    """Return each item's k most probable concepts, other than itself."""
    catalogue = model.catalogue
    answers: list[list[dict[str, Any]]] = [[] for _ in items.rows]
    readable = np.flatnonzero(items.vectors.any(axis=1))
    rankings = getattr(model.vectors, kind)(items.vectors[readable], k + 1, threads=threads)
    for at, ranking in zip(readable.tolist(), rankings, strict=True):
        rows = np.array([catalogue.rows_by_id[id] for id, _ in ranking])
        rows = rows[rows != items.rows[at]][:k]
        sides = [items.take(np.array([at])), model.concepts(rows)]
        values = model.probability(*(reversed(sides) if kind == "hyponyms" else sides))
        answers[at] = [
            {"id": catalogue.ids[row], "label": catalogue.names[row], "probability": value}
            for row, value in sorted(zip(rows, values.tolist(), strict=True), key=lambda x: -x[1])
        ]
    return answers
