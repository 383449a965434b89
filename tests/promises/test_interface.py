"""A program that was written against a release keeps working."""

import inspect
import json
from importlib.util import find_spec
from pathlib import Path

import pytest
from promises import interface

import lear_fast as lf

RELEASED = Path(__file__).parent / "released"
NAMES, OPTIONS, FLAGS, KEYS = (
    json.loads((RELEASED / f"{name}.json").read_text())
    for name in ("names", "options", "flags", "json")
)
REFINE_OPTIONS = ("n_neighbors", "n_components", "metric", "weights", "regularisation")


@pytest.mark.parametrize("name", NAMES)
def test_a_released_call_still_binds(name):
    old, new = NAMES[name], interface.names()[name]
    if old is None:
        assert new is None
        return
    old = [parameter for parameter in old if parameter[1] != "VAR_KEYWORD"]
    positional = [parameter for parameter in old if parameter[1] != "KEYWORD_ONLY"]
    assert new[: len(positional)] == positional
    assert [parameter for parameter in old if parameter not in new] == []
    added = [parameter for parameter in new if parameter not in old]
    assert [p for p in added if p[2] is None and p[1] != "VAR_KEYWORD"] == []


def test_the_released_options_keep_their_names_and_defaults():
    assert OPTIONS.items() <= interface.options().items()
    inspect.signature(lf.specialise).bind(None, None, **OPTIONS)
    inspect.signature(lf.Specialiser).bind(**OPTIONS)
    inspect.signature(lf.refine).bind(None, **dict.fromkeys(REFINE_OPTIONS))


def test_the_released_flags_take_what_they_took():
    now = interface.flags()
    for flag, old in FLAGS.items():
        new = now[flag]
        assert (new["nargs"], new["default"]) == (old["nargs"], old["default"]), flag
        assert not new["choices"] or set(old["choices"]) <= set(new["choices"]), flag
        assert old["required"] or not new["required"], flag
    commands = {flag.split()[0] for flag in FLAGS}
    added = [flag for flag in now.keys() - FLAGS.keys() if flag.split()[0] in commands]
    assert [flag for flag in added if now[flag]["required"]] == []


def test_the_released_json_keys_are_printed(tmp_path):
    commands = [c for c in KEYS if find_spec("matplotlib") or not c.startswith("plot")]
    for command, keys in interface.json_keys(tmp_path, commands).items():
        assert set(KEYS[command]) - set(keys) == set(), command
