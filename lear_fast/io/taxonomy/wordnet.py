"""WordNet's data.noun, data.verb, data.adj and data.adv, as wndb(5) lays them out."""

import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...numerics.graphs import transitive_closure
from ...numerics.rows import Indices
from ...support.words import Word
from ..files import FileError, PathLike, as_path, text_lines

_FILES = {"n": "data.noun", "v": "data.verb", "a": "data.adj", "r": "data.adv"}


def read(folder: PathLike) -> tuple[list[Word], dict[str, Indices]]:
    """Return the terms, and each relation's pairs as indices into them.

    The transitive closure of hypernyms is taken over synsets, and then expanded to their words.
    A closure over words would chain through unrelated senses.
    """
    root, lines_of = _files(folder)
    terms: dict[Word, int] = {}
    synsets: dict[str, int] = {}
    members: list[int] = []  # the terms of all synsets, concatenated
    starts = [0]
    # Hypernyms and antonyms: the source synset, the target's key, and the two words' places.
    pointers: dict[str, list[tuple[int, str, str]]] = {"@": [], "!": []}
    for part, name in _FILES.items():
        for number, line in enumerate(lines_of(name), 1):
            if line[0] in " \n":  # the licence
                continue
            try:
                fields = line.partition("|")[0].split()
                end = 4 + 2 * int(fields[3], 16)
                words = fields[4:end:2]
                if part == "a":  # "galore(ip)" marks where the adjective stands
                    words = [word.partition("(")[0] for word in words]
                synset = synsets[part + fields[0]] = len(starts) - 1
                members += [terms.setdefault(word, len(terms)) for word in words]
                starts.append(len(members))
                for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                    if (found := pointers.get(fields[at][0])) is not None:  # "@i" counts as "@"
                        target = fields[at + 2].replace("s", "a") + fields[at + 1]
                        found.append((synset, target, fields[at + 3]))
            except (IndexError, ValueError):
                problem = "this is not a WordNet synset: fetch the file again"
                raise FileError(root / name, problem, number) from None
    try:
        edges = [(source, synsets[target]) for source, target, _ in pointers["@"]]
        antonyms = [
            (
                members[starts[source] + int(places[:2], 16) - 1],
                members[starts[synsets[target]] + int(places[2:], 16) - 1],
            )
            for source, target, places in pointers["!"]
            if places != "0000"
        ]
    except (KeyError, IndexError, ValueError) as error:
        raise FileError(root, f"a pointer has no target ({error}): a file is cut short") from None

    from scipy.sparse import csr_matrix, triu

    count = len(starts) - 1
    spelling = csr_matrix((np.ones(len(members), bool), members, starts), (count, len(terms)))
    closed = transitive_closure(_rows(edges), count)
    above = csr_matrix((np.ones(len(closed), bool), tuple(closed.T)), (count, count))
    return list(terms), {
        "synonyms": _rows(np.column_stack(triu(spelling.T @ spelling, 1).nonzero())),
        "hypernyms": _rows(np.column_stack((spelling.T.tocsr() @ above @ spelling).nonzero())),
        "antonyms": _rows(antonyms),
    }


def _files(folder: PathLike) -> tuple[Path, Callable[[str], Iterator[str]]]:
    """Return the folder or zip that holds the data files, and a function that reads one."""
    root = as_path(folder)
    packed = root if root.suffix.lower() == ".zip" else Path(f"{root}.zip")
    if packed.is_file() and not root.is_dir() and zipfile.is_zipfile(packed):
        with zipfile.ZipFile(packed) as archive:
            found = [name for name in archive.namelist() if name.split("/")[-1] == "data.noun"]
        if len(found) != 1:
            raise FileError(packed, "it has no data.noun, or several: unpack it and name a folder")
        start = found[0].removesuffix("data.noun")
        return packed, lambda name: text_lines(packed, None, start + name)
    root = root / "dict" if (root / "dict").is_dir() else root
    if not any((root / name).is_file() for name in _FILES.values()):
        remedy = "unpack it, and name" if root.is_file() else "name"
        raise FileError(folder, f"there is no data.noun here: {remedy} WordNet's dict folder")
    return root, lambda name: text_lines(root / name, None)


def _rows(pairs: Any) -> Indices:
    return np.asarray(pairs, np.int32).reshape(-1, 2)
