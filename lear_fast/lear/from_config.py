"""Runs a config file of the LEAR or Attract-Repel program."""

from typing import Any

from ..io import lear_config
from ..io.files import FileError, PathLike, check_destination, overwrites
from ..lexicon import gathering
from ..lexicon.constraints import RELATIONS
from ..space.loading import load
from ..space.vectors import Vectors
from ..support.progress import ProgressArg
from .jobs import Job
from .options import resolve


def specialise_from_config(
    path: PathLike, *, encoding: str | None = None, progress: ProgressArg = None, **options: Any
) -> Vectors:
    """Run a config file of the LEAR or Attract-Repel program, and save the result where it says.

    This does what `lear-fast specialise --config` does, except that it prints nothing. For the
    score that `print_simlex` asks for, pass the result to `evaluate`.

    Parameters
    ----------
    path : str or path-like
        The config file. The paths in it are relative to the working directory.
    encoding : str, optional
        The encoding of the config file and its constraint files. The default is UTF-8.
    progress : bool or callable, optional
        As in `specialise`.
    **options
        Training options of `specialise`, which override those in the file.

    Returns
    -------
    Vectors
        The specialised vectors. They are also written, as text with no header, to the output
        file that the config names. Its folder is created if necessary.

    Raises
    ------
    ValueError
        If a setting is missing or invalid, or the output file is one of the inputs.
    OSError
        If an input cannot be read or the output cannot be written.
    """
    config = lear_config.read(path, encoding)
    job = Job(None, {name: [] for name in RELATIONS}, options, None, None, None).over(config)
    resolve(job.options)
    inputs = [path, config.vectors, *(file for files in job.relations.values() for file in files)]
    if overwrites(config.output, inputs):
        raise FileError(path, "its output file is also an input: name another")
    check_destination(config.output)
    parts = gathering.from_files(job.relations, None, encoding)
    constraints = gathering.gather(parts, closure=False, wordnet=None)
    vectors = load(config.vectors, threads=options.get("threads"))
    return job.run(vectors, constraints, progress)
