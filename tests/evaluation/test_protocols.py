import zipfile

import numpy as np
import pytest
from scipy.spatial.distance import cosine
from scipy.stats import rankdata, spearmanr

import lear_fast as lf
from lear_fast.evaluation.protocols import thresholded_accuracy

RANDOM = np.random.default_rng(0)
WORDS = [f"w{row}" for row in range(30)]
MATRIX = (RANDOM.normal(size=(30, 5)) * RANDOM.uniform(1, 4, (30, 1))).astype(np.float32)
PAIRS = [(a, b) for a in range(15) for b in (15 + a, 15 + (a + 1) % 15)]
GOLD = RANDOM.integers(0, 5, len(PAIRS))  # with many ties
SCORED = "".join(f"w{a} w{b} {gold}\n" for (a, b), gold in zip(PAIRS, GOLD, strict=True))


def test_similarity_is_the_rank_correlation_of_cosines(write):
    path = write(SCORED + "w0 absent 3\n")
    result = lf.evaluate(lf.Vectors(WORDS, MATRIX), path)[str(path)]
    cosines = [1 - cosine(MATRIX[a], MATRIX[b]) for a, b in PAIRS]
    assert result.score == pytest.approx(np.corrcoef(rankdata(cosines), rankdata(GOLD))[0, 1])
    assert (result.measure, result.pairs, result.coverage) == ("spearman", 30, 30 / 31)


@pytest.mark.parametrize(
    ("distance", "scale"), [("d1", lambda x, y: 1), ("d2", lambda x, y: x + y), ("d3", max)]
)
def test_entailment_uses_the_spaces_distance(write, tmp_path, distance, scale):
    lengths = np.linalg.norm(MATRIX, axis=1)
    costs = [
        cosine(MATRIX[a], MATRIX[b]) + (lengths[a] - lengths[b]) / scale(lengths[a], lengths[b])
        for a, b in PAIRS
    ]
    expected = pytest.approx(-spearmanr(costs, GOLD)[0])
    space = lf.Vectors(WORDS, MATRIX, distance=distance)
    [own] = lf.evaluate(space, write(SCORED), scoring="entailment").values()
    with zipfile.ZipFile(tmp_path / "hyperlex-data.zip", "w") as archive:
        archive.writestr("hyperlex-all.txt", "WORD1 WORD2 AVG_SCORE\n" + SCORED)
    named = lf.evaluate(space, "hyperlex", data_dir=tmp_path)["hyperlex"]
    assert (own.score, named.score) == (expected, expected)


# Entailment by d2: (dog, animal) 0.5, (animal, dog) -0.5, (dog, rock) -1.
TINY = {"dog": [1, 0], "animal": [3, 0], "rock": [0, 1]}


def accuracy(write, name, rows):
    path = write("word1\tword2\tlabel\n" + rows.replace(" ", "\t"), f"{name}.tsv")
    result = lf.evaluate(TINY, name, data_dir=path.parent)[name]
    assert result.measure == "accuracy"
    return result.score


def test_bless_is_the_share_of_true_pairs_whose_hypernym_is_longer(write):
    rows = "dog animal True\nrock animal True\nanimal dog True\ndog rock True\ndog animal False\n"
    assert accuracy(write, "bless", rows) == 0.5


def test_wbless_separates_true_pairs_from_the_rest(write):
    rows = "dog animal True\n" * 500 + "animal dog False\ndog rock False\n" * 200
    assert accuracy(write, "wbless", rows) == 1
    # A tenth of the pairs now carry a label that no threshold can give them.
    assert accuracy(write, "wbless", rows + "dog rock True\n" * 100) == pytest.approx(0.9, abs=0.02)


def test_bibless_also_needs_the_direction(write):
    rows = "dog animal 1\nanimal dog -1\ndog rock 0\n" * 300
    assert accuracy(write, "bibless", rows) == 1
    assert accuracy(write, "bibless", rows + "dog animal -1\n" * 100) == pytest.approx(
        0.9, abs=0.01
    )


def test_the_threshold_is_tested_on_the_pairs_that_did_not_choose_it():
    # Each draw takes one score as the threshold. 1 and 2 get both others right, and 3 gets one.
    related = np.array([False, True, True])
    scores = np.array([1.0, 2, 3])
    found = thresholded_accuracy(scores, related, related)
    assert found == pytest.approx((1 + 1 + 0.5) / 3, abs=0.02)
    assert found == thresholded_accuracy(scores, related, related)


def test_prefixes_and_case(write):
    path = write(SCORED)

    def result(words, **options):
        return lf.evaluate(lf.Vectors(words, MATRIX), path, **options)[str(path)]

    assert result([f"en_{word}" for word in WORDS]) == result(WORDS)
    assert result([f"/c/en/{word}" for word in WORDS], prefix="/c/en/") == result(WORDS)
    assert result([word.upper() for word in WORDS]) == result(WORDS)


def test_all_zero_rows_are_not_covered(write):
    path = write("dog animal 3\ndog rock 1\ndog pad 2\n")
    results = lf.evaluate(TINY | {"pad": [0, 0]}, [path])
    assert str(results).endswith(" 1.000  spearman   66.7% (2 of 3)")


@pytest.mark.parametrize("text", ["a b 1\nc d 2\n", "dog rock 1\n", "dog rock 1\ndog animal 1\n"])
def test_no_score_is_nan_with_a_warning(write, text):
    with pytest.warns(UserWarning, match="has no score"):
        [result] = lf.evaluate(TINY, write(text)).values()
    assert np.isnan(result.score)


def test_a_non_finite_edit_names_its_word(write):
    vectors = lf.Vectors(["a", "b", "c"], np.eye(3))
    vectors.matrix[1, 0] = np.nan
    with pytest.raises(ValueError, match=r"'b' .* holds NaN"):
        lf.evaluate(vectors, write("a b 1\nb c 2\na c 3\n"))
