"""What `place`, `match` and `audit` share: a model from flags, terms in, and answers out."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from itertools import combinations

from ..io import archive
from ..io.files import as_path, check_destination
from ..io.terms import Terms, read_labelled, read_terms
from ..lexicon.taxonomy import Taxonomy
from ..placement.inputs import concept_id
from ..placement.placer import Placer
from ..review import export
from ..review.review import Review
from ..support.checks import check_int
from ..support.messages import printable
from . import encoder_flags, shared, taxonomy_flags
from .messages import in_flags

_FITTING = ("examples", "seed", "encoder_prefix")
_READING = ("format", "encoding", "member", "sheet", "columns")


def declare(parser: ArgumentParser, *, k: int, terms: str = "", definitions: bool = False) -> None:
    """`terms` says what the second argument holds, if there is one."""
    parser.add_argument("taxonomy", metavar="TAXONOMY", help="a taxonomy, or a model from --save")
    if terms:
        where = f"{terms}: a text file of one to a line, or a table"
        parser.add_argument("terms", nargs="?", metavar="TERMS", help=where)
    kinds = "write the answers: .csv, .tsv, or .html for review; may be repeated"
    parser.add_argument("-o", "--output", action="append", default=[], metavar="FILE", help=kinds)
    parser.add_argument("-k", type=int, default=k, help=f"answers to each (default: {k})")
    subtree = "keep to the subtree of this id, label or path; may be repeated"
    parser.add_argument("--within", action="append", metavar="CONCEPT", help=subtree)
    parser.add_argument("--save", metavar="FILE", help="keep the fitted model, as .npz")
    parser.add_argument("--examples", metavar="FILE", help="a table of texts and their concepts")
    parser.add_argument("--seed", type=int, help="picks what fitting holds out (default: 0)")
    parser.add_argument("--threads", type=int, help="by default, all usable CPUs")
    shared.declare_progress(parser)
    group = parser.add_argument_group("reading TERMS" if terms else "reading --examples")
    group.add_argument("--terms-encoding", metavar="NAME", help="also of --examples (UTF-8)")
    if terms:
        group.add_argument("--terms-sheet", metavar="NAME", help="of a workbook")
        group.add_argument("--term-column", metavar="NAME", help="or its number from 0")
    if definitions:
        group.add_argument("--definition-column", metavar="NAME", help="the same")
    encoder_flags.declare(parser)
    taxonomy_flags.declare(parser)


def check_outputs(args: Namespace) -> None:
    """Before any work, which may take minutes."""
    check_int("-k", args.k, 1)
    named = [("-o", path) for path in args.output]
    named += [(f"--{n}", path) for n in ("save", "update") if (path := getattr(args, n, None))]
    for flag, path in named:
        shared.refuse_input(args, path, flag)
        (export.check_path if flag == "-o" else check_destination)(path)
    for (_, first), (flag, second) in combinations(named, 2):
        if as_path(first).resolve() == as_path(second).resolve():
            raise ValueError(f"{printable(second)} would be written twice: give another {flag}")
    if args.save:
        archive.check_name(args.save)


def terms(args: Namespace) -> Terms | None:
    if args.terms is None:
        if args.output or getattr(args, "update", None) or not args.save:
            raise ValueError("give TERMS, or only --save FILE to fit a model")
        return None
    with in_flags(encoding="terms-encoding", sheet="terms-sheet"):
        return read_terms(
            args.terms,
            encoding=args.terms_encoding,
            sheet=args.terms_sheet,
            term_column=args.term_column,
            definition_column=getattr(args, "definition_column", None),
            defined=hasattr(args, "definition_column"),
        )


def fitted(args: Namespace, check: Callable[[Taxonomy], object] = len) -> Placer:
    """`check` sees the taxonomy before it is encoded."""
    effort = {"threads": args.threads, "progress": args.progress}
    saved = archive.is_ours(args.taxonomy)
    if saved:
        if given := [name for name in _FITTING + _READING if getattr(args, name) is not None]:
            flag = given[0].replace("_", "-")
            meant = f" (for TERMS, --terms-{flag})" * hasattr(args, f"terms_{flag}")
            raise ValueError(
                f"--{flag} is for fitting, and {printable(args.taxonomy)} is fitted already: "
                f"leave it out{meant}, or give the taxonomy's file"
            )
        placer = Placer.load(args.taxonomy, encoder=args.encoder, **effort)
    else:
        placer = Placer(**encoder_flags.options(args), seed=args.seed or 0, **effort)
    tree = placer.taxonomy if saved else taxonomy_flags.read(args, args.taxonomy)
    for name in args.within or ():
        concept_id(name, tree)
    check(tree)
    if not saved:
        with in_flags(encoding="terms-encoding"):
            examples = args.examples and read_labelled(args.examples, encoding=args.terms_encoding)
        placer.fit(tree, examples=examples or None)
    if args.save:
        placer.save(args.save)
    return placer


def output(
    args: Namespace, placer: Placer, review: Review | None, read: Terms | None = None
) -> shared.Output:
    """The answers go to the files, or else to the terminal."""
    for path in args.output:
        assert review is not None
        export.save(review, path)
    saved = [*args.output, *filter(None, [args.save])]
    lines = [str(review), ""] if review and review.entries and not args.output else []
    lines += [str(placer.report), ""]
    lines += [f"Read {printable(args.terms)}: {printable(read.layout)}."] if read else []
    lines += [review.summary] if review else []
    lines += [f"saved {printable(path)}" for path in saved]
    answers = review.to_json() if review and args.json else []
    data = {"answers": answers, "report": asdict(placer.report), "saved": saved}
    return shared.Output("\n".join(lines), data)
