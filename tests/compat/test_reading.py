"""Files that the second release read are still read the same.

Each line of readings.jsonl.gz holds a small file, its reader and options, and the release's
result. Files from outside the project have only a digest of that result, in reading-digests.json.
"""

import base64
import gzip
import hashlib
import json
import warnings
from pathlib import Path

import pytest

import lear_fast as lf
from lear_fast.evaluation import datasets
from lear_fast.io.terms import read_terms

HERE = Path(__file__).parent
RELATIONS = ("synonyms", "hypernyms", "antonyms")
READERS = ("taxonomy", *RELATIONS, "obo", "skos", "terms", "scores", "vectors")

# By the name of a record: why its result has changed since the release.
CORRECTED = {}
CORRECTED |= dict.fromkeys(
    ["taxonomy 137", "taxonomy 138", "taxonomy 139", "taxonomy 215"],
    "Category and Subcategory are two levels, even where the cells could be pairs",
)


def read(reader, path, options):
    """Return what a reader finds in a file, as JSON values."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if reader == "taxonomy":
            found = [list(vars(c).values()) for c in lf.Taxonomy.load(path, **options).values()]
        elif reader in RELATIONS:
            found = getattr(lf.Constraints(**{reader: path}, **options), reader)
        elif reader in ("obo", "skos"):
            constraints = getattr(lf.Constraints, f"from_{reader}")(path, **options)
            found = [constraints.synonyms, constraints.hypernyms]
        elif reader == "terms":
            terms = read_terms(path, **options)
            found = [terms.texts, terms.definitions]
        elif reader == "scores":
            scores = datasets.load(path, **options)
            found = [scores.pairs, scores.gold.tolist()]
        else:
            vectors = lf.load(path, **options)
            found = [list(vectors.words), vectors.matrix.tolist()]
    return json.loads(json.dumps(found))


def digest(result):
    return hashlib.sha256(json.dumps(result).encode()).hexdigest()[:16]


def restore(file, folder):
    path = folder / file["name"]
    path.write_bytes(file["text"].encode() if "text" in file else base64.b64decode(file["base64"]))
    return path


def read_or_refusal(reader, path, options):
    try:
        return read(reader, path, options)
    except ValueError as error:
        return f"refused: {error}"


@pytest.mark.parametrize("reader", READERS)
def test_the_projects_own_files(reader, tmp_path):
    with gzip.open(HERE / "readings.jsonl.gz", "rt") as lines:
        records = [record for record in map(json.loads, lines) if record["reader"] == reader]
    changed, checked = [], 0
    for record in records:
        options = record["options"]
        if "words_file" in record:
            options["words"] = restore(record["words_file"], tmp_path)
        try:
            found = read_or_refusal(reader, restore(record["file"], tmp_path), options)
        except ImportError:  # the format needs an extra that is not installed
            continue
        checked += 1
        if (found != record["result"]) != (record["name"] in CORRECTED):
            changed.append(f"{record['name']}: {record['file']}, {record['options']}")
            changed += [f"  was {record['result']}", f"  now {found}"]
    if not checked:
        pytest.skip("needs an extra that is not installed")
    assert not changed, "\n".join(line[:500] for line in changed)


DIGESTS = json.loads((HERE / "reading-digests.json").read_text())


@pytest.mark.parametrize("name", DIGESTS)
def test_files_from_outside(name, data_dir):
    path, record = data_dir / name, DIGESTS[name]
    if not path.exists():
        pytest.skip(f"needs {name} in LEAR_FAST_DATA")
    options = record["options"].copy()
    if "words" in options:
        options["words"] = path.with_name(options["words"])
    try:
        found = read(record["reader"], path, options)
    except ImportError as error:
        pytest.skip(str(error))
    assert (digest(found) != record["digest"]) == (name in CORRECTED)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "text",
    [
        "Our range\n\n1,,Food\n2,1,Drinks\n5,2,Tea\n",
        "Food,,\n,Drinks,\n,,Tea\n",
        "name,parent\nFood,\nDrinks,Food\nTea,Food > Drinks\n",
        "id,parent,name\n1,,Food\n2,1,Drinks\n3,2,Tea\nTotal,,\n",
        "path,name\nFood,Food\nFood > Drinks,Drinks\nFood > Drinks > Tea,Tea\n",
        "lvl0,lvl1,lvl2\nFood,Food > Drinks,Food > Drinks > Tea\n",
        "Food > Drinks\n  Food > Drinks > Tea\n",
        'Food,\n"Food > Drinks",\nFood > Drinks > Tea,\n',
    ],
)
def test_released_layouts_that_no_record_has(write, text):
    tree = lf.Taxonomy.load(write(text, "a.csv"))
    assert [tree.path(id) for id in tree] == [("Food", "Drinks", "Tea")[:n] for n in (1, 2, 3)]
