"""`Specialiser.score`, and cross-validation."""

import numpy as np
import pytest
from problems import random_matrix
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import lear_fast as lf

WORDS = [f"w{row}" for row in range(120)]
TRAINING = [(WORDS[row], WORDS[row // 4]) for row in range(1, 100)]
# The last two pairs have words that are in no training pair.
HELD_OUT = [(WORDS[a], WORDS[b]) for a, b in [(40, 2), (40, 0), (70, 4), (105, 3), (105, 110)]]


@pytest.fixture(scope="module")
def vectors():
    return lf.Vectors(WORDS, random_matrix(120, 12))


@pytest.mark.parametrize("options", [{}, {"preset": "refined"}, {"unseen": "carry"}])
def test_it_is_scikit_learns_average_precision_of_the_filtered_ranking(vectors, options):
    synonyms = [("w70", "w71")]
    model = lf.Specialiser(**options).fit(vectors, {"hypernyms": TRAINING, "synonyms": synonyms})
    space, expected = model.transform(vectors), []
    for word in ("w40", "w70", "w105"):
        candidates = [
            other
            for other in [*WORDS[:100], "w105", "w110"]
            if other != word and (word, other) not in TRAINING + synonyms
        ]
        labels = [(word, other) in HELD_OUT for other in candidates]
        expected.append(average_precision_score(labels, space.entailment(word, candidates)))
    for given in (vectors, lf.Vectors(["w105"], vectors[["w105"]])):
        assert model.score(given, {"hypernyms": HELD_OUT}) == pytest.approx(np.mean(expected))


def test_words_that_fit_never_saw_are_scored_from_the_given_vectors(vectors):
    pairs, held_out = {"hypernyms": TRAINING}, {"hypernyms": HELD_OUT}
    whole = lf.Specialiser().fit(vectors, pairs)
    part = lf.Specialiser().fit(lf.Vectors(WORDS[:100], vectors.matrix[:100]), pairs)
    assert part.score(vectors, held_out) == pytest.approx(whole.score(vectors, held_out))


def test_pairs_that_cannot_be_scored_are_reported(vectors):
    model = lf.Specialiser().fit(vectors, {"hypernyms": TRAINING})
    with pytest.raises(ValueError, match="no hypernyms to score"):
        model.score(vectors, {"synonyms": HELD_OUT})
    unknown = [("elf", "w0"), ("imp", "w0")]
    with pytest.raises(ValueError, match="none of the 2 hypernym pairs"):
        model.score(vectors, {"hypernyms": unknown})
    with pytest.warns(UserWarning, match="only 1 of the 3 pairs"):
        score = model.score(vectors, {"hypernyms": [*unknown, HELD_OUT[0]]})
    assert score == model.score(vectors, {"hypernyms": HELD_OUT[:1]})


def records(words, pairs):
    return [{"hypernyms": [b for a, b in pairs if a == word]} for word in words]


def test_a_dict_for_each_word_gives_the_same_constraints(vectors):
    model = lf.Specialiser().fit(vectors, records(WORDS, TRAINING))
    expected = lf.specialise(vectors, {"hypernyms": TRAINING})
    assert np.array_equal(model.vectors_.matrix, expected.matrix)


def test_mistakes_in_the_dicts_are_named(vectors):
    fit, y = lf.Specialiser().fit, records(WORDS, TRAINING)
    with pytest.raises(ValueError, match="row numbers change"):
        fit(vectors.matrix, y)
    with pytest.raises(ValueError, match="120 words and 119 dicts"):
        fit(vectors, y[1:])
    with pytest.raises(ValueError, match="hypernyms of 'w0' are 'w1': give a list"):
        fit(vectors, [{"hypernyms": "w1"}, *y[1:]])
    with pytest.raises(ValueError, match="did you mean 'hypernyms'"):
        fit(vectors, [{"hypernym": []}, *y[1:]])


def test_grid_search_over_a_pipeline_prefers_the_model_that_learns_generality():
    pd = pytest.importorskip("pandas")
    matrix, words = random_matrix(300, 16), [f"w{row}" for row in range(300)]
    for row in range(6, 300):
        matrix[row] = 0.3 * matrix[row] + 3 * matrix[row % 6] / np.linalg.norm(matrix[row % 6])
    y = records(words, [(words[row], words[row % 6]) for row in range(6, 300)])
    pipeline = make_pipeline(lf.Whitener(), lf.Specialiser(batch_size=16))
    search = GridSearchCV(
        pipeline.set_output(transform="pandas"),
        {"specialiser__learning_rate": [1e-9, 0.05]},
        cv=KFold(2, shuffle=True, random_state=0),
        error_score="raise",
    ).fit(pd.DataFrame(matrix, words), y)
    untrained, trained = search.cv_results_["mean_test_score"]
    assert trained > untrained + 0.2
