"""The sample files beside the public data, each with its expected result."""

import json

import pytest

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("ignore")


def check(path, case):
    options = case.get("options", {})
    if case["read"] == "vectors":
        vectors = lf.load(path, **{name: path.with_name(file) for name, file in options.items()})
        assert list(vectors.words) == case.get("words")
        assert vectors.matrix.tolist() == [pytest.approx(row) for row in case["matrix"]]
    elif case["read"] == "taxonomy":
        tree = lf.Taxonomy.load(path, **options)
        edges = sorted([c.label, tree[parent].label] for c in tree.values() for parent in c.parents)
        assert (len(tree), edges) == (case.get("concepts"), case.get("edges"))
        assert all(tree[name].label == label for name, label in case.get("ids", {}).items())
        for label, synonyms in case.get("synonyms", {}).items():
            assert sorted(tree.find(label)[0].synonyms) == synonyms
    else:
        pairs = getattr(lf.Constraints(**{case["read"]: path}), case["read"])
        assert sorted(map(sorted if case["read"] == "synonyms" else list, pairs)) == case["pairs"]


def test_every_case(data_dir):
    if not (index := data_dir.parent / "cases" / "expected.json").exists():
        pytest.skip("needs a folder `cases` beside LEAR_FAST_DATA")
    for module in ("openpyxl", "pyarrow", "rdflib", "yaml"):
        pytest.importorskip(module)
    wrong = []
    for name, case in json.loads(index.read_text("utf-8")).items():
        try:
            check(index.with_name(name), case)
        except ValueError as error:
            wrong += [] if case.get("error") else [(name, str(error))]
        except AssertionError as error:
            wrong.append((name, str(error)))
    assert wrong == []
