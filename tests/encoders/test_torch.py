"""Sentence models on PyTorch."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lear_fast as lf
from lear_fast.encoders.encoder import Encoder

TEXTS = ["oat milk", "green tea", "green oat tea", "", "milk " * 600]


def test_a_model_gives_its_own_vectors_on_any_number_of_threads(tiny):
    one = lf.encode(TEXTS, tiny.folder, threads=1).matrix
    assert_allclose(one, tiny.encode(TEXTS), atol=1e-5)
    assert_array_equal(lf.encode(TEXTS, tiny, threads=3).matrix, one)
    assert str(Encoder(tiny, "")) == "a loaded model"


def test_a_prefix_replaces_the_default_prompt(tiny):
    tiny.prompts, tiny.default_prompt_name = {"q": "query: "}, "q"
    assert_allclose(lf.encode(TEXTS, tiny).matrix, tiny.encode(TEXTS), atol=1e-5)
    expected = tiny.encode(TEXTS, prompt="tea ")
    assert_allclose(lf.encode(TEXTS, tiny, prefix="tea ").matrix, expected, atol=1e-5)


def test_a_router_with_a_static_route(tiny):
    from sentence_transformers.models import Router, StaticEmbedding

    static = StaticEmbedding(tiny.tokenizer, embedding_dim=8)
    router = Router.for_query_document([tiny[0], tiny[1]], [static])
    model = type(tiny)(modules=[router], device="cpu")
    assert_allclose(lf.encode(TEXTS[:3], model).matrix, model.encode(TEXTS[:3]), atol=1e-5)


def test_threads_share_a_model_and_pytorchs_setting_is_restored(tiny):
    import torch

    before, expected = torch.get_num_threads(), tiny.encode(TEXTS)
    torch.set_num_threads(3)
    try:
        with ThreadPoolExecutor(4) as pool:
            for vectors in pool.map(lambda _: lf.encode(TEXTS, tiny, threads=2), range(12)):
                assert_allclose(vectors.matrix, expected, atol=1e-5)
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_a_folder_without_its_vocabulary(tiny):
    for name in ("tokenizer.json", "vocab.txt"):
        (tiny.folder / name).unlink(missing_ok=True)
    with pytest.raises(OSError, match=r"cannot load the encoder '.*tiny'"):
        lf.encode(TEXTS, tiny.folder)


def test_truncated_weights(tiny):
    weights = tiny.folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:3000])
    with pytest.raises(OSError, match=r"cannot load the encoder '.*tiny'"):
        lf.encode(TEXTS, tiny.folder)


def test_custom_code_is_refused(tiny):
    modules = json.loads((tiny.folder / "modules.json").read_text())
    modules[1]["type"] = "own.Pooling"
    (tiny.folder / "modules.json").write_text(json.dumps(modules))
    (tiny.folder / "own.py").write_text("raise SystemExit\n")
    with pytest.raises(OSError, match="trust_remote_code=True"):
        lf.encode(TEXTS, tiny.folder)


def test_a_folder_that_holds_no_model(tiny, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(OSError, match="cannot load the encoder"):
        lf.encode(TEXTS, tmp_path / "empty")
