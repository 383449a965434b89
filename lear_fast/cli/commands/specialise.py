"""Write synonyms, antonyms and a taxonomy into vectors."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from math import isnan
from typing import Any

from ... import evaluation
from ...io import config
from ...io.streams import as_path
from ...lear.options import Options, resolve
from ...lear.specialiser import specialise
from ...lexicon.constraints import RELATIONS, Constraints
from ...numerics.rows import row_lengths
from ...space import reports
from ...space.vectors import Vectors
from ...support.wording import printable, warn
from .. import shared
from ..messages import as_flags


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser, optional=True, only=False)
    shared.declare_output(parser, optional=True)
    parser.add_argument("--config", metavar="FILE", help="a config file of LEAR or Attract-Repel")
    group = parser.add_argument_group("constraints (the sources add up)")
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "FILE"}
    group.add_argument("--synonyms", **many, help="pairs, or head words with their lists")
    group.add_argument("--antonyms", **many, help="the same")
    group.add_argument("--hypernyms", **many, help="the same, with the specific word first")
    group.add_argument("--obo", **many, help="an OBO ontology")
    group.add_argument("--skos", **many, help="a SKOS thesaurus")
    group.add_argument("--wordnet", metavar="FOLDER", help="WordNet's dict folder, already closed")
    group.add_argument("--closure", action="store_true", help="add the hypernyms of hypernyms")
    group.add_argument("--columns", help="two names or numbers from 0, as child,parent; or all")
    group.add_argument("--encoding", metavar="NAME", help="of these files; by default UTF-8")
    group.add_argument("--key", choices=("label", "id"), default="label", help="for OBO and SKOS")
    group.add_argument("--language", default="en", help="of SKOS labels (default: en)")
    group = parser.add_argument_group("training")
    for option in fields(Options):
        kind, text = option.metadata["kind"], option.metadata["help"]
        how: dict[str, Any] = {"action": BooleanOptionalAction} if kind is bool else {"type": kind}
        default = "" if option.default in (None, "") else f" (default: {option.default})"
        group.add_argument("--" + option.name.replace("_", "-"), **how, help=text + default)


def run(args: Namespace) -> shared.Output:
    given = {option.name: getattr(args, option.name) for option in fields(Options)}
    options = {name: value for name, value in given.items() if value is not None}
    settings = config.read(args.config, args.encoding) if args.config else None
    if settings:
        options = settings.options | options
        _adopt(args, settings)
    if args.vectors is None or args.output is None:
        raise ValueError("give VECTORS and -o FILE, or --config FILE")
    resolve(options)
    shared.check_output(args)
    constraints = _constraints(args)
    vectors = shared.read_input(args)
    shared.check_output(args, vectors.words)
    space = specialise(vectors, constraints, progress=args.progress, **options)
    if settings and settings.unit_length:
        row_lengths(space.matrix, units=space.matrix)
    space.save(args.output, format=args.output_format)
    lines = [as_flags(str(space.report)), f"saved {printable(args.output)}"]
    data = {**reports.to_json(space.report), "output": str(args.output)}
    if settings and (simlex := _simlex(space, settings)) is not None:
        lines.append(f"SimLex-999: {simlex:.3f}")
        data["simlex"] = simlex
    return shared.Output("\n".join(lines), data)


def _adopt(args: Namespace, settings: config.Config) -> None:
    """Flags override the config file, and add to its constraints."""
    args.vectors = args.vectors or settings.vectors
    for relation, paths in settings.relations.items():
        setattr(args, relation, [*paths, *getattr(args, relation)])
    if args.output is None:
        args.output, args.output_format = settings.output, args.output_format or "glove"
        as_path(args.output).parent.mkdir(parents=True, exist_ok=True)


def _constraints(args: Namespace) -> Constraints:
    columns = args.columns
    if columns not in (None, "all"):
        columns = [int(c) if c.isdecimal() else c for c in map(str.strip, columns.split(","))]
    parts = [
        Constraints(**{relation: path}, columns=columns, encoding=args.encoding)
        for relation in RELATIONS
        for path in getattr(args, relation)
    ]
    parts += [Constraints.from_obo(path, key=args.key, encoding=args.encoding) for path in args.obo]
    parts += [Constraints.from_skos(p, key=args.key, language=args.language) for p in args.skos]
    if not parts and not args.wordnet:
        raise ValueError("give --synonyms, --antonyms, --hypernyms, --wordnet, --obo or --skos")
    constraints = Constraints()
    for part in parts:
        constraints |= part
    if args.closure:
        constraints = constraints.closure()
    # WordNet comes last: closing it again by word would chain through unrelated senses.
    return constraints | Constraints.from_wordnet(args.wordnet) if args.wordnet else constraints


def _simlex(space: Vectors, settings: config.Config) -> float | None:
    """The vectors are saved by now, so a missing data set is no failure."""
    if settings.log_scores:
        warn("log_scores_over_time: only the final SimLex score is printed, and no log is written")
    if not (settings.print_simlex or settings.log_scores):
        return None
    try:
        result = evaluation.evaluate(space, ["simlex"])["simlex"]
    except (OSError, ValueError) as error:
        warn(f"no SimLex score: {error}")
        return None
    return None if isnan(result.score) else result.score
