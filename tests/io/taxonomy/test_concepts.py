"""The concepts that each kind of ontology gives, in each of its syntaxes."""

import json

import pytest

import lear_fast as lf
from lear_fast import Concept

pytestmark = pytest.mark.filterwarnings("error")

PURL = "http://purl.obolibrary.org/obo/"
PREFIXES = f"""@prefix : <urn:t:> . @prefix obo: <{PURL}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""
TERMS = [
    Concept("T:1", "tool"),
    Concept("T:2", "toy"),
    Concept("T:3", "spade", ("T:1", "T:2"), ("digger",), 'It "digs"!'),
]
OBO = r"""[Term]
id: T:1
name: tool ! a remark
alt_id: T:10

[Term]
id: T:2
name: toy {source="us"}
is_a: T:1 {gci_relation="part_of", gci_filler="T:3"}

[Term]
id: T:3
name: spade
def: "It \"digs\"!" [T:book]
is_a: T:10!tool

[Term]
id: T:3
synonym: "digger" EXACT []
synonym: "shovel" RELATED []
is_a: T:2 {source="us"} ! toy

[Term]
id: T:4
is_obsolete: true
"""
OWL = r"""obo:T_1 a owl:Class; rdfs:label "tool"@en, "Werkzeug"@de; rdfs:subClassOf owl:Thing .
obo:T_2 a owl:Class; rdfs:label "toy";
  rdfs:subClassOf [a owl:Restriction; owl:onProperty :p; owl:someValuesFrom obo:T_1] .
obo:T_3 a owl:Class; rdfs:label "spade"; rdfs:subClassOf obo:T_2, obo:T_1;
  obo:IAO_0000115 "It \"digs\"!"; oio:hasExactSynonym "digger"; oio:hasRelatedSynonym "shovel" .
obo:T_4 a owl:Class; owl:deprecated true .
:p a owl:ObjectProperty; rdfs:label "part of" .
:mine a obo:T_3; rdfs:label "my spade" .
"""


@pytest.fixture
def turtle(write):
    pytest.importorskip("rdflib")
    return lambda text, **options: lf.Taxonomy.load(write(PREFIXES + text), **options)


def test_obo(write):
    tree = lf.Taxonomy.load(write(OBO))
    assert list(tree.values()) == TERMS
    assert "Obsolete, and left out: 1 ('T:4')\nConditional is_a, left out: 1" in str(tree)


def test_obo_graphs(write):
    nodes = [{"id": f"{PURL}T_{t.id[-1]}", "lbl": t.label, "type": "CLASS"} for t in TERMS]
    nodes[2]["meta"] = {
        "definition": {"val": TERMS[2].definition},
        "synonyms": [
            {"pred": "hasExactSynonym", "val": "digger"},
            {"pred": "hasRelatedSynonym", "val": "shovel"},
        ],
    }
    nodes += [{"id": "T:4", "type": "CLASS", "meta": {"deprecated": True}}]
    nodes += [{"id": "p", "lbl": "part of", "type": "PROPERTY"}]
    links = [(3, "is_a", 2), (3, "is_a", 1), (2, "p", 1)]
    edges = [{"sub": f"{PURL}T_{a}", "pred": p, "obj": f"{PURL}T_{b}"} for a, p, b in links]
    graph = {"nodes": nodes, "edges": edges}
    for document in ({"graphs": [graph]}, graph):
        assert list(lf.Taxonomy.load(write(json.dumps(document))).values()) == TERMS


@pytest.mark.parametrize("syntax", ["turtle", "xml", "pretty-xml", "nt", "json-ld"])
def test_owl_in_each_syntax(write, syntax):
    text = pytest.importorskip("rdflib").Graph().parse(data=PREFIXES + OWL).serialize(format=syntax)
    assert lf.Taxonomy.load(write(text)) == lf.Taxonomy(TERMS)
    found = lf.Constraints(hypernyms=write(text)).hypernyms
    assert sorted(found) == [("spade", "tool"), ("spade", "toy")]


def test_classes_that_only_their_addresses_name(turtle):
    tree = turtle("<http://example.org/a#Oak> rdfs:subClassOf <http://example.org/a#Tree> .")
    assert tree.path("http://example.org/a#Oak") == ("Tree", "Oak")


def test_skos_with_labels_as_resources(turtle):
    text = """:s a skos:ConceptScheme; skos:prefLabel "Ours" .
    :1 a skos:Concept; xl:prefLabel :l; skos:narrower :2; skos:broader :s .
    :l a xl:Label; xl:literalForm "bird"@en-GB .
    :2 a skos:Concept; skos:prefLabel "crane", "Kranich"@de; skos:broadMatch :3;
       xl:altLabel [xl:literalForm "grus"@en]; skos:definition "It wades."@en .
    :3 a skos:Concept; skos:prefLabel "crane"@en .
    :4 a skos:Concept; skos:prefLabel "dodo"; skos:broader :1; owl:deprecated true ."""
    assert list(turtle(text).values()) == [
        Concept("urn:t:1", "bird"),
        Concept("urn:t:2", "crane", ("urn:t:1",), ("grus",), "It wades."),
        Concept("urn:t:3", "crane"),
    ]
    assert turtle(text, language="de")["urn:t:2"].label == "Kranich"


def test_transitive_links_are_reduced(turtle):
    text = ":c skos:broaderTransitive :a, :b . :a a skos:Concept; skos:narrowerTransitive :b ."
    tree = turtle(text + ":b a skos:Concept .")
    assert [tree[f"urn:t:{name}"].parents for name in "abc"] == [(), ("urn:t:a",), ("urn:t:b",)]


def test_concepts_that_nothing_joins_get_a_warning(turtle):
    with pytest.warns(UserWarning, match="no skos:broader or narrower joins"):
        turtle(':a skos:prefLabel "a"; :under :b . :b skos:prefLabel "b" .')


def test_is_a_written_as_a_relationship(write):
    text = OBO.replace("is_a: ", "relationship: is_a ") + "relationship: is_about T:2\n"
    assert list(lf.Taxonomy.load(write(text)).values()) == TERMS
