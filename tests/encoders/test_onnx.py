"""Sentence models on ONNX Runtime, against NumPy and against sentence-transformers."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lear_fast as lf
from lear_fast.encoders import loading

TEXTS = [
    *(f"{'very ' * (i % 5)}old cheese number {i}" for i in range(40)),
    "",
    " Crème BRÛLÉE\t東京 ",
    "a long text " * 70 + "whose end is past 128 tokens, but within the model's limit",
    "a longer text " * 200,
]


@pytest.fixture(scope="module")
def graph():
    pytest.importorskip("onnxruntime")
    try:
        lf.encode("dog")
    except OSError:
        pytest.skip(f"needs the model {loading.DEFAULT}")
    return loading.onnx_file(loading.DEFAULT)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_mean_tokens": True}, lambda rows: rows.mean(0)),
        ({"pooling_mode_cls_token": True}, lambda rows: rows[0]),
        ({"pooling_mode": "lasttoken"}, lambda rows: rows[-1]),
        ({"pooling_mode": ["mean", "max"]}, lambda rows: [*rows.mean(0), *rows.max(0)]),
        ({"pooling_mode": "mean_sqrt_len_tokens"}, lambda rows: rows.sum(0) / 2),
        ({"pooling_mode": "weightedmean"}, lambda rows: np.average(rows, 0, [1, 2, 3, 4])),
    ],
)
def test_the_models_own_pooling_is_used(lookup, config, pool):
    lookup.write("1_Pooling/config.json", config)
    assert_allclose(lookup.encode("oat milk"), pool(lookup.rows("oat milk")), atol=1e-6)


def test_a_prefix_replaces_the_default_prompt(lookup):
    prompts = {"prompts": {"q": "query: "}, "default_prompt_name": "q"}
    lookup.write("config_sentence_transformers.json", prompts)
    assert_allclose(lookup.encode("tea"), lookup.rows("query : tea").mean(0), atol=1e-6)
    assert_allclose(lookup.encode("tea", prefix="oat "), lookup.rows("oat tea").mean(0), atol=1e-6)


@pytest.mark.parametrize(
    ("file", "config"),
    [
        ("sentence_bert_config.json", {"max_seq_length": 5}),
        ("tokenizer_config.json", {"model_max_length": 5}),
        ("config.json", {"max_position_embeddings": 5}),
    ],
)
def test_the_models_own_length_limit_is_used(lookup, file, config):
    lookup.write(file, config)
    expected = lookup.rows("green oat tea").mean(0)
    assert_allclose(lookup.encode("green oat tea milk milk"), expected, atol=1e-6)


def test_a_model_is_loaded_once_until_its_folder_changes(lookup):
    first = loading.load_model(str(lookup.folder))
    assert loading.load_model(str(lookup.folder)) is first
    lookup.write("2_Normalize/config.json", {})
    lookup.set_modules("Normalize")
    assert np.linalg.norm(lookup.encode("tea")) == pytest.approx(1)


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model.onnx", "1_Pooling/config.json"])
@pytest.mark.parametrize("fault", ["missing", "truncated"])
def test_a_damaged_folder_is_named(lookup, without_torch, capfd, file, fault):
    path = lookup.folder / file
    content = path.read_bytes()
    path.unlink()
    if fault == "truncated":
        path.write_bytes(content[: len(content) // 2])
    with pytest.raises(OSError, match=r"cannot load the encoder '.*model'"):
        lookup.encode("tea")
    assert capfd.readouterr().err == ""


def test_a_module_that_only_pytorch_runs_is_refused(lookup):
    lookup.set_modules("LSTM")
    with pytest.raises(OSError, match=r"LSTM module needs PyTorch.*\[encode\]"):
        lookup.encode("tea")


def test_custom_code_is_refused(lookup):
    lookup.write("modules.json", [{"type": "own.Transformer", "path": ""}])
    with pytest.raises(OSError, match="trust_remote_code=True"):
        lookup.encode("tea")


def test_a_missing_runtime_says_what_to_install(monkeypatch, without_torch):
    monkeypatch.setattr(loading, "_has_onnx", lambda: False)
    with pytest.raises(ImportError, match=r"\[onnx\]"):
        lf.encode("tea")


def test_the_default_models_bits_depend_on_neither_threads_nor_batch(graph):
    together = lf.encode(TEXTS, threads=3).matrix
    assert_array_equal(lf.encode(TEXTS, threads=1).matrix, together)
    assert_array_equal([lf.encode([text]).matrix[0] for text in TEXTS], together)
    assert lf.encode(["a\ud800", "long " * 30_000]).matrix.any(axis=1).all()


def test_the_default_model_needs_no_pytorch_and_once_cached_no_network(graph):
    script = (
        "import socket, sys, lear_fast as lf; socket.socket.connect = lambda *_: sys.exit(1); "
        "print(lf.encode('a dog').matrix[0, :3].tolist()); sys.exit('torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script])
    # As sentence-transformers gives them.
    assert_allclose(json.loads(printed), [-0.014369, 0.000666, 0.033596], atol=1e-5)


def test_the_default_model_agrees_with_sentence_transformers(graph):
    library = pytest.importorskip("sentence_transformers")
    model = library.SentenceTransformer(str(loading.model_folder(loading.DEFAULT)), device="cpu")
    assert_allclose(lf.encode(TEXTS).matrix, model.encode(TEXTS), atol=1e-5)


def test_a_saved_pipeline_agrees_with_sentence_transformers(graph, tmp_path, without_torch):
    library = pytest.importorskip("sentence_transformers")
    import torch
    from sentence_transformers.models import Dense, Normalize, Pooling

    torch.manual_seed(0)
    base = library.SentenceTransformer(str(loading.model_folder(loading.DEFAULT)), device="cpu")
    base.max_seq_length = 20
    modes = ["cls", "max", "mean", "mean_sqrt_len_tokens", "weightedmean", "lasttoken"]
    modules = [
        base[0],
        Pooling(384, pooling_mode=modes, include_prompt=False),
        Normalize(),
        Dense(6 * 384, 32, activation_function=torch.nn.GELU(), use_residual=True),
        Dense(32, 16, bias=False),
    ]
    prompts = {"prompts": {"q": "query: "}, "default_prompt_name": "q"}
    model = library.SentenceTransformer(modules=modules, device="cpu", truncate_dim=12, **prompts)
    model.save(str(tmp_path), create_model_card=False)
    shutil.copy(graph, tmp_path / "model.onnx")
    texts = TEXTS[-8:]
    assert_allclose(lf.encode(texts, tmp_path).matrix, model.encode(texts), atol=1e-5)
