import json
from pathlib import Path

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.encoders import loading

TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "oat", "milk", "green", "tea", "query", ":"]


class LookupModel:
    """A sentence-transformers folder whose ONNX graph looks up one fixed row for each token."""

    table = np.random.RandomState(0).normal(size=(len(TOKENS), 6)).astype(np.float32)

    def __init__(self, folder):
        onnx, tokenizers = pytest.importorskip("onnx"), pytest.importorskip("tokenizers")
        pytest.importorskip("onnxruntime")
        self.folder = Path(folder)
        self.write("config.json", {"max_position_embeddings": 64})
        self.write("1_Pooling/config.json", {"pooling_mode_cls_token": False})
        self.set_modules()

        vocabulary = {token: i for i, token in enumerate(TOKENS)}
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        ends = tokenizers.processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        tokenizer.post_processor = ends
        tokenizer.enable_truncation(3)  # these two settings must be ignored
        tokenizer.enable_padding(length=9)
        tokenizer.save(str(self.folder / "tokenizer.json"))

        make, types = onnx.helper, onnx.TensorProto
        graph = make.make_graph(
            [make.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
            "lookup",
            [make.make_tensor_value_info("input_ids", types.INT64, ["texts", "tokens"])],
            [make.make_tensor_value_info("last_hidden_state", types.FLOAT, ["texts", "tokens", 6])],
            [onnx.numpy_helper.from_array(self.table, "table")],
        )
        (self.folder / "onnx").mkdir()
        model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 14)])
        onnx.save(model, self.folder / "onnx/model.onnx")

    def write(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(content))

    def set_modules(self, *more):
        kinds = enumerate(["Transformer", "Pooling", *more])
        modules = [
            {"type": f"sentence_transformers.models.{kind}", "path": f"{i}_{kind}" if i else ""}
            for i, kind in kinds
        ]
        self.write("modules.json", modules)

    def rows(self, text):
        return self.table[[TOKENS.index(token) for token in ["[CLS]", *text.split(), "[SEP]"]]]

    def encode(self, text, **options):
        return lf.encode([text], self.folder, **options)[text]


@pytest.fixture
def lookup(tmp_path):
    return LookupModel(tmp_path / "model")


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setattr(loading, "_has_torch", lambda: False)


@pytest.fixture
def tiny(tmp_path):
    """A random one-layer BERT on PyTorch that pools by its first token, also saved in `folder`."""
    library = pytest.importorskip("sentence_transformers")
    import torch
    import transformers

    base = tmp_path / "base"
    base.mkdir()
    (base / "vocab.txt").write_text("\n".join(TOKENS))
    transformers.BertTokenizerFast.from_pretrained(base).save_pretrained(base)
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(TOKENS), num_hidden_layers=1, initializer_range=1.0, **sizes
    )
    transformers.BertModel(config).save_pretrained(base)
    model = library.SentenceTransformer(str(base), device="cpu")
    model[1] = type(model[1])(8, pooling_mode="cls")
    model.folder = tmp_path / "tiny"
    model.save(str(model.folder), create_model_card=False)
    return model
