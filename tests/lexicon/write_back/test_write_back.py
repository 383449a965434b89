"""Additions written into a copy of a taxonomy's own file: what holds for every layout."""

import gzip
import json
import warnings
import zipfile

import pytest
from grocers import LEAVES, NODES, PLACED, edges, lines, nest

import lear_fast as lf
from lear_fast import Concept
from lear_fast.lexicon.write_back import check_write_back, write_back

pytestmark = pytest.mark.filterwarnings("error")

RECORDS = nest(lambda node, below: {"id": node.id, "name": node.name, "children": below})
UNNUMBERED = nest(lambda node, below: {"name": node.name} | ({"items": below} if below else {}))
FLAT = [{"id": node.id, "parent": node.parent or None, "name": node.name} for node in NODES]
OBO = lines("format-version: 1.2", "\n[Term]\nid: T:0{id}\nname: {name}\nis_a: T:0{parent}")
OBO = OBO.replace("is_a: T:0\n", "")
SKOS = "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <urn:t:> ."
SKOS = lines(SKOS, ':c{id} s:prefLabel "{name}"@en; s:broader :c{parent} .')
SKOS = SKOS.replace("; s:broader :c .", " .")
OWL = SKOS.replace("2004/02/skos/core", "2000/01/rdf-schema").replace("prefLabel", "label")
OWL = OWL.replace("broader", "subClassOf")
GRAPH = {
    "nodes": [{"id": f"T:{node.id}", "lbl": node.name} for node in NODES],
    "edges": [{"sub": f"T:{n.id}", "pred": "is_a", "obj": f"T:{n.parent}"} for n in PLACED],
}
KEYS = "# Ours\nFood:\n  Hot drinks:\n  - Tea # loose\n  - Café au lait\n  Fruit:\n    Pears:\n"
KEYS += "Tools: [Saws]\n"

# Layouts that hold several parents, ids, synonyms and definitions.
RICH = {
    "a.obo": OBO,
    "skos.ttl": SKOS,
    "owl.ttl": OWL,
    "graph.json": json.dumps({"graphs": [GRAPH]}, indent=1),
    "records.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1.10, "categories": RECORDS}),
    "flat.json": json.dumps(FLAT, indent=1),
    "flat.jsonl": "".join(json.dumps(record) + "\n" for record in FLAT),
    "ids.csv": lines("id,parent,name,synonyms,definition,owner", "{id},{parent},{name},,,Shop"),
    "lists.tsv": lines("id\tparents\tname\tsynonyms\tdefinition", "{id}\t{parent}\t{name}\t\t"),
    "children.csv": lines("id,name,children,synonyms,definition", "{id},{name},{children},,"),
    "paths.csv": lines("id,path,synonyms,definition", "{id},{path},,"),
}
PLAIN = {
    "outline.txt": lines("Our range\n", "{indent}{name}"),
    "bullets.txt": lines("", "{indent}- {name}").replace("  ", "\t"),
    "headings.md": lines("", "{indent}# {name}\n").replace("  ", "#"),
    "numbered.txt": lines("", "{number} {name}"),
    "paths.txt": lines("# version 3", "{path}"),
    "leaves.txt": lines("", "{path}", LEAVES).replace(" > ", "/"),
    "quoted.csv": lines("path", '"{path}"'),
    "with ids.txt": lines("", "{id} - {path}"),
    "keys.yaml": KEYS,
    "unnumbered.json": json.dumps(UNNUMBERED, indent="\t"),
    "inner.json": json.dumps(nest(lambda n, below: {"data": {"name": n.name}, "children": below})),
    "lists.csv": "parent,children\nFood,Hot drinks|Fruit\nHot drinks,Tea\nFruit,Pears\n",
    "lists.json": json.dumps({n.name: [c.name for c in n.below] for n in NODES if n.below}),
    "path list.json": json.dumps([node.fields()["path"] for node in NODES]),
    "by id.json": json.dumps({n.id: {"name": n.name, "parent": n.parent} for n in NODES}),
    "pairs.csv": lines("child,parent", "{name},{above}", PLACED),
    "bare pairs.tsv": lines("", "{name}\t{above}", PLACED),
    "by label.csv": lines("Our range\n\nid;name;parent", "{id};{name};{above}"),
    "levels.csv": lines("Level 1,Level 2,Level 3,Level 4,Level 5", "{levels},,"),
    "stairs.csv": lines("Level 1,Level 2,Level 3,Level 4,Level 5", "{stairs}"),
    "numbers.csv": lines("code,name", "{number},{name}"),
}
FILES = RICH | PLAIN


