"""JSON and YAML."""

import json

import pytest
from grocers import NODES, check, nest

import lear_fast as lf
from lear_fast.io.taxonomy import records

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
    "records by code": {n.fields()["number"].replace(".", ""): {"name": n.name} for n in NODES},
    "labels by code": {n.fields()["number"].replace(".", ""): n.name for n in NODES},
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


def paths(write, document, name="a.json"):
    text = document if isinstance(document, str) else json.dumps(document)
    tree = lf.Taxonomy.load(write(text, name))
    return [" > ".join(tree.path(id)) for id in tree]


@pytest.mark.parametrize("key", ["tree", "products", "family", "data"])
def test_a_lone_key_that_may_be_the_root_gets_a_warning(write, key):
    with pytest.warns(UserWarning, match=f"'{key}' was read as a wrapper"):
        assert paths(write, {key: {"oak": ["holm"]}}) == ["oak", "oak > holm"]
    assert paths(write, {key.title(): {"oak": ["holm"]}})[1] == f"{key.title()} > oak"


def test_a_lone_children_key_gets_a_warning_unless_every_level_has_it(write):
    with pytest.warns(UserWarning, match="'children' was read as a field"):
        paths(write, {"people": {"children": ["teens"]}})
    assert paths(write, {"a": {"children": {"b": {"children": ["c"]}}}})[-1] == "a > b > c"


@pytest.mark.parametrize("key", ["Name tags", "Title deeds", "Key rings"])
def test_a_concept_that_resembles_a_field_is_kept(write, key):
    with pytest.warns(UserWarning, match="values of keys, not read"):
        found = paths(write, {"Shop": {"Tea": ["Green"], key: "Plastic"}})
    assert found == ["Shop", "Shop > Tea", "Shop > Tea > Green", f"Shop > {key}"]


def test_a_branch_beside_a_field_gets_a_warning(write):
    with pytest.warns(UserWarning, match="the keys 'Tea' were not read"):
        paths(write, {"Shop": {"Tea": ["Green"], "Title": "Deeds"}, "Home": ["Pots"]})


def test_other_lists_of_records_are_not_children(write):
    def goods(key):
        bicycle = {"name": "Bicycle", key: [{"name": "Saddle"}]}
        return {"name": "Goods", "subcategories": [{"name": "Cycles", "subcategories": [bicycle]}]}

    assert paths(write, goods("parts"))[-1] == "Goods > Cycles > Bicycle"
    with pytest.warns(UserWarning, match="the keys 'makers' were not read"):
        assert paths(write, goods("makers"))[-1] == "Goods > Cycles > Bicycle"


def test_each_key_is_parsed_at_most_once(write, monkeypatch):
    parsed, role = [], records._role
    monkeypatch.setattr(records, "_role", lambda key: parsed.append(key) or role(key))
    assert len(paths(write, {"Top": {f"Kid {n}": None for n in range(5000)}})) == 5001
    assert len(parsed) == len(set(parsed))


@pytest.mark.parametrize("null", ["null", "Null", "NULL", "~", "!!null x"])
def test_yaml_nulls(write, null):
    pytest.importorskip("yaml")
    text = f"- name: a\n  description: {null}\n  children: ['NULL', !!str Null, {null}]\n"
    tree = lf.Taxonomy.load(write(text, "a.yaml"))
    assert (list(tree), tree["a"].definition) == (["a", "a > NULL", "a > Null"], "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("!!python/object/apply:collections.OrderedDict\n- - [a, [b]]\n", "tag 'python/object"),
        ("a: !include other.yaml\n", "line 1: the YAML tag '!include'"),
        ("Food:\n  - Drinks\n    - Tea\n", "line 2: YAML joins this item"),
    ],
)
def test_yaml_that_would_be_misread_is_refused(write, text, message):
    pytest.importorskip("yaml")
    with pytest.raises(ValueError, match=message):
        paths(write, text, "a.yaml")
