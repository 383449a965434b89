"""An incomplete cache is completed from the hub, which is mocked here."""

import shutil
from types import SimpleNamespace

import pytest
from numpy.testing import assert_allclose

import lear_fast as lf
from lear_fast.encoders import loading
from lear_fast.encoders.hub import list_folder

NAME, COMMIT = "example/lookup", "a" * 40


class Hub:
    def __init__(self, source, cache):
        self.source, self.online, self.downloads = source, True, []
        self.root = cache / "models--example--lookup"
        self.snapshot = self.root / "snapshots" / COMMIT

    def model_info(self, name, **_):
        if not self.online:
            raise ConnectionError("no network")
        files = list_folder(self.source)
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=file) for file in files])

    def hf_hub_download(self, name, file, **_):
        self.model_info(name)
        self.downloads.append(file)
        for path in (self.snapshot / file, self.root / "refs/main"):
            path.parent.mkdir(parents=True, exist_ok=True)
        (self.root / "refs/main").write_text(COMMIT)
        return shutil.copy(self.source / file, self.snapshot / file)

    def fill_cache(self, lacking):
        for file in set(list_folder(self.source)) - set(lacking):
            self.hf_hub_download(NAME, file)
        self.downloads.clear()


@pytest.fixture
def hub(lookup, tmp_path, monkeypatch):
    library = pytest.importorskip("huggingface_hub")
    lookup.write("1_Pooling/config.json", {"pooling_mode": "max"})
    mock = Hub(lookup.folder, tmp_path / "hub")
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    for name in ("model_info", "hf_hub_download"):
        monkeypatch.setattr(library, name, getattr(mock, name))
    return mock


def encode_afresh():
    loading._load.cache_clear()
    return lf.encode("oat milk", NAME).matrix[0]


@pytest.mark.parametrize(
    "lacking",
    [["tokenizer.json", "1_Pooling/config.json"], ["modules.json", "1_Pooling/config.json"]],
    ids=["interrupted", "filled by transformers"],
)
def test_missing_files_are_fetched(hub, lookup, lacking):
    hub.fill_cache(lacking)
    assert_allclose(encode_afresh(), lookup.rows("oat milk").max(0))
    assert sorted(hub.downloads) == sorted(lacking)


def test_only_the_first_use_needs_the_network(hub, lookup):
    hub.online = False
    with pytest.raises(OSError, match=r"no network.*first use"):
        encode_afresh()
    hub.online = True
    encode_afresh()
    hub.online = False
    assert_allclose(encode_afresh(), lookup.rows("oat milk").max(0))


def test_a_cache_that_another_program_filled_works_offline(hub, lookup):
    hub.fill_cache([])
    hub.online = False
    assert_allclose(encode_afresh(), lookup.rows("oat milk").max(0))
    (hub.snapshot / "modules.json").unlink()
    with pytest.warns(UserWarning, match=r"no modules\.json"):
        encode_afresh()
