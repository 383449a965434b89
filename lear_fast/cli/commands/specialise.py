"""Specialise vectors with synonyms, antonyms and hypernyms, or a taxonomy."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from math import isnan
from typing import Any

from ... import evaluation
from ...encoders.encoder import encode
from ...io import archive, lear_config
from ...io.files import as_path, check_destination
from ...io.terms import read_terms
from ...lear.jobs import Job
from ...lear.options import Options, resolve
from ...lexicon import gathering
from ...lexicon.constraints import RELATIONS, Constraints
from ...space import reports
from ...space.vectors import Vectors
from ...support.messages import printable, warn
from .. import encoder_flags, shared, taxonomy_flags
from ..messages import as_flags


def declare(parser: ArgumentParser) -> None:
    shared.declare_input(parser, optional=True, only=False)
    shared.declare_output(parser, optional=True)
    parser.add_argument("--save-model", metavar="FILE", help="an .npz that Specialiser.load opens")
    parser.add_argument("--config", metavar="FILE", help="a config file of LEAR or Attract-Repel")
    encoder_flags.declare(parser, default=None)
    more = "with --encoder, texts to encode besides the constraints' own"
    parser.add_argument("--terms", metavar="FILE", help=more)
    group = parser.add_argument_group("constraints (the sources add up)")
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "FILE"}
    group.add_argument("--synonyms", **many, help="pairs, or head words with their lists")
    group.add_argument("--antonyms", **many, help="the same")
    group.add_argument("--hypernyms", **many, help="the same, with the specific word first")
    group.add_argument("--taxonomy", **many, help="a taxonomy in any form: its edges and synonyms")
    group.add_argument("--obo", **many, help="an OBO ontology")
    group.add_argument("--skos", **many, help="a SKOS thesaurus")
    group.add_argument("--wordnet", metavar="FOLDER", help="WordNet's dict folder, already closed")
    closing = "add the hypernyms of hypernyms; not for finding direct parents"
    group.add_argument("--closure", action="store_true", help=closing)
    group.add_argument("--columns", help="two names or numbers from 0, as child,parent; or all")
    group.add_argument("--encoding", metavar="NAME", help="of these files; by default UTF-8")
    group.add_argument("--key", choices=("label", "id"), default="label", help="of concepts")
    group.add_argument("--language", default="en", help="of their labels (default: en)")
    taxonomy_flags.declare(parser)
    group = parser.add_argument_group("training")
    for option in fields(Options):
        kind, text = option.metadata["kind"], option.metadata["help"]
        how: dict[str, Any] = {"action": BooleanOptionalAction} if kind is bool else {"type": kind}
        default = "" if option.default in (None, "") else f" (default: {option.default})"
        group.add_argument("--" + option.name.replace("_", "-"), **how, help=text + default)


def run(args: Namespace) -> shared.Output:
    given = {option.name: getattr(args, option.name) for option in fields(Options)}
    options = {name: value for name, value in given.items() if value is not None}
    relations = {name: getattr(args, name) for name in RELATIONS}
    job = Job(args.vectors, relations, options, args.output, args.output_format, args.save_model)
    settings = lear_config.read(args.config, args.encoding) if args.config else None
    if settings:
        job = job.over(settings)
        vars(args).update(job.relations, vectors=job.vectors)
        args.output, args.output_format = job.output, job.output_format
    resolve(job.options)
    _check_files(args)
    constraints = _constraints(args)
    vectors = _encoded(args, constraints) if args.encoder else shared.read_input(args)
    if args.output:
        shared.check_output(args, vectors.words)
    space = job.run(vectors, constraints, args.progress)
    written = {"output": args.output, "model": args.save_model}
    written = {name: str(path) for name, path in written.items() if path}
    lines = [as_flags(str(space.report)), *(f"saved {printable(p)}" for p in written.values())]
    data = reports.to_json(space.report) | written
    if settings and (simlex := _simlex(space, settings)) is not None:
        lines.append(f"SimLex-999: {simlex:.3f}")
        data["simlex"] = simlex
    return shared.Output("\n".join(lines), data)


def _check_files(args: Namespace) -> None:
    """Check the inputs and outputs before training, so that no work is lost."""
    if not (args.vectors or args.encoder) or not (args.output or args.save_model):
        raise ValueError("give VECTORS (or --encoder MODEL) and -o FILE, or --config FILE")
    if args.vectors and args.encoder:
        raise ValueError("give VECTORS or --encoder; to use both, first run: lear-fast join")
    if args.encoder and args.limit is not None:
        raise ValueError("--limit is for VECTORS, and an encoder takes every term: leave it out")
    if args.encoder and args.key == "id":
        raise ValueError("an encoder would read the ids as words: leave out --key id")
    if not args.encoder and (args.terms or args.encoder_prefix):
        raise ValueError("--terms and --encoder-prefix are for an encoder: give --encoder too")
    if args.output:
        shared.check_output(args)
    if args.save_model:
        shared.refuse_input(args, args.save_model, "--save-model")
        archive.check_name(args.save_model)
        check_destination(args.save_model)
        if args.output and as_path(args.output).resolve() == as_path(args.save_model).resolve():
            raise ValueError("-o and --save-model name one file: leave out -o, as it holds both")


def _constraints(args: Namespace) -> Constraints:
    paths = {name: getattr(args, name) for name in RELATIONS}
    parts = gathering.from_files(paths, taxonomy_flags.columns(args.columns), args.encoding)
    parts += [taxonomy_flags.read(args, path).constraints(key=args.key) for path in args.taxonomy]
    parts += [Constraints.from_obo(path, key=args.key, encoding=args.encoding) for path in args.obo]
    parts += [Constraints.from_skos(p, key=args.key, language=args.language) for p in args.skos]
    if not parts and not args.wordnet:
        raise ValueError("give --synonyms, --antonyms, --hypernyms, --taxonomy or --wordnet")
    return gathering.gather(parts, closure=args.closure, wordnet=args.wordnet)


def _encoded(args: Namespace, constraints: Constraints) -> Vectors:
    texts = gathering.paired_terms(constraints)
    if args.terms:
        texts += read_terms(args.terms, encoding=args.encoding, defined=False).texts
    how = encoder_flags.options(args)
    return encode(texts, **how, threads=args.threads, progress=args.progress)


def _simlex(space: Vectors, settings: lear_config.Config) -> float | None:
    """Return the SimLex score if the config asks for it. A missing data set is only a warning."""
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