@pytest.fixture
def prepare(write):
    """Write a file, and return its path, the copy's path, and its ids by label."""

    def prepare(name, content=None, **options):
        pytest.importorskip({"ttl": "rdflib", "yaml": "yaml"}.get(name.split(".")[1], "json"))
        path = write(FILES[name] if content is None else content, name)
        ids = {concept.label: id for id, concept in lf.Taxonomy.load(path, **options).items()}
        return path, path.with_name(f"new {name}"), ids

    return prepare


def survives(old, new):
    """Return whether `new` is `old` with insertions."""
    remaining = iter(new)
    return all(byte in remaining for byte in old)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_children_grandchildren_and_roots(prepare, name, newline):
    text = ("\ufeff" if newline == "\r\n" else "") + FILES[name].rstrip().replace("\n", newline)
    path, new, ids = prepare(name, text.encode())
    additions = [
        Concept('Thé, "iced"', parents=["Oolong"]),
        Concept("Oolong", parents=[ids["Tea"]]),
        Concept("Quinces", parents=[ids["Fruit"]]),
        Concept("Comice", parents=[ids["Pears"]]),
        Concept("Bread", parents=[ids["Food"]]),
        Concept("Kites", parents=["Toys"]),
        Concept("Toys"),
    ]
    written = write_back(path, additions, new)
    old, tree = lf.Taxonomy.load(path), lf.Taxonomy.load(new)
    added = [(c.label, old[p].label if p in old else p) for c in additions for p in c.parents]
    assert edges(tree) == sorted(edges(old) + added)
    assert all(tree[id] == old[id] for id in old) and len(tree) == len(old) + len(additions)
    assert [tree[written[c.id]].label for c in additions] == [c.label for c in additions]
    data = new.read_bytes()
    assert survives(text.encode().replace(b'"Tea"', b"").replace(b'"Pears"', b""), data)
    assert data.count(b"\n") == data.count(newline.encode()) or newline not in text


@pytest.mark.parametrize("name", RICH)
def test_several_parents_ids_synonyms_and_definitions(prepare, name):
    path, new, ids = prepare(name)
    parents = ids["Tea"], ids["Fruit"]
    additions = [
        Concept("N77", "Apple tea", parents, ["elma", "a|b, c"], 'Sweet & <hot>, "dried"!'),
        Concept(ids["Saws"], synonyms=["Handsaws"]),
        Concept(ids["Food"], "Food", synonyms=["Fare", "Food"]),
    ]
    warnings.filterwarnings("ignore", ".*(a second row|a formula or a list)")
    written = write_back(path, additions, new)
    tree = lf.Taxonomy.load(new)
    found = tree[written["N77"]]
    assert found.id in ("N77", "urn:t:N77")
    assert (set(found.parents), set(found.synonyms)) == (set(parents), {"elma", "a|b, c"})
    assert found.definition == additions[0].definition
    assert [tree[ids[label]].synonyms for label in ("Saws", "Food")] == [("Handsaws",), ("Fare",)]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "json", "ttl", "nt", "rdf"])
def test_files_that_we_saved(tmp_path, suffix):
    pytest.importorskip(
        {"x": "openpyxl", "t": "rdflib", "n": "rdflib", "r": "rdflib"}.get(suffix[0], "json")
    )
    concepts = [Concept("a b", "Food"), Concept("7", "Tea", ["a b"], ["cha"])]
    lf.Taxonomy(concepts).save(path := tmp_path / f"a.{suffix}")
    added = [Concept("x/1", "=1+1", ["7", "a b"], ["-"], "Two."), Concept("7", synonyms=["chai"])]
    warnings.filterwarnings("ignore", ".*a formula or a list")
    write_back(path, added, new := tmp_path / f"b.{suffix}")
    concepts[1] = Concept("7", "Tea", ["a b"], ["cha", "chai"])
    assert lf.Taxonomy.load(new) == lf.Taxonomy([*concepts, added[0]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a.obo", "T:09"),
        ("skos.ttl", "urn:t:c9"),
        ("ids.csv", "9"),
        ("with ids.txt", "9"),
        ("paths.txt", "Food > Hot drinks > Cocoa"),
        ("numbered.txt", "01.02.05"),
        ("pairs.csv", "Cocoa"),
    ],
)
def test_placeholders_get_ids_in_the_files_style(prepare, name, expected):
    path, new, ids = prepare(name)
    addition = Concept("new-1", "Cocoa", [ids["Hot drinks"]])
    assert write_back(path, [addition], new, mint=["new-1"]) == {"new-1": expected}


