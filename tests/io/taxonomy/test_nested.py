"""JSON and YAML."""

import json

import pytest
from grocers import NODES, check, nest

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")

RECORDS = nest(lambda node, below: {"id": node.id, "name": node.name, "children": below})
FLAT = [{"id": node.id, "parent": node.parent or None, "name": node.name} for node in NODES]
KEYS = {
    "Food": {"Hot drinks": ["Tea", "Café au lait"], "Fruit": {"Pears": None}},
    "Tools": ["Saws"],
}
DOCUMENTS = {
    "records": RECORDS,
    "wrapped": {"version": 2, "data": {"categories": RECORDS}},
    "a nameless root": {"id": 0, "children": RECORDS},
    "children by any name": nest(lambda node, below: {"title": node.name, "kinder": below}),
    "fields apart": nest(lambda node, below: {"data": {"name": node.name}, "children": below}),
    "other records beside": nest(
        lambda node, below: {"name": node.name, "attributes": [{"name": "Size"}], "items": below}
    ),
    "by language": nest(lambda node, below: {"name": {"de": "x", "en": node.name}, "nodes": below}),
    "keys": KEYS,
    "each parent's list": {n.name: [c.name for c in n.below] for n in NODES if n.below},
    "flat": FLAT,
    "flat, with children's ids": [
        {"id": f"n{n.id}", "name": n.name, "child_ids": [f"n{c.id}" for c in n.below]}
        for n in NODES
    ],
    "flat, by id": {
        "name": "Our range",
        "concepts": {n.id: {"label": n.name, "parent": n.parent} for n in NODES},
    },
    "by column": {key: [record[key] for record in FLAT] for key in FLAT[0]},
    "columns and rows": {"columns": list(FLAT[0]), "data": [list(r.values()) for r in FLAT]},
    "paths": [node.fields()["path"] for node in NODES],
    "paths by id": {node.id: node.fields()["path"] for node in NODES},
    "paths as lists": [{"id": n.id, "path": [step.name for step in n.steps]} for n in NODES],
}


@pytest.mark.parametrize("layout", DOCUMENTS)
def test_each_layout_in_both_syntaxes(write, layout):
    tree = check(write(json.dumps(DOCUMENTS[layout], indent=1)))
    text = pytest.importorskip("yaml").safe_dump(DOCUMENTS[layout], sort_keys=False)
    assert check(write(text, "a.yaml")) == tree


def test_json_lines(write):
    assert check(write("\n".join(map(json.dumps, FLAT))))["3"].parents == ("2",)


def test_one_id_in_two_places_and_what_goes_unused(write):
    tea = {"id": "t", "name": "Tea", "synonyms": ["cha"], "description": "A leaf.", "icon": "cup"}
    gone = {"id": "g", "name": "Mead", "deprecated": True}
    document = [{"id": name, "name": name, "children": [tea, gone]} for name in "ab"]
    tree = lf.Taxonomy.load(write(json.dumps(document)))
    assert list(tree) == ["a", "t", "b"]
    assert tree["t"] == lf.Concept("t", "Tea", ("a", "b"), ("cha",), "A leaf.")
    assert "Keys not used: 'icon'" in str(tree)


def test_yaml_keeps_its_text(write):
    pytest.importorskip("yaml")
    tree = lf.Taxonomy.load(
        write("Codes:\n  description: Short.\n  Two: [NO, 007, 1.10]\n", "a.yml")
    )
    assert [concept.label for concept in tree.values()] == ["Codes", "Two", "NO", "007", "1.10"]
    assert tree["Codes"].definition == "Short."


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ('{"a": ["b"],\n}', "a.json", "line 2: this is not valid JSON"),
        ('{"a": ["b"], "a": ["c"]}', "a.json", "the key 'a' appears twice"),
        ('[["a", "b"], ["c", "b"]]', "a.json", "give no direction"),
        ('{"nodes": [{"id": 1}], "links": []}', "a.json", "nodes and edges apart"),
        ("a:\n  - b\n c: [", "a.yaml", "line 3: this is not valid YAML"),
        ("a: &x [*x]", "a.yaml", "the alias 'x' has no finished anchor"),
    ],
)
def test_what_is_unclear_is_refused(write, text, name, message):
    pytest.importorskip("yaml")
    with pytest.raises(ValueError, match=message):
        lf.Taxonomy.load(write(text, name))
