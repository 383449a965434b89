"""Train an encoder that knows is-a for any text, from a taxonomy."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ...hierarchy.estimator import HierarchyEncoder
from ...io import archive
from ...io.files import check_destination
from ...lexicon import gathering
from ...lexicon.constraints import RELATIONS, Constraints
from ...lexicon.taxonomy import Taxonomy
from ...support.messages import printable
from .. import encoder_flags, shared, taxonomy_flags


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("taxonomy", nargs="?", help="a taxonomy in any form that `taxonomy` reads")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the .npz to write")
    seed = "chooses the held-out concepts and the batches (default: 0)"
    parser.add_argument("--seed", type=int, default=0, help=seed)
    parser.add_argument("--threads", type=int, help="by default, all usable CPUs")
    shared.declare_progress(parser)
    encoder_flags.declare(parser)
    group = parser.add_argument_group("constraints, in place of a taxonomy")
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "FILE"}
    group.add_argument("--hypernyms", **many, help="pairs of texts, the specific one first")
    group.add_argument("--synonyms", **many, help="pairs, or head words with their lists")
    group.add_argument("--antonyms", **many, help="pairs, or head words with their lists")
    taxonomy_flags.declare(parser)


def run(args: Namespace) -> shared.Output:
    shared.refuse_input(args, args.output)
    archive.check_name(args.output)
    check_destination(args.output)
    options = {"seed": args.seed, "threads": args.threads, "progress": args.progress}
    model = HierarchyEncoder(**encoder_flags.options(args), **options).fit(_hierarchy(args))
    model.save(args.output)
    text = f"{model.report_}\nsaved {printable(args.output)}"
    return shared.Output(text, {"report": model.report_.to_json(), "output": args.output})


def _hierarchy(args: Namespace) -> Taxonomy | Constraints:
    paths = {name: getattr(args, name) for name in RELATIONS}
    if bool(args.taxonomy) == any(paths.values()):
        raise ValueError(
            "give either a taxonomy, or --hypernyms with any --synonyms and --antonyms"
        )
    if args.taxonomy:
        return taxonomy_flags.read(args, args.taxonomy)
    parts = gathering.from_files(paths, taxonomy_flags.columns(args.columns), args.encoding)
    return gathering.gather(parts, closure=False, wordnet=None)
