"""The concepts that each kind of ontology gives, in each of its syntaxes."""

import json
import pickle

import numpy as np
import pytest
from shops import bag

import lear_fast as lf
from lear_fast import Concept
from lear_fast.io.taxonomy import ontology
from lear_fast.lexicon.taxonomy import extended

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


# Classes that are defined by an intersection


@pytest.mark.parametrize(
    "axiom",
    [
        ":c owl:equivalentClass [owl:intersectionOf (obo:T_3 [owl:onProperty :p])] .",
        ":c rdfs:subClassOf [owl:intersectionOf ([owl:intersectionOf (obo:T_3)] owl:Thing)] .",
        "[owl:intersectionOf (obo:T_3 obo:T_1)] owl:equivalentClass :c .",
        ":c owl:intersectionOf (obo:T_3 [owl:unionOf (:x :y)]) .",
    ],
)
def test_the_genus_is_a_parent_in_owl(turtle, axiom):
    assert turtle(OWL + ":c a owl:Class . " + axiom)["urn:t:c"].parents == ("T:3",)


@pytest.mark.parametrize(
    ("tags", "parents"),
    [
        ("intersection_of: T:3 ! spade\nintersection_of: part_of T:1", ("T:3",)),
        ("is_a: T:1\nintersection_of: T:2", ("T:1", "T:2")),
        ("is_a: T:3\nintersection_of: T:1", ("T:3",)),
        ("is_a: T:3\nintersection_of: ELSEWHERE:1", ("T:3",)),
    ],
)
def test_the_genus_is_a_parent_in_obo_unless_implied(write, tags, parents):
    assert lf.Taxonomy.load(write(f"{OBO}[Term]\nid: T:5\n{tags}\n"))["T:5"].parents == parents


def test_the_genus_is_a_parent_in_obo_graphs(write):
    graph = {
        "nodes": [{"id": name, "lbl": name} for name in "ab"],
        "logicalDefinitionAxioms": [{"definedClassId": "b", "genusIds": ["a"]}],
    }
    assert lf.Taxonomy.load(write(json.dumps({"graphs": [graph]})))["b"].parents == ("a",)


@pytest.mark.parametrize("seed", range(5))
def test_transitive_reduction_agrees_with_matrix_powers(monkeypatch, seed):
    monkeypatch.setattr(ontology, "_BITS", 7)
    rng = np.random.default_rng(seed)
    order = rng.permutation(30)
    graph = np.tril(rng.random((30, 30)) < 0.15, -1)[order][:, order].astype(float)
    longer = sum(np.linalg.matrix_power(graph, steps) for steps in range(2, 30))
    edges = list(map(tuple, np.argwhere(graph).tolist()))
    found = ontology.without_implied(edges[::2], edges[1::2])
    assert found == [edge for edge in edges[::2] if not longer[edge]]


def test_a_cycle_does_not_remove_every_parent():
    assert ontology.without_implied([("c", "a"), ("c", "b")], [("a", "b"), ("b", "a")])


# RDF


@pytest.mark.parametrize(
    "text",
    [
        ":b :kindOf :a . :kindOf rdfs:subPropertyOf skos:broader .",
        ":a :q :b . :q rdfs:subPropertyOf :p . :p rdfs:subPropertyOf skos:narrower, :q .",
        ":b <http://purl.org/iso25964/skos-thes#broaderGeneric> :a .",
        ":b skos:broader :a . :a skos:broadMatch :b . "
        "skos:broadMatch rdfs:subPropertyOf skos:broader .",
    ],
)
def test_subproperties_of_broader_give_edges(turtle, text):
    tree = turtle(":a a skos:Concept . :b a skos:Concept . " + text)
    assert [concept.parents for concept in tree.values()] == [(), ("urn:t:a",)]


def test_language_outranks_the_label_property(turtle):
    text = ':c rdfs:subClassOf obo:T_1; rdfs:label "C0042"; skos:prefLabel "rake"@en-GB .'
    assert turtle(OWL + text)["urn:t:c"].label == "rake"


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "windows-1252"])
def test_xml_declares_its_encoding(write, encoding):
    graph = pytest.importorskip("rdflib").Graph().parse(data=PREFIXES + ':a skos:prefLabel "thé" .')
    text = graph.serialize(format="xml").replace("utf-8", encoding)
    assert lf.Taxonomy.load(write(text.encode(encoding), "a.rdf"))["urn:t:a"].label == "thé"


def test_relative_iris_stay_relative(turtle, write):
    assert list(turtle("<#a> a skos:Concept . <b> skos:broader <#a> .")) == ["#a", "b"]
    document = {"@id": "#a", "http://www.w3.org/2004/02/skos/core#prefLabel": "a"}
    assert list(lf.Taxonomy.load(write(json.dumps(document)))) == ["#a"]


