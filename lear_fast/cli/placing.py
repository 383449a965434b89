"""The flags and steps that `place`, `match`, `audit` and `align` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import asdict
from itertools import combinations
from typing import Any

from ..io import archive, sssom
from ..io.files import PathLike, check_destination, same_file
from ..io.labels import read_examples
from ..lexicon.taxonomy import Taxonomy
from ..placement.inputs import concept_id
from ..placement.placer import Placer
from ..review.entries import Task
from ..review.export import output_format
from ..review.inputs import Inputs, as_inputs
from ..review.review import Review
from ..review.updates import check_accept
from ..support.checks import check_int
from ..support.messages import printable, quoted
from . import encoder_flags, shared, taxonomy_flags
from .messages import in_flags

_READING = ("format", "encoding", "member", "sheet", "columns")
_COLUMNS = {
    "term": "of the terms, by name or by number from 0 (default: by the header)",
    "id": "of their ids, or '' for none",
    "definition": "of their definitions, or '' for none",
    "synonym": "of their synonyms, or '' for none",
}


def declare(parser: ArgumentParser, task: Task, *, terms: str = "") -> None:
    """Add the shared arguments. `terms` describes the second argument, if there is one."""
    name = "TARGET" if task == "align" else "TAXONOMY"
    parser.add_argument("taxonomy", metavar=name, help="a taxonomy, or a model from --save")
    if terms:
        where = f"{terms}: a text file with one per line, or a table"
        parser.add_argument("terms", nargs="?", metavar="TERMS", help=where)
    has_sssom = task in ("match", "align")
    suffixes = ".csv, .tsv, .xlsx, .sssom.tsv" if has_sssom else ".csv, .tsv, .xlsx"
    kinds = f"write the answers as {suffixes}, or .html for review; may be repeated"
    parser.add_argument("-o", "--output", action="append", default=[], metavar="FILE", help=kinds)
    k = 3 if task == "audit" else 5
    parser.add_argument("-k", type=int, default=k, help=f"suggestions for each (default: {k})")
    if task == "align":
        examples = "known pairs: decisions from the review page, SSSOM, or a table"
    else:
        examples = "texts with their concepts: a table, decisions on matches, or SSSOM"
        subtree = "use only the subtree of this id, label or path; may be repeated"
        parser.add_argument("--within", action="append", metavar="CONCEPT", help=subtree)
    parser.add_argument("--examples", metavar="FILE", help=examples)
    parser.add_argument("--save", metavar="FILE", help="save the fitted model, as .npz")
    reuse = "fit with the encoder and seed of this saved model, and encode only texts it lacks"
    parser.add_argument("--reuse", dest="model", metavar="MODEL", help=reuse)
    parser.add_argument("--seed", type=int, help="selects what fitting holds out (default: 0)")
    parser.add_argument("--threads", type=int, help="default: all usable CPUs")
    shared.declare_progress(parser)
    _declare_reading(parser, task, bool(terms))
    if has_sssom:
        group = parser.add_argument_group("writing .sssom.tsv")
        least = "leave out suggestions with a lower probability"
        group.add_argument("--accept", type=float, metavar="P", help=least)
        prefix = "declare a prefix; plain ids get 'source' and 'target'; may be repeated"
        group.add_argument("--prefix", action="append", metavar="NAME=IRI", help=prefix)
    encoder_flags.declare(parser)
    taxonomy_flags.declare(parser)


def _declare_reading(parser: ArgumentParser, task: Task, has_terms: bool) -> None:
    group = parser.add_argument_group("reading TERMS" if has_terms else "reading --examples")
    flag = "--examples-encoding" if task == "align" else "--terms-encoding"
    about = "also that of --examples (default: UTF-8)" if has_terms else "default: UTF-8"
    group.add_argument(flag, metavar="NAME", help=about)
    if has_terms:
        group.add_argument("--terms-sheet", metavar="NAME", help="the sheet of a workbook")
        for role in _COLUMNS if task == "place" else ("term", "id"):
            about = f"the column {_COLUMNS[role]}"
            group.add_argument(f"--{role}-column", metavar="NAME", help=about)


def check_outputs(args: Namespace, task: Task) -> None:
    """Raise now for an output that could not be written after minutes of work."""
    check_int("-k", args.k, 1)
    check_accept(getattr(args, "accept", None))
    _refuse_inputs(args)
    for flag, path in _outputs(args):
        if flag == "-o":
            output_format(path, task)
        else:
            check_destination(path)
    for (_, first), (flag, second) in combinations(_outputs(args), 2):
        if same_file(first, second):
            raise ValueError(f"{printable(second)} would be written twice: give another {flag}")
    if args.save:
        archive.check_name(args.save)
    if _sssom_options(args) and not any(map(sssom.has_name, args.output)):
        raise ValueError("--accept and --prefix apply only to SSSOM: add -o NAME.sssom.tsv")


def _outputs(args: Namespace) -> list[tuple[str, str]]:
    named = [("-o", path) for path in args.output]
    for name in ("save", "update", "write_back"):
        if path := getattr(args, name, None):
            named.append((f"--{name.replace('_', '-')}", path))
    return named


def _refuse_inputs(args: Namespace, also: Iterable[PathLike] = ()) -> None:
    for flag, path in _outputs(args):
        shared.refuse_input(args, path, flag, also=also)


def _sssom_options(args: Namespace) -> dict[str, Any]:
    if not hasattr(args, "prefix") or (args.accept is None and not args.prefix):
        return {}
    prefixes = {}
    for text in args.prefix or ():
        name, equals, prefixes[text.partition("=")[0]] = text.partition("=")
        if not (name and equals):
            raise ValueError(f"--prefix is {quoted(text)}: give NAME=IRI")
    sssom.Curies(prefixes)
    return {"accept": args.accept, "prefixes": prefixes}


def read_terms(args: Namespace) -> Inputs | None:
    """Read TERMS, which may be left out if the model is only to be fitted and saved."""
    if args.terms is None:
        if [flag for flag, _ in _outputs(args)] != ["--save"]:
            raise ValueError("give TERMS, or only --save FILE to fit a model")
        return None
    columns = {f"{role}_column": getattr(args, f"{role}_column", None) for role in _COLUMNS}
    with in_flags(encoding="terms-encoding", sheet="terms-sheet"):
        return as_inputs(
            args.terms,
            defined=hasattr(args, "definition_column"),
            encoding=args.terms_encoding,
            sheet=args.terms_sheet,
            **columns,
        )


def fitted_placer(
    args: Namespace, check: Callable[[Taxonomy], object] | None = None, *, examples: bool = True
) -> Placer:
    """Load or fit the model, and save it if asked to.

    `check` is called with the taxonomy before anything is encoded. `examples` says whether
    --examples is for fitting.
    """
    is_saved = archive.is_ours(args.taxonomy)
    placer = _placer(args, is_saved)
    tree = placer.taxonomy if is_saved else taxonomy_flags.read(args, args.taxonomy)
    for name in getattr(args, "within", None) or ():
        concept_id(name, tree)
    if check:
        check(tree)
    labelled = None
    if examples and args.examples:
        with in_flags(encoding="terms-encoding"):
            labelled = read_examples(args.examples, tree, encoding=args.terms_encoding)
    if labelled or not is_saved:
        if args.seed is not None:
            placer.set_params(seed=args.seed)
        placer.fit(tree, examples=labelled)
    elif args.seed is not None:
        raise _already_fitted(args, "seed")
    if args.save:
        placer.save(args.save)
    return placer


def _placer(args: Namespace, is_saved: bool) -> Placer:
    """Return a new Placer, or the saved one that TAXONOMY or --reuse names."""
    resources = {"threads": args.threads, "progress": args.progress}
    if is_saved:
        for name in ("model", "encoder_prefix", *_READING):
            if getattr(args, name) is not None:
                raise _already_fitted(args, "reuse" if name == "model" else name)
    elif args.model is None:
        return Placer(**encoder_flags.options(args), **resources)
    elif args.encoder_prefix is not None:
        raise ValueError("--reuse keeps the saved model's prefix: leave out --encoder-prefix")
    path = args.taxonomy if is_saved else args.model
    placer = Placer.load(path, encoder=args.encoder, **resources)
    _refuse_inputs(args, also=[placer.get_params()["encoder"]])
    return placer


def _already_fitted(args: Namespace, name: str) -> ValueError:
    flag = name.replace("_", "-")
    meant = f" (for TERMS, --terms-{flag})" if hasattr(args, f"terms_{flag}") else ""
    return ValueError(
        f"--{flag} is for fitting, and {printable(args.taxonomy)} is fitted already: "
        f"leave it out{meant}, or give the taxonomy's file"
    )


def output(
    args: Namespace,
    placer: Placer,
    review: Review | None,
    inputs: Inputs | None = None,
    *,
    report: bool = True,
) -> shared.Output:
    """Write the answers to the files, or else return them for the terminal."""
    lines = []
    if review:
        for path in args.output:
            review.save(path, **(_sssom_options(args) if sssom.has_name(path) else {}))
        if not args.output and not args.json and (answers := str(review)):
            lines += [answers, ""]
    if report:
        lines += [str(placer.report), ""]
    if inputs:
        lines.append(f"Read {printable(args.terms)}: {printable(inputs.layout)}.")
    if review:
        lines.append(review.summary)
    expected = review.expected_accuracy if review else None
    if expected is not None:
        lines.append(f"An estimated {expected:.0%} of the first suggestions are right.")
    saved = [*args.output, *([args.save] if args.save else [])]
    lines += [f"saved {printable(path)}" for path in saved]
    data = {"answers": review.to_dicts() if review and args.json else []}
    reported = {"report": asdict(placer.report)} if report else {}
    return shared.Output(
        "\n".join(lines), {**data, **reported, "saved": saved, "expected_accuracy": expected}
    )
