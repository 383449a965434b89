"""Parquet, safetensors, and the tables and tensors of other libraries."""

import gzip

import numpy as np
import pytest

import lear_fast as lf
from lear_fast.space.loading import as_vectors, dimension_names

WORDS = ["oak", "silver birch", "yew"]
MATRIX = np.array([[0.5, -0.25], [1.5, 0.125], [0, 3]], np.float32)
TABLES = {
    "lists": {"text": WORDS, "embedding": MATRIX.tolist()},
    "arrays and an id": {"id": [7, 8, 9], "embedding": list(MATRIX), "text": WORDS},
    "printed lists": {"text": WORDS, "embedding": list(map(str, MATRIX))},
    "dimensions": {"word": WORDS, "x": MATRIX[:, 0], "y": MATRIX[:, 1]},
}


def check(vectors, words=WORDS):
    assert (vectors.words, vectors.matrix.tolist()) == (words, MATRIX[: len(words)].tolist())


def make(library, columns):
    module = pytest.importorskip(library)
    return module.table(columns) if library == "pyarrow" else module.DataFrame(columns)


@pytest.fixture
def parquet():
    return pytest.importorskip("pyarrow.parquet")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize("form", TABLES)
def test_tables_in_memory(library, form):
    table = make(library, TABLES[form])
    check(as_vectors(table))
    check(lf.load(table, limit=2), WORDS[:2])
    assert lf.specialise(table, {"hypernyms": [("oak", "yew")]}).words == WORDS


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_choices_and_errors_in_memory(library):
    table = make(library, TABLES["lists"] | {"kind": ["a", "b", "c"]})
    with pytest.raises(ValueError, match=r"\('text', 'kind'\).*word_column="):
        as_vectors(table)
    check(lf.load(table, word_column="text"))
    check(lf.Vectors(WORDS, table["embedding"]))
    check(as_vectors(make(library, {"e": MATRIX.tolist()})), [0, 1, 2])
    check(as_vectors(make(library, {"x": MATRIX[:, 0], "y": MATRIX[:, 1]})), [0, 1, 2])
    missing = "row 2: (None is not one list|the row has 0 numbers)"  # polars 1.0 gives []
    for last, message in ((None, missing), ([1.0], "row 2: .*1 numbers")):
        with pytest.raises(ValueError, match=message):
            as_vectors(make(library, {"t": WORDS, "e": [*MATRIX[:2].tolist(), last]}))


def test_an_index_of_words_names_a_column_of_lists():
    series = pytest.importorskip("pandas").Series(list(MATRIX), WORDS)
    check(as_vectors(series))
    check(as_vectors(series.to_frame()))


@pytest.mark.parametrize("form", TABLES)
def test_parquet_as_others_write_it(tmp_path, parquet, form):
    path = tmp_path / "a.parquet"
    parquet.write_table(make("pyarrow", TABLES[form]), path, row_group_size=1)
    check(lf.load(path))
    check(lf.load(path, limit=2), WORDS[:2])
    make("polars", TABLES[form]).write_parquet(path)
    check(lf.load(path))
    make("pandas", TABLES[form]).set_axis([5, 3, 9]).to_parquet(path)
    check(lf.load(path))


@pytest.mark.parametrize("words", [["", "=a\nb", "1"], [5, -1, 0]])
def test_our_parquet_reads_back_here_and_in_pyarrow(tmp_path, parquet, words):
    lf.Vectors(words, MATRIX).save(path := tmp_path / "a.parquet")
    check(lf.load(path), words)
    assert parquet.read_table(path).to_pydict() == {"word": words, "vector": MATRIX.tolist()}
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"a\.parquet: it is cut short"):
        lf.load(path)


@pytest.mark.parametrize("kind", ["float64", "float32", "float16", "bfloat16"])
def test_safetensors_as_its_library_writes_it(tmp_path, torch, kind):
    save = pytest.importorskip("safetensors.torch").save_file
    tensor = torch.tensor(MATRIX).to(getattr(torch, kind))
    save({"bias": torch.ones(5), "rows": tensor}, path := tmp_path / "a.safetensors", {"a": "b"})
    check(lf.load(path, words=WORDS, limit=2), WORDS[:2])
    check(lf.load(path), [0, 1, 2])
    save({"other": torch.ones(5, 5, dtype=torch.float64), "rows": tensor}, path)
    check(lf.load(path, words=WORDS, member="rows"))
    with pytest.raises(ValueError, match=r"member=: 'other', 'rows'"):
        lf.load(path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ValueError, match="cut short"):
        lf.load(path, member="rows")


@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        ('{"dtype":"F32","shape":[1000000000000,2],"data_offsets":[0,8000000000000]}', "cut short"),
        ('{"dtype":"F32","shape":[1,2],"data_offsets":[0,4]}', "damaged"),
        ('{"dtype":"F32","shape":[-1,2],"data_offsets":[8,0]}', "damaged"),
        ('{"dtype":"F8_E4M3","shape":[4,2],"data_offsets":[0,8]}', "its type is 'F8_E4M3'"),
        ('{"dtype":"F32","shape":[2],"data_offsets":[0,8]}', "no matrix"),
        ("[]", "damaged"),
    ],
)
def test_a_safetensors_header_is_not_trusted(write, tensor, message):
    header = f'{{"a":{tensor}}}'.encode()
    with pytest.raises(ValueError, match=message):
        lf.load(write(len(header).to_bytes(8, "little") + header + bytes(8)))