@pytest.mark.parametrize("name", ["outline.txt", "paths.txt", "keys.yaml", "levels.csv"])
def test_what_a_layout_cannot_hold(prepare, name):
    path, new, ids = prepare(name)
    for addition, message in [
        (Concept("Chai", parents=[ids["Tea"], ids["Fruit"]]), "no place for a second parent"),
        (Concept("Chai", parents=[ids["Tea"]], synonyms="Masala"), "synonyms of 'Chai'"),
        (Concept(ids["Tea"], synonyms="Cha"), "synonyms of 'Tea'"),
        (Concept("Pears", parents=[ids["Fruit"]]), "belongs to 'Pears'"),
    ]:
        with pytest.raises(ValueError, match=message):
            write_back(path, [addition], new)
        assert not new.exists()
    with pytest.warns(UserWarning) as caught:
        write_back(path, [Concept("N1", "Chai", [ids["Tea"]], definition="Spiced.")], new)
    assert ["definitions of 'Chai'" in str(caught[0]), "ids 'N1'" in str(caught[1])] == [True] * 2


@pytest.mark.parametrize(
    ("name", "label"), [("paths.txt", "a > b"), ("outline.txt", "- a"), ("outline.txt", "a\nb")]
)
def test_a_copy_that_reads_back_differently_is_not_saved(prepare, name, label):
    path, new, _ = prepare(name)
    new.write_text("old")
    with pytest.raises(ValueError, match="its layout cannot hold the additions"):
        write_back(path, [Concept(label, parents=["Food"])], new)
    assert new.read_text() == "old"


@pytest.mark.parametrize(
    ("additions", "message"),
    [
        ([Concept("a", parents="T:77")], "its parent 'T:77' is not in the file"),
        ([Concept("a", parents="b"), Concept("b", parents="a")], "form a cycle"),
        ([Concept("T:01", "Meals")], "its id 'T:01' belongs to 'Food'"),
        ([Concept("T:03", parents="T:07")], "only synonyms can be added"),
        ([Concept("T:20", "Mead", "T:01")], "is a retired one"),
        ([Concept("n", "a"), Concept("n", "b")], "two additions have the id 'n'"),
        (["a"], "is not a Concept"),
    ],
)
def test_unsound_additions(prepare, additions, message):
    path, new, _ = prepare("a.obo", OBO + "alt_id: T:20\n")
    with pytest.raises(ValueError, match=message):
        write_back(path, additions, new)
    assert write_back(path, [Concept("Mead")], new) == {"Mead": "T:21"}


def test_unusable_destinations(prepare):
    path, new, _ = prepare("ids.csv")
    new.symlink_to(path)
    for destination, message in [
        (new, "the taxonomy's own file"),
        (path.parent / "none/../ids.csv", "the taxonomy's own file"),
        (path.with_name("b.ttl"), "end its name in '.csv'"),
    ]:
        with pytest.raises(ValueError, match=message):
            check_write_back(path, destination)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be"])
def test_the_encoding_survives(prepare, encoding):
    text = ("\ufeff" if encoding == "utf-16-be" else "") + FILES["ids.csv"]
    named = encoding.removesuffix("-be")
    path, new, _ = prepare("ids.csv", text.encode(encoding), encoding=named)
    write_back(path, [Concept("Thé", parents="3")], new, encoding=named)
    assert new.read_bytes() == (text + "9,3,Thé,,,\n").encode(encoding)
    if encoding == "cp1252":
        with pytest.raises(ValueError, match="cp1252, cannot hold '茶'"):
            write_back(path, [Concept("茶", parents="3")], new, encoding=named)


def test_compressed_files(write, tmp_path):
    path, new = write(gzip.compress(OBO.encode()), "a.obo.gz"), tmp_path / "b.obo.gz"
    write_back(path, [Concept("Chai", parents="T:03")], new)
    assert gzip.decompress(new.read_bytes()).decode().startswith(OBO)
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.obo", OBO)
        archive.writestr("notes.txt", "")
    with pytest.raises(ValueError, match="other files would be lost"):
        write_back(path, [], tmp_path / "b.obo.zip", member="a.obo")
    write_back(path, [], tmp_path / "b.obo", member="a.obo")
    assert (tmp_path / "b.obo").read_text() == OBO
