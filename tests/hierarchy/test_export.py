import json
import re
import subprocess
import sys

import made_up
import numpy as np
import pytest

from lear_fast.hierarchy.estimator import HierarchyEncoder, model_of
from lear_fast.hierarchy.export import dense_layers

TEXTS = ["leafa leafb tea", "saw hat", "unheard of"]


def test_plain_layers_hold_the_network(model):
    rows = made_up.encoder(TEXTS)
    for layer in dense_layers(model_of(model).network):
        if layer is None:
            rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        else:
            rows = rows @ layer[0].T + layer[1]
            rows = np.maximum(rows, 0) if layer[2].endswith("ReLU") else rows
    np.testing.assert_allclose(rows, model.encode(TEXTS), atol=1e-5)


def test_a_function_cannot_be_exported(model, tmp_path):
    with pytest.raises(ValueError, match="the encoder is a function"):
        model.export(tmp_path / "out")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def library():
    return pytest.importorskip("sentence_transformers")


@pytest.fixture(scope="module")
def base(library, tmp_path_factory):
    """The folder of a random one-layer BERT, with no sentence-transformers modules."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("base")
    words = sorted({w for c in made_up.concepts() for w in c.label.lower().split()})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "query", *words]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def fitted(base):
    return HierarchyEncoder(base, prefix="query ", threads=1).fit(made_up.taxonomy())


def assert_loads_with_the_same_vectors(library, folder, model):
    modules = json.loads((folder / "modules.json").read_text())
    assert all(module["type"].startswith("sentence_transformers.") for module in modules)
    loaded = library.SentenceTransformer(str(folder), device="cpu")
    np.testing.assert_allclose(loaded.encode(TEXTS), model.encode(TEXTS), atol=1e-4)


def test_a_folder_with_a_prefix(library, fitted, tmp_path):
    fitted.export(tmp_path / "new" / "out")
    assert_loads_with_the_same_vectors(library, tmp_path / "new" / "out", fitted)
    concepts = json.loads((tmp_path / "new/out/concepts.json").read_text())
    assert (np.load(tmp_path / "new/out/concepts.npy") == fitted.vectors_[concepts["ids"]]).all()
    assert concepts["labels"] == [concept.label for concept in made_up.concepts()]


def test_a_loaded_model(library, base, fitted, tmp_path):
    fitted.save(tmp_path / "model.npz")
    loaded = library.SentenceTransformer(str(base), device="cpu")
    HierarchyEncoder.load(tmp_path / "model.npz", loaded).export(tmp_path / "out")
    assert_loads_with_the_same_vectors(library, tmp_path / "out", fitted)


def test_the_model_card_s_code_runs(fitted, tmp_path, monkeypatch):
    fitted.export(tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search("```python(.*?)```", (tmp_path / "README.md").read_text(), re.S)[1], names)
    space = fitted.vectors_
    expected = space.entailment(fitted.encode("a new text")[0], space.words)
    np.testing.assert_allclose(names["entailment"][0], expected, atol=1e-4)
    assert (names["probability"][0] > fitted.probability("a new text", space.words) - 1e-3).all()


def test_only_an_earlier_export_is_replaced(fitted, base, tmp_path):
    fitted.export(tmp_path / "out")
    fitted.export(tmp_path / "out")
    (tmp_path / "out" / "notes.txt").write_text("mine")
    for target in (tmp_path / "out", tmp_path / "out" / "notes.txt", base):
        with pytest.raises(FileExistsError):
            fitted.export(target)
    assert (tmp_path / "out" / "notes.txt").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_the_default_encoder_is_exported_without_pytorch(workload, library, tmp_path):
    # The workload's presence says that this machine may fetch outside data: here, the encoder.
    pytest.importorskip("onnxruntime")
    script = """if True:
        import sys
        import numpy as np
        import lear_fast as lf
        from lear_fast import data
        from lear_fast.hierarchy.estimator import HierarchyEncoder
        sys.modules["torch"] = sys.modules["sentence_transformers"] = None
        model = HierarchyEncoder().fit(data.sample_taxonomy())
        model.export("out")
        texts = ["oat milk", "a golden retriever"]
        np.save("ours.npy", model.encode(texts))
        np.testing.assert_allclose(lf.encode(texts, "out").matrix, model.encode(texts), atol=1e-4)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    loaded = library.SentenceTransformer(str(tmp_path / "out"), device="cpu")
    theirs = loaded.encode(["oat milk", "a golden retriever"])
    np.testing.assert_allclose(theirs, np.load(tmp_path / "ours.npy"), atol=1e-4)
