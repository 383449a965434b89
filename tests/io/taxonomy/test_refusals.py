"""Small files that stand for a great deal, or that refer to something elsewhere."""

import gzip
import json
import socket
import sys

import pytest
from processes import python

import lear_fast as lf

RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:o="{}">{}</rdf:RDF>'
RDF = RDF.format("http://www.w3.org/2002/07/owl#", "{}")
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(10))
LARGE = {
    "deep.json": '{"a":' * 100_000 + "{}" + "}" * 100_000,
    "less deep.json": '{"a":' * 450 + "{}" + "}" * 450,
    "deep.yaml": "a: " + "[" * 100_000 + "]" * 100_000,
    "deep.ttl": "@prefix : <urn:a> .\n:a :b " + "[ :b " * 100_000 + "]" * 100_000 + " .",
    "aliases.yaml": "a0: &a0 [x]\n" + ALIASES,
    "entities.owl": f'<!DOCTYPE r [<!ENTITY e0 "ha">{ENTITIES}]>' + RDF.format("&e10;"),
    "long path.txt": "a > " * 50_000 + "a",
    "wide.csv": "id,parent,name" + ",x" * 5000 + "\n1,,a\n",
    "one line.txt": "a" * (5 << 20),
    "packed.json.gz": gzip.compress(b"[" + b" " * (1 << 20))
    + gzip.compress(b" " * (1 << 20)) * 2000,
}
CAPPED = """
import pathlib, openpyxl, rdflib, yaml, lear_fast as lf
from isolated import spare_memory
with spare_memory(300):
    for path in pathlib.Path().iterdir():
        try:
            lf.Taxonomy.load(path)
        except ValueError as error:
            print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_limits_refuse_under_a_cap_on_memory(write, tmp_path):
    *_, openpyxl = map(pytest.importorskip, ("rdflib", "yaml", "openpyxl"))
    for name, content in LARGE.items():
        write(content, name)
    book = openpyxl.Workbook()
    for line in range(1, 1500):
        book.active.cell(line, 16_000, "far")
    book.save(tmp_path / "sparse.xlsx")
    done = python("-c", CAPPED, cwd=tmp_path)
    refusals = done.stdout.splitlines()
    assert (done.returncode, len(refusals)) == (0, len(LARGE) + 1), done.stdout + done.stderr
    assert [line for line in refusals if "limit" not in line] == []


@pytest.fixture
def address():
    """Of a socket of our own, at which nobody may have knocked."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}/other"
        with pytest.raises(BlockingIOError):
            server.accept()


def test_imports_are_named_and_not_fetched(write, address):
    pytest.importorskip("rdflib")
    imports = f'<o:Ontology><o:imports rdf:resource="{address}"/></o:Ontology>'
    owl = RDF.format(imports + '<o:Class rdf:about="urn:a"/>')
    for text in (
        f"format-version: 1.2\nimport: {address}\n\n[Term]\nid: urn:a\n",
        owl,
        f'<!DOCTYPE rdf:RDF SYSTEM "{address}">{owl}',
    ):
        with pytest.warns(UserWarning, match=f"imports '{address}', which is not fetched"):
            assert list(lf.Taxonomy.load(write(text))) == ["urn:a"]


def test_contexts_and_entities_are_not_fetched(write, address):
    pytest.importorskip("rdflib")
    for context in (address, [{}, address], {"@import": address}, {"a": {"@context": address}}):
        with pytest.raises(ValueError, match="nothing is fetched"):
            lf.Taxonomy.load(write(json.dumps({"@context": context, "@id": "urn:a"})))
    for place in (address, write("ours", "other.txt").as_uri()):
        text = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{place}">]>' + RDF.format("&e;")
        with pytest.raises(ValueError, match="stands for another file"):
            lf.Taxonomy.load(write(text))
    with pytest.raises(OSError, match="No such file"):
        lf.Taxonomy.load(address)


def test_a_saved_model_is_no_taxonomy(tmp_path):
    lf.Vectors(["a"], [[1.0]]).save(tmp_path / "model.npz")
    with pytest.raises(ValueError, match="holds vectors or a model"):
        lf.Taxonomy.load(tmp_path / "model.npz")
