"""Telling outlines from other text, and bullets from labels."""

import pytest
from grocers import PLACED, check, lines

import lear_fast as lf

pytestmark = pytest.mark.filterwarnings("error")


def labels(write, text, name="a.txt"):
    return [concept.label for concept in lf.Taxonomy.load(write(text, name)).values()]


@pytest.mark.parametrize("count", [4, 1500])
@pytest.mark.parametrize("child", ["Tea", "Green tea", "- Tea"])
def test_any_number_of_childless_roots(write, count, child):
    roots = "".join(f"Toys of kind {number}\n" for number in range(count))
    for text in (f"Food\n  {child}\n{roots}", f"{roots}Food\n  {child}\n"):
        tree = lf.Taxonomy.load(write(text))
        assert (len(tree), len(tree.children("Food"))) == (count + 2, 1)


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_bullets_under_a_colon_are_not_yaml(write, name):
    text = "Food:\n  - Drinks\n    - Tea\n    - Coffee\n  - Bread\n"
    assert labels(write, text, name) == ["Food", "Drinks", "Tea", "Coffee", "Bread"]


@pytest.mark.parametrize("root", ["bacteria", "1. bacteria"])
@pytest.mark.parametrize(
    "names",
    [
        ["e. coli", "s. aureus", "listeria"],
        ["a. baumannii", "e. coli"],
        ["a. baumannii", "listeria"],
        ["E. coli", "S. aureus"],
        ["v. cholerae"],
    ],
)
def test_initials_are_not_bullets(write, root, names):
    assert labels(write, "\n  ".join([root, *names]))[1:] == names


@pytest.mark.parametrize(
    "marks", ["a. b. c. d. e.", "i. ii. iii. iv. v.", "A. B. C. D. E.", "e) g)"]
)
def test_letters_in_sequence_are_bullets(write, marks):
    text = "1. Food\n" + "".join(f"  {m} Tea {at}\n" for at, m in enumerate(marks.split()))
    assert labels(write, text)[1:] == [f"Tea {at}" for at in range(len(marks.split()))]


@pytest.mark.parametrize("mark", [" > ", "/", "::"])
@pytest.mark.parametrize("line", [1, 2, 5])
def test_a_padded_path_does_not_make_an_outline(write, mark, line):
    listed = lines("", "{path}").replace(" > ", mark).splitlines()
    listed[line] = "  " + listed[line]
    check(write("\n".join(listed)))


def test_a_padded_pair_does_not_make_an_outline(write):
    check(write(lines("", "{name},{above}", PLACED).replace("\nTea", "\n  Tea")))
    text = "dog animal\n  cat animal\noak tree\nelm tree\nash tree\n"
    assert len(lf.Constraints(hypernyms=write(text)).hypernyms) == 5


@pytest.mark.parametrize(
    ("text", "name"), [("# a\n# b\n", "a.md"), ("[Term]\nid: a\n[Term]\nid: b", "a.obo")]
)
def test_a_result_with_no_edges_gets_a_warning(write, text, name):
    with pytest.warns(UserWarning, match=r"no (edges|is_a)"):
        assert labels(write, text, name) == ["a", "b"]
