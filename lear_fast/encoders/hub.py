"""A model's files on the Hugging Face Hub, and their copies in its local cache.

A cached snapshot may be incomplete: a download was interrupted, or another library fetched only
what it needed. So the hub's list of a commit's files is stored once, and the snapshot is checked
against it. A complete snapshot needs no network.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..io.files import writing
from ..support.checks import import_extra
from ..support.messages import warn


class Repository:
    """The repository `name` at a commit: by default the cached one, or else the latest."""

    def __init__(self, name: str, commit: str | None = None) -> None:
        self._hub: Any = import_extra("huggingface_hub", "onnx")
        constants = import_extra("huggingface_hub.constants", "onnx")
        self.name = name
        self._cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME") or constants.HF_HUB_CACHE
        key = f"models--{name.replace('/', '--')}"
        self._root = Path(self._cache, key)
        self._listings = Path(constants.HF_ASSETS_CACHE, "lear_fast", key)
        self._commit = commit or self._cached_commit() or self._latest_commit()
        self.folder = self._root / "snapshots" / self._commit
        self.files = self._list_files()

    def fetch(self, files: Iterable[str]) -> Path:
        """Download those of `files` that the snapshot lacks, and return its folder."""
        for file in files:
            if not (self.folder / file).exists():
                self._hub.hf_hub_download(
                    self.name, file, revision=self._commit, cache_dir=self._cache
                )
        return self.folder

    def _cached_commit(self) -> str | None:
        reference = self._root / "refs" / "main"
        return reference.read_text().strip() if reference.exists() else None

    def _latest_commit(self) -> str:
        """Return the latest commit, and record it in the cache by downloading one small file."""
        files = [sibling.rfilename for sibling in self._hub.model_info(self.name).siblings]
        for file in ("modules.json", "config.json"):
            if file in files:
                path = self._hub.hf_hub_download(self.name, file, cache_dir=self._cache)
                return Path(path).parent.name
        raise ValueError("it has neither modules.json nor config.json")

    def _list_files(self) -> list[str]:
        listing = self._listings / f"{self._commit}.json"
        if listing.exists():
            return list(json.loads(listing.read_bytes()))
        try:
            info = self._hub.model_info(self.name, revision=self._commit, timeout=10)
        except Exception:  # the type depends on the hub's HTTP client
            if not self.folder.is_dir():
                raise
            return self._cached_files()
        files = [sibling.rfilename for sibling in info.siblings]
        with suppress(OSError):  # a read-only cache
            listing.parent.mkdir(parents=True, exist_ok=True)
            with writing(listing) as stream:
                stream.write(json.dumps(files).encode())
        return files

    def _cached_files(self) -> list[str]:
        files = list_folder(self.folder)
        if "config.json" in files and "modules.json" not in files:
            warn(
                f"the cached copy of {self.name} has no modules.json, and the hub cannot be "
                "reached to check whether it should: its token vectors are pooled by their mean"
            )
        return files


def list_folder(folder: Path) -> list[str]:
    """List the files of a model's folder, down to the depth of a module's ONNX file."""
    paths = (path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern))
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())