def test_malformed_literals_print_nothing(turtle, caplog):
    xsd = "http://www.w3.org/2001/XMLSchema#"
    turtle(f':a skos:prefLabel "a"; :on "3 May"^^<{xsd}date>; :ok "?"^^<{xsd}boolean> .')
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PREFIXES + ":g {\n :a skos:broader :b .\n}", "a.trig"),
        (PREFIXES + "GRAPH :g { :a skos:broader :b }", "a.ttl"),
        ("<urn:a> <urn:p> <urn:b> <urn:g> .\n", "a.nq"),
    ],
)
def test_named_graphs_are_refused_by_name(write, text, name):
    pytest.importorskip("rdflib")
    with pytest.raises(ValueError, match="TriG, N-Quads"):
        lf.Taxonomy.load(write(text, name))


def test_annotations_in_nodes_of_their_own(turtle):
    tree = turtle("""oio:Synonym a owl:Class . :1 a owl:Class; rdfs:label "Body_Part" .
    :2 a owl:Class; rdfs:label "Lower_Lip"; rdfs:subClassOf :1; oio:hasDefinition :d;
       oio:hasExactSynonym [rdfs:label "Labium"];
       oio:hasRelatedSynonym :s, [rdfs:label "Lower Lip"] .
    :s rdfs:label "Underlip" . :d a oio:Definition; rdfs:label "Below the mouth." .""")
    assert list(tree.values()) == [
        Concept("urn:t:1", "Body Part"),
        Concept("urn:t:2", "Lower Lip", ("urn:t:1",), ("Labium",), "Below the mouth."),
    ]
    assert tree.related_names("urn:t:2") == ["Underlip"]


@pytest.mark.parametrize(("root", "related"), [("gene", ["IL 2"]), ("any gene", [])])
def test_underscores_are_kept_in_other_ontologies(turtle, root, related):
    tree = turtle(f':1 rdfs:label "{root}" . :2 rdfs:label "IL_2"; rdfs:subClassOf :1 .')
    assert (tree["urn:t:2"].label, tree.related_names("urn:t:2")) == ("IL_2", related)


# OBO syntax


def test_obo_comments_continued_lines_and_synonym_types(write):
    text = """synonymtypedef: uk "British" EXACT
synonymtypedef: lay "Lay term"
[Term]
id: T:1! a note
name: Yahoo! Mail ! a note
comment: this is not a tag: \\
is_a: T:2
[Term]
id: T:2
name: grey \\
goo
def: "A path, C:\\\\" []
synonym: "gray goo" RELATED uk []
synonym: "slime" RELATED lay []
relationship: part_of T:1
is_a: T:1!x
"""
    tree = lf.Taxonomy.load(write(text, "a.obo"))
    assert list(tree.values()) == [
        Concept("T:1", "Yahoo! Mail"),
        Concept("T:2", "grey goo", ("T:1",), ("gray goo",), "A path, C:\\"),
    ]
    assert "Relationships other than is_a, left out: 1 ('part_of')" in str(tree)


def test_obo_has_the_line_limit(write):
    with pytest.raises(ValueError, match=r"line 3: .*limit of 4 MiB"):
        lf.Taxonomy.load(write("[Term]\nid: a\nname: " + "x" * (5 << 20), "a.obo"))


# Related names and retired ids


def test_related_names_and_replacements_in_obo(write):
    text = OBO + "replaced_by: T:5\n[Term]\nid: T:5\nis_obsolete: true\nreplaced_by: T:10\n"
    tree = lf.Taxonomy.load(write(text + "[Term]\nid: T:6\nis_obsolete: true\nreplaced_by: T:6\n"))
    larger = extended(tree, [Concept("T:7", "rake", "T:1")])
    for found in (tree, pickle.loads(pickle.dumps(tree)), larger):
        assert [found.related_names(f"T:{n}") for n in (1, 2, 3)] == [[], [], ["shovel"]]
        assert [found.replacements(f"T:{n}") for n in (10, 4, 5, 6)] == [["T:1"]] * 3 + [[]]
    with pytest.raises(KeyError, match="not an obsolete or alternative id"):
        tree.replacements("T:1")


def test_related_names_and_replacements_in_rdf(turtle):
    tree = turtle(OWL + 'obo:T_4 obo:IAO_0100001 obo:T_2 . obo:T_1 oio:hasAlternativeId "T:10" .')
    assert tree.related_names("T:3") == ["shovel"]
    assert (tree.replacements("T:4"), tree.replacements("T:10")) == (["T:2"], ["T:1"])
    tree = turtle(""":a skos:prefLabel "tea"; skos:hiddenLabel "tee", "thé"@fr, "tea" .
    :b skos:prefLabel "tay"; owl:deprecated true; <http://purl.org/dc/terms/isReplacedBy> :a .
    :b skos:broader :a .""")
    assert (tree.related_names("urn:t:a"), tree.replacements("urn:t:b")) == (["tee"], ["urn:t:a"])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_saved_placer_keeps_them(write, tmp_path):
    lf.Placer(bag).fit(lf.Taxonomy.load(write(OBO))).save(tmp_path / "a.npz")
    tree = lf.Placer.load(tmp_path / "a.npz", encoder=bag).taxonomy
    assert (tree.related_names("T:3"), tree.replacements("T:10")) == (["shovel"], ["T:1"])
