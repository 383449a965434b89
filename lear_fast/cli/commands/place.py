"""Suggest parents in a taxonomy for new terms."""

import warnings
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from ...io import archive
from ...io.files import FileError, plain_suffix
from ...io.taxonomy import WRITABLE
from ...lexicon.taxonomy import Taxonomy
from ...review.decisions import as_decisions, resolve
from ...review.overwriting import check_replaceable
from ...review.review import Review
from ...support.messages import preview, printable
from .. import placing, shared, taxonomy_flags
from ..messages import in_flags


def declare(parser: ArgumentParser) -> None:
    placing.declare(parser, "place", terms="the new terms, optionally with definitions")
    together = "consider the terms together, so that one may go under another"
    parser.add_argument("--jointly", action="store_true", help=together)
    group = parser.add_argument_group("adding the terms")
    sure = "add the terms whose first parent has at least this probability"
    group.add_argument("--accept", type=float, metavar="P", help=sure)
    chosen = "apply the decisions from the review page, which override --accept"
    group.add_argument("--decisions", metavar="FILE", help=chosen)
    group.add_argument("--decisions-encoding", metavar="NAME", help="default: UTF-8")
    own = "write a copy of TAXONOMY's own file, with the terms added in its layout"
    group.add_argument("--write-back", metavar="NEW", help=own)
    plain = "write the taxonomy with the terms added, as a plain table, JSON or SKOS"
    group.add_argument("--update", metavar="NEW", help=plain)


def run(args: Namespace) -> shared.Output:
    _check_flags(args)
    terms = placing.read_terms(args)
    if terms is None:
        return placing.output(args, placing.fitted_placer(args), None)
    with in_flags(encoding="decisions-encoding"):
        decisions = as_decisions(args.decisions, args.decisions_encoding)

    def check(tree: Taxonomy) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # they are given when the decisions are applied
            resolve(decisions, terms.entries, tree)
        if args.update and archive.is_ours(args.taxonomy):
            check_replaceable(args.update, tree, terms.entries)

    placer = placing.fitted_placer(args, check)
    review = Review.place(placer, terms, k=args.k, within=args.within, jointly=args.jointly)
    # The additions come first, so that a decision that cannot be applied leaves no file behind.
    grown = {}
    if args.write_back:
        grown[args.write_back] = review.write_back(
            args.taxonomy,
            args.write_back,
            accept=args.accept,
            decisions=decisions,
            **taxonomy_flags.options(args),
        )
    if args.update:
        grown[args.update] = review.update(accept=args.accept, decisions=decisions)
        grown[args.update].save(args.update)
    result = placing.output(args, placer, review, terms)
    for path, taxonomy in grown.items():
        result = _with_additions(result, path, placer.taxonomy, taxonomy)
    return result


def _check_flags(args: Namespace) -> None:
    if bool(args.update or args.write_back) != (args.accept is not None or bool(args.decisions)):
        raise ValueError(
            "--write-back NEW or --update NEW goes with --accept P or --decisions FILE: "
            "give one of each"
        )
    placing.check_outputs(args, "place")
    if args.update and plain_suffix(args.update)[1:] not in WRITABLE:
        raise FileError(args.update, f"end its name in one of .{', .'.join(WRITABLE)}")
    if args.write_back:
        from ...lexicon.write_back import check_write_back

        if archive.is_ours(args.taxonomy):
            raise ValueError(
                "--write-back copies the taxonomy's own file: give that as TAXONOMY, with "
                f"--reuse {printable(args.taxonomy)}"
            )
        check_write_back(args.taxonomy, args.write_back, **taxonomy_flags.options(args))


def _with_additions(
    result: shared.Output, path: str, old: Taxonomy, new: Taxonomy
) -> shared.Output:
    added = [concept for id, concept in new.items() if id not in old]
    synonyms = [
        {"id": id, "synonym": name}
        for id, concept in old.items()
        for name in new[id].synonyms[len(concept.synonyms) :]
    ]
    line = f"saved {printable(path)}, with {len(added):,} of the terms added"
    if added:
        line += f": {preview(concept.label for concept in added)}"
    if synonyms:
        line += f"; and {len(synonyms):,} as synonyms: {preview(s['synonym'] for s in synonyms)}"
    data = {
        "added": list(map(asdict, added)),
        "added_synonyms": synonyms,
        "saved": [*result.data["saved"], path],
    }
    return shared.Output(f"{result.text}\n{line}", result.data | data)
