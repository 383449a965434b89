"""A specialisation from files to files, as a command or a config file describes it."""

from dataclasses import dataclass, replace
from typing import Any

from ..io.files import PathLike, as_path
from ..io.lear_config import Config
from ..lexicon.constraints import Constraints
from ..numerics.rows import row_lengths
from ..space.vectors import Vectors
from ..support.progress import ProgressArg
from .specialiser import Specialiser, specialise


@dataclass(frozen=True)
class Job:
    vectors: PathLike | None
    relations: dict[str, list[PathLike]]
    options: dict[str, Any]
    output: PathLike | None
    output_format: str | None
    model: PathLike | None  # where to save the Specialiser
    unit_length: bool = False

    def over(self, config: Config) -> "Job":
        """Fill in what the job leaves unset from `config`, and add the config's constraints."""
        if self.output is None:
            as_path(config.output).parent.mkdir(parents=True, exist_ok=True)
        return replace(
            self,
            vectors=self.vectors or config.vectors,
            relations={
                name: [*config.relations.get(name, ()), *paths]
                for name, paths in self.relations.items()
            },
            options=config.options | self.options,
            output=self.output or config.output,
            output_format=self.output_format or (None if self.output else "glove"),
            unit_length=config.unit_length,
        )

    def run(self, vectors: Vectors, constraints: Constraints, progress: ProgressArg) -> Vectors:
        if self.model is None:
            space = specialise(vectors, constraints, progress=progress, **self.options)
        else:
            model = Specialiser(progress=progress, **self.options).fit(vectors, constraints)
            model.save(self.model)
            space = model.vectors_
        if self.unit_length:
            row_lengths(space.matrix, units=space.matrix)
        if self.output is not None:
            space.save(self.output, format=self.output_format, threads=self.options.get("threads"))
        return space
