"""Alignments and matches as SSSOM, written and read back."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviews import suggestion

import lear_fast as lf
from lear_fast.io import sssom
from lear_fast.io.labels import Pair, read_examples, read_pairs
from lear_fast.review import export
from lear_fast.review.entries import Entry, Results

SOURCE_IDS = ["1", "Tea > Green | 50%", "MA:0000001", "http://a.example/x#Lip", "5", "6"]
TARGET_IDS = ["1", "https://b.example/c/2/", "SKU:3", "http://purl.obolibrary.org/obo/HP_0000118"]
SOURCE = lf.Taxonomy(lf.Concept(id, f'=Caf\xe9 "#{n}"\n\t') for n, id in enumerate(SOURCE_IDS))
TARGET = lf.Taxonomy(lf.Concept(id, f"t{n}") for n, id in enumerate(TARGET_IDS))
KNOWN = [
    Pair(SOURCE_IDS[0], TARGET_IDS[1], "none"),
    Pair(SOURCE_IDS[3], TARGET_IDS[3], "narrower"),
    Pair("6", None, "none"),
]
EXPECTED = [
    KNOWN[0],
    ("1", "1", "exact"),
    (SOURCE_IDS[1], TARGET_IDS[1], "broader"),
    (SOURCE_IDS[2], "SKU:3", "exact"),
    KNOWN[1],
    ("5", None, "none"),
    KNOWN[2],
]


def found(*triples):
    return [suggestion(TARGET, TARGET_IDS[n], p, relation=relation) for n, p, relation in triples]


def alignment():
    answers = [
        found((1, 0.6, "exact"), (0, 0.3, "exact")),
        found((1, 0.8, "broader"), (0, 0.1, "exact")),
        *(found((2, 1e-7, "exact")), found((0, 0.9, "exact")), [], found((0, 0.9, "exact"))),
    ]
    entries = [
        Entry(SOURCE[id].label, some, row, id)
        for row, (id, some) in enumerate(zip(SOURCE, answers, strict=True), 1)
    ]
    return Results("align", TARGET, entries, "", source=SOURCE, examples=KNOWN)


def matches():
    entries = [Entry("green tea", found((1, 0.7, None), (0, 0.1, None)), 2), Entry("qqq", [], 3)]
    return Results("match", TARGET, entries, "")


def table(path):
    lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t"))


def test_an_alignment_has_the_known_pairs_and_each_first_suggestion(tmp_path):
    export.save(alignment(), path := tmp_path / "a.SSSOM.tsv")
    names = ("subject_id", "predicate_modifier", "predicate_id", "object_id", "confidence")
    assert [" ".join(filter(None, map(row.get, names))) for row in table(path)] == [
        "source:1 Not skos:exactMatch target1:2/ 1.000000",
        "source:1 skos:exactMatch target:1 0.300000",
        "source:Tea%20%3E%20Green%20%7C%2050%25 skos:broadMatch target1:2/ 0.800000",
        "MA:0000001 skos:exactMatch SKU:3 0.000000",
        "source2:Lip skos:narrowMatch HP:0000118 1.000000",
        "source:5 skos:exactMatch sssom:NoTermFound",
        "source:6 skos:exactMatch sssom:NoTermFound",
    ]
    assert table(path)[0]["subject_label"] == '\'=Caf\xe9 "#0"'
    with pytest.warns(UserWarning, match="4 mappings were predicted"):
        assert read_pairs(path, SOURCE, TARGET) == EXPECTED


def test_a_threshold_and_prefixes(tmp_path):
    prefixes = {"source": "https://shop.example/", "b": "https://b.example/"}
    export.save(alignment(), path := tmp_path / "a.sssom.tsv", 0.5, prefixes)
    assert prefixes.items() <= sssom.read_prefixes(path.read_text("utf-8").splitlines()).items()
    assert [row["object_id"] for row in table(path)][:3] == ["b:c/2/", "b:c/2/", "HP:0000118"]
    with pytest.raises(ValueError, match="not a valid prefix"):
        export.save(alignment(), path, None, {"source": "shop"})


def test_matches_come_back_as_examples(tmp_path):
    export.save(matches(), path := tmp_path / "a.sssom.tsv.gz")
    with pytest.warns(UserWarning, match="predicted"):
        assert read_examples(path, TARGET) == [("green tea", TARGET_IDS[1])]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("results", [alignment, matches])
def test_the_sssom_package_validates_the_file(tmp_path, caplog, results):
    parsers = pytest.importorskip("sssom.parsers")
    from sssom.validators import validate

    export.save(results(), path := tmp_path / "a.sssom.tsv")
    mappings = parsers.parse_sssom_table(path)
    assert not any(report.results for report in validate(mappings).values())
    # It drops a malformed mapping rather than failing.
    assert len(parsers.to_mapping_set_document(mappings).mapping_set.mappings) == len(table(path))
    iris = {mappings.converter.expand(id) for id in mappings.df["object_id"]}
    assert TARGET_IDS[1] in iris and None not in iris
    assert not caplog.text


FOREIGN = """\
# curie_map:
#   mouse: "http://mouse.example/onto#"
#   NCI: http://human.example/NCI_
# license: https://example.org/licence
subject_id\tpredicate_id\tobject_id\tpredicate_modifier\tmapping_justification
mouse:7\towl:equivalentClass\tNCI:C1\t\tsemapv:ManualMappingCuration
mouse:8\tskos:exactMatch\tNCI:C2\tNot\tsemapv:ManualMappingCuration
mouse:8\tskos:broadMatch\tNCI:C2\t\tsemapv:ManualMappingCuration
mouse:8\tskos:relatedMatch\tNCI:C1\t\tsemapv:ManualMappingCuration
mouse:9\tskos:exactMatch\tNCI:C1\t\tsemapv:ManualMappingCuration
"""


@pytest.mark.parametrize("source", ["http://mouse.example/onto#{}", "mouse:{}", "{}"])
@pytest.mark.parametrize("target", ["http://human.example/NCI_C{}", "NCI_C{}"])
def test_another_tools_file_is_read_by_any_form_of_id(write, source, target):
    sources, targets = [source.format(n) for n in (7, 8)], [target.format(n) for n in (1, 2)]
    with pytest.warns(UserWarning) as caught:
        pairs = read_pairs(write(FOREIGN, "theirs.tsv"), sources, targets)
    assert pairs == list(zip(sources, targets, ["exact", "broader"], strict=True))
    assert ["mouse:9" in str(caught[0].message), "relatedMatch" in str(caught[1].message)] == [1, 1]


def test_a_file_in_the_other_direction_is_refused(write):
    path = write("subject_id\tpredicate_id\tobject_id\ntarget:1\tskos:broadMatch\tsource:1\n")
    with pytest.raises(ValueError, match="from the source to the target"):
        read_pairs(path, ["1"], ["1"])


PARTS = ["a", "A", "1", ":", "/", "#", "%41", " ", "\xe9", "|", "source", "http://x/", "urn:", "_"]


@given(st.lists(st.lists(st.sampled_from(PARTS), min_size=1).map("".join), min_size=1, unique=True))
def test_any_ids_come_back_from_their_curies(ids):
    curies = sssom.Curies({})
    short = [curies.shorten(id, "source") for id in ids]
    assert all(curie.partition(":")[0] in curies.declared and " " not in curie for curie in short)
    assert sssom.find_ids(short, curies.declared, ids, "source") == ids
