"""Words as a sentence encoder gives them, kept beside the paper workload between runs."""

from collections.abc import Iterable

import numpy as np
import workload

import lear_fast as lf

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def encoded(texts: Iterable[str], encoder: str = MULTILINGUAL) -> lf.Vectors:
    texts = list(dict.fromkeys(texts))
    path = workload.FOLDER / f"{encoder.rpartition('/')[2]}.npz"
    known = lf.load(path) if path.exists() else None
    if new := [text for text in texts if known is None or text not in known]:
        parts = [part for part in (known, lf.encode(new, encoder)) if part is not None]
        words = [word for part in parts for word in part]
        known = lf.Vectors(words, np.concatenate([part.matrix for part in parts]))
        known.save(path)
    return lf.Vectors(texts, known[texts])
