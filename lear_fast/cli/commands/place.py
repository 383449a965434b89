"""Suggest parents in a taxonomy for new terms."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from ...io.files import FileError, plain_suffix
from ...io.taxonomy.export import WRITABLE
from ...io.terms import read_labelled
from ...lexicon.taxonomy import Taxonomy
from ...review import updates
from ...review.review import of_places
from ...support.messages import preview, printable
from .. import placing, shared
from ..messages import in_flags


def declare(parser: ArgumentParser) -> None:
    placing.declare(parser, k=5, terms="the new terms, perhaps with definitions", definitions=True)
    group = parser.add_argument_group("adding the terms")
    group.add_argument("--update", metavar="NEW", help="write the taxonomy with terms added")
    sure = "add those whose first parent has at least this probability"
    group.add_argument("--accept", type=float, metavar="P", help=sure)
    chosen = "add those chosen on the review page, whatever --accept says of them"
    group.add_argument("--decisions", metavar="FILE", help=chosen)
    group.add_argument("--decisions-encoding", metavar="NAME", help="by default UTF-8")


def run(args: Namespace) -> shared.Output:
    if bool(args.update) != (args.accept is not None or args.decisions is not None):
        raise ValueError("--update NEW goes with --accept P or --decisions FILE: give both")
    placing.check_outputs(args)
    if args.update and plain_suffix(args.update)[1:] not in WRITABLE:
        raise FileError(args.update, f"end its name in one of .{', .'.join(WRITABLE)}")
    terms = placing.terms(args)
    decisions = []
    if args.decisions:
        with in_flags(encoding="decisions-encoding"):
            encoding = args.decisions_encoding
            decisions = read_labelled(args.decisions, encoding=encoding, unlabelled=True)
    placer = placing.fitted(args, lambda tree: updates.check(tree, args.accept, decisions))
    if terms is None:
        return placing.output(args, placer, None)
    review = of_places(placer, terms.texts, terms.definitions, args.k, args.within)
    text, data, _ = placing.output(args, placer, review, terms)
    if args.update:
        added = updates.additions(placer.taxonomy, review.entries, args.accept, decisions)
        Taxonomy([*placer.taxonomy.values(), *added]).save(args.update)
        text += f"\nsaved {printable(args.update)}, with {len(added):,} of the terms added"
        text += f": {preview(concept.label for concept in added)}" * bool(added)
        data |= {"added": list(map(asdict, added)), "saved": [*data["saved"], args.update]}
    return shared.Output(text, data)
