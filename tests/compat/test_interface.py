"""A program that was written against a release keeps working."""

import inspect
import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from compat import interface

import lear_fast as lf

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("*/names.json"))]
REFINE_OPTIONS = ("n_neighbors", "n_components", "metric", "weights", "regularisation")


def recorded(release, part):
    return json.loads((release / f"{part}.json").read_text())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def names():
    return interface.names()


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The JSON keys and the CSV columns that the commands give today."""
    folder = tmp_path_factory.mktemp("commands")
    plots = find_spec("matplotlib")
    commands = [c for c in interface.COMMANDS if plots or not c.startswith("plot")]
    return interface.json_keys(folder, commands), interface.csv_columns(folder)


@pytest.mark.parametrize(
    ("name", "old"),
    [
        pytest.param(name, old, id=f"{folder.name}-{name}")
        for folder in RELEASES
        for name, old in recorded(folder, "names").items()
    ],
)
def test_a_released_call_still_binds(names, name, old):
    new = names[name]
    if old is None:
        assert new is None
        return
    old = [parameter for parameter in old if parameter[1] != "VAR_KEYWORD"]
    positional = [parameter for parameter in old if parameter[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [parameter for parameter in old if parameter not in new] == []
    added = [parameter for parameter in new if parameter not in old]
    assert [p for p in added if p[2] is None and p[1] != "VAR_KEYWORD"] == []


def test_the_released_options_keep_their_names_and_defaults(release):
    options = recorded(release, "options")
    assert options.items() <= interface.options().items()
    inspect.signature(lf.specialise).bind(None, None, **options)
    inspect.signature(lf.Specialiser).bind(**options)
    inspect.signature(lf.refine).bind(None, **dict.fromkeys(REFINE_OPTIONS))


def test_the_released_flags_take_what_they_took(release):
    flags, now = recorded(release, "flags"), interface.flags()
    for flag, old in flags.items():
        new = now[flag]
        assert (new["nargs"], new["default"]) == (old["nargs"], old["default"]), flag
        assert not new["choices"] or set(old["choices"]) <= set(new["choices"]), flag
        assert old["required"] or not new["required"], flag
    commands = {flag.split()[0] for flag in flags}
    added = [flag for flag in now.keys() - flags.keys() if flag.split()[0] in commands]
    assert [flag for flag in added if now[flag]["required"]] == []


def test_the_released_json_keys_are_printed(release, outputs):
    printed, _ = outputs
    for command, keys in recorded(release, "json").items():
        if command in printed or not command.startswith("plot"):
            assert set(keys) - set(printed[command]) == set(), command


def test_the_released_csv_columns_come_first(outputs):
    _, written = outputs
    for table, columns in recorded(Path(__file__).parent / "release2", "columns").items():
        assert written[table][: len(columns)] == columns, table