@pytest.mark.parametrize("kind", ["float64", "float32", "float16", "bfloat16", "float8_e4m3fn"])
def test_tensors_of_any_float_type(torch, kind):
    tensor = torch.nn.Parameter(torch.tensor(MATRIX).to(getattr(torch, kind)))
    check(lf.Vectors(WORDS, tensor))
    check(lf.load(tensor, words=WORDS))
    check(as_vectors(dict(zip(WORDS, tensor, strict=True))))


@pytest.mark.parametrize("form", [lambda tensor: tensor, list])
@pytest.mark.parametrize("kind", ["float32", "bfloat16"])
def test_the_estimators_take_tensors(torch, kind, form):
    values = np.random.RandomState(0).randint(-9, 9, (12, 3)).astype(np.float32)
    tensor = form(torch.nn.Parameter(torch.tensor(values).to(getattr(torch, kind))))
    for model in (lf.Whitener(), lf.GeodesicMLLE(n_neighbors=6), lf.Specialiser()):
        found, expected = (model.fit_transform(X, {"synonyms": [(0, 1)]}) for X in (tensor, values))
        assert np.array_equal(found, expected)


def test_a_tensor_without_dense_values_says_so(torch):
    for tensor in (torch.eye(2).to_sparse(), torch.empty(2, 2, device="meta")):
        with pytest.raises(ValueError, match="pass a dense one"):
            as_vectors(tensor)


def test_words_stored_as_bytes_are_not_replaced_by_the_ids():
    arrow = pytest.importorskip("pyarrow")
    table = arrow.table({"id": [7, 8], "word": [b"dog", b"cat"], "v": [[0.5, 1], [1, 0.5]]})
    with pytest.raises(ValueError, match="column 'word' holds bytes"):
        lf.load(table)
    assert lf.load(table, word_column="id").words == [7, 8]


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_dimension_names(library):
    numbers = {"v2": MATRIX[:, 0], "v1": MATRIX[:, 1]}
    assert dimension_names(make(library, numbers)) == ["v2", "v1"]
    assert dimension_names(make(library, numbers | {"word": WORDS})) == ["v1", "v2"]
    assert dimension_names(make(library, TABLES["lists"])) is None
    assert dimension_names(MATRIX) is None
    assert dimension_names(make("pandas", MATRIX)) is None


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ids", [range(101, 104), [7, 5, 6]])
def test_a_named_pandas_index_gives_words_and_is_never_a_dimension(tmp_path, parquet, ids):
    def sources(columns):
        frame = make("pandas", columns)
        frame.index = pytest.importorskip("pandas").Index(ids, name="item")
        frame.to_parquet(tmp_path / "a.parquet", row_group_size=2)
        return frame, tmp_path / "a.parquet"

    for source in sources({"vector": MATRIX.tolist()}):
        check(lf.load(source), list(ids))
        check(lf.load(source, limit=2), list(ids[:2]))
    for source in sources({"shop": [5, 9, 7], "vector": MATRIX.tolist()}):
        with pytest.raises(ValueError, match=r"\('shop', 'item'\)"):
            lf.load(source)
        check(lf.load(source, word_column="item"), list(ids))
    for source in sources(TABLES["dimensions"]):
        check(lf.load(source))


@pytest.fixture
def safetensors():
    return pytest.importorskip("safetensors.numpy").save


@pytest.mark.parametrize("limit", [None, 2])
@pytest.mark.parametrize("mapping", [None, np.array([2, 0, 2, 1]), np.int32([2, 2, 0])])
@pytest.mark.parametrize("weight_type", [None, "f2", "f8"])
def test_model2vec_weights_and_mapping_are_applied(write, safetensors, weight_type, mapping, limit):
    tensors, expected = {"embeddings": MATRIX}, MATRIX
    if mapping is not None:
        tensors["mapping"], expected = mapping, MATRIX[mapping]
    if weight_type:
        tensors["weights"] = np.array([0.25, 2, 1, 3], weight_type)[: len(expected)]
        expected = expected * tensors["weights"][:, None]
    found = lf.load(write(safetensors(tensors)), words=list("abcd")[: len(expected)], limit=limit)
    assert found.matrix.tolist() == expected[:limit].tolist()


@pytest.mark.parametrize("extra", [{"weights": np.ones(2)}, {"mapping": np.array([0, 3])}])
def test_inconsistent_model2vec_tensors_are_refused(write, safetensors, extra):
    with pytest.raises(ValueError, match="model2vec"):
        lf.load(write(safetensors({"embeddings": MATRIX, **extra})))


@pytest.mark.parametrize("name", ["a.safetensors.gz", "a.bin"])
def test_member_chooses_a_matrix_under_any_file_name(write, safetensors, name):
    content = safetensors({"a": np.eye(2), "b": MATRIX})
    path = write(gzip.compress(content) if name.endswith(".gz") else content, name)
    check(lf.load(path, member="b", words=WORDS))
    with pytest.raises(ValueError, match="member= is for"):
        lf.load(write("oak 1 2\n"), member="b")
