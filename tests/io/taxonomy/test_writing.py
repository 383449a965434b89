"""What is saved loads back equal."""

import csv
import json
import pickle
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lear_fast as lf
from lear_fast import Concept
from lear_fast.io.taxonomy.export import WRITABLE

TREE = lf.Taxonomy(
    [
        Concept(
            "007", 'Tea, "green"', ("http://example.org/b", "7"), ("a|b", "c; d"), "One.\nTwo."
        ),
        Concept("7", "=SUM(A1)", (), ("# tag",)),
        Concept("http://example.org/b", "<b>Café</b> & co", (), (), "@home"),
        Concept("0", "NULL", ("7",)),
    ]
)
NEEDS = {"xlsx": "openpyxl", "ttl": "rdflib", "nt": "rdflib", "rdf": "rdflib"}

ODD = st.sampled_from(["0", "-1", "1.0", "1", "NULL", "id", "a > b", "[]", "'=", "x,y", "é😀"])
TEXT = ODD | st.text("a1 .,;|'\"#=-[]\\\t\n\r<&", min_size=1, max_size=5)


@st.composite
def taxonomies(draw):
    ids = draw(st.lists(TEXT, min_size=1, max_size=5, unique=True))
    return lf.Taxonomy(
        Concept(
            name,
            draw(TEXT),
            draw(st.lists(st.sampled_from(ids[:at]), max_size=2)) if at else (),
            draw(st.lists(TEXT, max_size=2)),
            draw(TEXT | st.just("")),
        )
        for at, name in enumerate(ids)
    )


@pytest.mark.parametrize("suffix", WRITABLE)
@settings(max_examples=25)
@given(st.just(TREE) | taxonomies())
def test_any_taxonomy_loads_back(tmp_path_factory, suffix, tree):
    pytest.importorskip(NEEDS.get(suffix, "json"))
    tree.save(path := tmp_path_factory.getbasetemp() / f"tree.{suffix}")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert list(lf.Taxonomy.load(path).items()) == list(tree.items())


def test_other_programs_read_it(tmp_path):
    rdflib = pytest.importorskip("rdflib")
    for suffix in ("ttl", "nt", "rdf"):
        TREE.save(path := tmp_path / f"a.{suffix}")
        graph = rdflib.Graph().parse(path)
        labels = set(map(str, graph.objects(predicate=rdflib.SKOS.prefLabel)))
        assert labels == {concept.label for concept in TREE.values()}
        assert len(list(graph.subject_objects(rdflib.SKOS.broader))) == 3
    TREE.save(path := tmp_path / "a.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["label"], rows[1]["label"]) == ('Tea, "green"', "'=SUM(A1)")


def test_a_refusal_leaves_the_old_file(write):
    path = write("old", "a.rdf")
    with pytest.raises(ValueError, match="XML cannot hold"):
        lf.Taxonomy([Concept("a", "\x01")]).save(path)
    assert path.read_text() == "old"
    with pytest.raises(ValueError, match="end its name in"):
        TREE.save(path.with_suffix(".doc"))


@pytest.mark.parametrize("suffix", ["tsv", "json", "ttl", "pickle"])
def test_files_of_version_1_still_open(suffix):
    pytest.importorskip(NEEDS.get(suffix, "json"))
    path = Path(__file__).with_name("version1") / f"tree.{suffix}"
    assert (
        pickle.loads(path.read_bytes()) if suffix == "pickle" else lf.Taxonomy.load(path)
    ) == TREE


def test_a_later_version_is_refused(write):
    document = {"kind": "taxonomy", "format_version": 2, "concepts": []}
    with pytest.raises(ValueError, match=r"(?i)upgrade"):
        lf.Taxonomy.load(write(json.dumps(document), "a.json"))


@pytest.mark.parametrize("suffix", ["ttl", "nt", "rdf"])
def test_skos_keeps_language_tags_hidden_labels_and_iris(write, tmp_path, suffix):
    rdflib = pytest.importorskip("rdflib")
    text = f"""@prefix s: <{rdflib.SKOS}> .
    <http://example.org/?t=1;x> s:prefLabel "Käse"@de; s:hiddenLabel "Kaese"@de .
    <http://example.org/Käse> s:prefLabel "Chäs"@de-CH; s:altLabel "Brie";
        s:broader <http://example.org/?t=1;x> ."""
    tree = pickle.loads(pickle.dumps(lf.Taxonomy.load(write(text), language="de")))
    tree.save(path := tmp_path / f"a.{suffix}")
    assert set(rdflib.Graph().parse(data=text)) <= set(rdflib.Graph().parse(path))
    assert lf.Taxonomy.load(path) == tree


@pytest.mark.parametrize("suffix", ["ttl", "nt", "rdf"])
def test_a_synonym_that_repeats_the_label_is_valid_skos(tmp_path, suffix):
    rdflib = pytest.importorskip("rdflib")
    tree = lf.Taxonomy([Concept("1", "tea", synonyms=["cha", "tea", "chai"])])
    tree.save(path := tmp_path / f"a.{suffix}")
    others = rdflib.Graph().parse(path).objects(predicate=rdflib.SKOS.altLabel)
    assert (sorted(map(str, others)), lf.Taxonomy.load(path)) == (["cha", "chai"], tree)


@pytest.mark.parametrize("suffix", WRITABLE)
def test_a_lone_surrogate_is_refused(write, suffix):
    path = write("old", f"a.{suffix}")
    with pytest.raises(ValueError, match="is not Unicode text"):
        lf.Taxonomy([Concept("1", "caf\udce9")]).save(path)
    assert path.read_text() == "old"


def test_a_pickle_of_version_2_still_opens():
    tree = pickle.loads((Path(__file__).with_name("version2") / "tree.pickle").read_bytes())
    assert (tree.related_names("urn:a"), tree.replacements("urn:b")) == (["tee"], ["urn:a"])
    assert tree.__getstate__()["languages"] == [["", "en"]]


@pytest.mark.parametrize(
    "concepts",
    [
        [("-1", "x"), ("1.0", "-1"), ("a", "y", ["-1", "1.0"])],
        [("-1", "x"), ("b", "y"), ("a", "b", ["-1", "b"]), ("c", "=z", ["-1"])],
        [("1.0", "x"), ("=a", "1.0"), ("b", "y", ["=a", "1.0"])],
        [("a", "x"), ("b", "y"), ("a|b", "z"), ("c", "w", ["a", "b"])],
    ],
)
def test_escaped_ids_keep_their_edges(tmp_path, concepts):
    tree = lf.Taxonomy(Concept(*fields) for fields in concepts)
    tree.save(path := tmp_path / "a.csv")
    assert lf.Taxonomy.load(path) == tree


def test_cells_with_other_delimiters_do_not_overrule_the_header(tmp_path):
    tree = lf.Taxonomy([Concept("a", 'say "b";\nc;\nd;', definition='"e";\nf;\ng;')])
    tree.save(path := tmp_path / "a.csv")
    assert lf.Taxonomy.load(path) == tree
