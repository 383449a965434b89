"""An encoder that keeps each text's vector on disk, so that only the first run pays for it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
import workload

import lear_fast as lf

FOLDER = workload.FOLDER / "encodings"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


class CachedEncoder:
    """Several models' names, joined by "+", give their unit vectors side by side."""

    def __init__(self, names: str, folder: str | Path) -> None:
        self.names, self.folder = names.split("+"), Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)

    def __call__(self, texts: list[str]) -> np.ndarray:
        parts = [self._rows(name, texts) for name in self.names]
        return np.hstack([rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in parts])

    def warm(self, tree: lf.Taxonomy, texts: Iterable[str] = ()) -> None:
        """Encoding all at once makes fuller batches than a Placer's many small calls would."""
        own = (text for c in tree.values() for text in (c.label, c.definition, *c.synonyms))
        self([text for text in dict.fromkeys([*own, *texts]) if text])

    def _rows(self, name: str, texts: list[str]) -> np.ndarray:
        path = self.folder / f"{Path(name).name}.sqlite"
        with closing(sqlite3.connect(path, timeout=60)) as store, store:
            store.execute("create table if not exists vectors (text primary key, vector)")
            query = "select vector from vectors where text = ?"
            found = {text: store.execute(query, [text]).fetchone() for text in texts}
            if new := [text for text, row in found.items() if row is None]:
                rows = [row.tobytes() for row in lf.encode(new, name).matrix]
                store.executemany("replace into vectors values (?, ?)", zip(new, rows, strict=True))
                found |= {text: (row,) for text, row in zip(new, rows, strict=True)}
        return np.stack([np.frombuffer(found[text][0], np.float32) for text in texts])
