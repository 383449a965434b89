import numpy as np
import pytest
from numpy.testing import assert_allclose

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")


def test_the_shared_words_keep_the_first_spaces_order_with_unit_directions():
    first = {"cat": [3, 4], "oak": [1, 0], "dog": [0, 2], "void": [0, 0]}
    second = {"void": [1, 0, 0], "dog": [0, 0, -500], "elm": [1, 1, 1], "cat": [1e-9, 0, 0]}
    joined = lf.join(first, second)
    assert joined.words == ["cat", "dog", "void"]
    assert_allclose(joined.matrix, [[0.6, 0.8, 1, 0, 0], [0, 1, 0, 0, -1], [0, 0, 1, 0, 0]])
    assert lf.join(first, second, {"dog": [-2]}).matrix.tolist() == [[0, 1, 0, 0, -1, -1]]


def test_a_joined_cosine_is_the_mean_of_the_two():
    random = np.random.RandomState(0)
    spaces = [random.normal(size=(3000, dim)) for dim in (7, 300)]
    units = [
        m / np.linalg.norm(m, axis=1, keepdims=True) for m in (*spaces, lf.join(*spaces).matrix)
    ]
    first, second, joined = (matrix @ matrix[0] for matrix in units)
    assert_allclose(joined, (first + second) / 2, atol=1e-6)


def test_joining_warns_of_what_it_loses():
    with pytest.raises(ValueError, match=r"share no word.*'en_dog'.*'dog'"):
        lf.join({"en_dog": [1]}, {"dog": [1]})
    with pytest.warns(UserWarning, match="only by case or underscores: 'hot_dog'"):
        joined = lf.join({"dog": [1], "Dog": [1], "hot_dog": [1]}, {"dog": [1], "hot dog": [1]})
    assert joined.words == ["dog"]
    space = lf.specialise(np.eye(3), {"hypernyms": [(0, 1)]})
    with pytest.warns(UserWarning, match="Join first"):
        lf.join(np.eye(3), space)
