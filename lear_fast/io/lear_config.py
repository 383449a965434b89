"""Reads the config files of the LEAR and Attract-Repel programs as `specialise` options."""

import configparser
from pathlib import Path
from typing import Any, NamedTuple

from ..support.messages import preview, printable, quoted
from .files import FileError, PathLike, text_lines, warn_about

_METRICS = {"metric_1": "d1", "metric_2": "d2", "metric_3": "d3"}


class Config(NamedTuple):
    vectors: Path
    relations: dict[str, list[Path]]
    options: dict[str, Any]
    output: Path
    unit_length: bool  # Attract-Repel writes directions only
    print_simlex: bool
    log_scores: bool


class _Settings:
    def __init__(self, path: PathLike, encoding: str | None) -> None:
        self._path = path
        self._parser = configparser.RawConfigParser(inline_comment_prefixes=";#", strict=False)
        self._used: set[tuple[str, str]] = set()
        try:
            # configparser would treat an indented setting as a continuation of the line above.
            lines = (line.lstrip() if "=" in line else line for line in text_lines(path, encoding))
            self._parser.read_file(lines, "the file")
        except configparser.Error as error:
            problem = printable(" ".join(str(error).split()))[:200]
            raise FileError(path, f"this is not a config file: {problem}") from None

    def has(self, section: str, key: str) -> bool:
        return self._parser.has_option(section, key)

    def text(self, section: str, key: str, default: str | None = None) -> str:
        self._used.add((section, key))
        if (value := self._parser.get(section, key, fallback=None) or default) is None:
            raise FileError(self._path, f"[{section}] has no {key}: add it")
        return value.strip("'\"")

    def paths(self, key: str) -> list[Path]:
        listed = self.text("data", key, "" if self.has("data", key) else None)
        names = (name.strip().strip("'\"") for name in listed.strip("[]").split(","))
        return [Path(name) for name in names if name]

    def number(self, key: str, default: str | None = None) -> float:
        """Return an int where possible, since those programs accept a count such as 3.0."""
        text = self.text("hyperparameters", key, default)
        try:
            value = float(text)
        except ValueError:
            raise self.invalid(key, text, "a number") from None
        return int(value) if value.is_integer() else value

    def flag(self, key: str) -> bool:
        text = self.text("experiment", key, "false")
        if text.lower() not in self._parser.BOOLEAN_STATES:
            raise self.invalid(key, text, "True or False")
        return self._parser.BOOLEAN_STATES[text.lower()]

    def warn_of_unused(self) -> None:
        present = ((name, key) for name in self._parser.sections() for key in self._parser[name])
        if unused := [key for name, key in present if (name, key) not in self._used]:
            warn_about(self._path, f"these settings have no effect: {preview(unused, 10)}")

    def invalid(self, key: str, value: object, wanted: str) -> FileError:
        return FileError(self._path, f"{key} is {quoted(value)}: give {wanted}")


def read(path: PathLike, encoding: str | None = None) -> Config:
    settings = _Settings(path, encoding)
    vectors = Path(settings.text("data", "distributional_vectors"))
    lear = settings.has("data", "synonyms_sym") or settings.has("data", "synonyms_asym")
    options: dict[str, Any] = {
        "attract_margin": settings.number("attract_margin_cl" if lear else "attract_margin"),
        "repel_margin": settings.number("repel_margin"),
        "batch_size": settings.number("batch_size"),
        "epochs": settings.number("max_iter"),
        # Those programs add the whole batch's regularisation to the cost of each pair.
        "regularisation": settings.number("l2_reg_constant") * settings.number("batch_size"),
    }
    keys = {"synonyms": "synonyms", "antonyms": "antonyms"}
    if lear:
        keys |= {"synonyms": "synonyms_sym", "hypernyms": "synonyms_asym"}
        if (metric := settings.text("hyperparameters", "distance_metric")) not in _METRICS:
            raise settings.invalid("distance_metric", metric, " or ".join(_METRICS))
        if (order := settings.number("order", "2")) != 2:
            raise settings.invalid("order", order, "2, as only the Euclidean norm is supported")
        options |= {
            "hypernym_margin": settings.number("attract_margin_mono"),
            "distance": _METRICS[metric],
            "repel_weight": 2.0,
        }
        output = settings.text("output", "final_vectors")
    else:
        output = settings.text("data", "output_filepath", "results/final_vectors.txt")
    config = Config(
        vectors,
        {relation: settings.paths(key) for relation, key in keys.items()},
        options,
        Path(output),
        not lear,
        settings.flag("print_simlex"),
        settings.flag("log_scores_over_time"),
    )
    settings.warn_of_unused()
    return config
