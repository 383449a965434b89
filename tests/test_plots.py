from itertools import combinations

import numpy as np
import pytest

import lear_fast as lf

pytest.importorskip("matplotlib")

CHAIN = [("terrier", "dog"), ("dog", "animal"), ("laptop", "machine")]


def in_a_plane(**words):
    """From each word's angle and length."""
    return lf.Vectors(words, [[r * np.cos(a), r * np.sin(a)] for a, r in words.values()])


AFTER = in_a_plane(
    terrier=(0.2, 1), dog=(0.3, 3), animal=(0.1, 9), laptop=(2.0, 0.8), machine=(2.2, 5)
)
BEFORE = in_a_plane(
    terrier=(2.9, 2), dog=(2.5, 1.5), animal=(2.0, 1.8), laptop=(0.5, 1), machine=(0, 1.2)
)


def arrows(axes):
    """As they are drawn: the words at each one's ends, and whether it is solid."""
    axes.figure.canvas.draw()
    words = [label.get_text() for label in axes.texts]
    dots = axes.transData.transform([label.xy for label in axes.texts])
    found = {}
    for arrow in axes.patches:
        ends = arrow.get_transform().transform(arrow.get_path().vertices)[[0, 2]]
        nearest = np.linalg.norm(ends[:, None] - dots, axis=2).argmin(axis=1)
        found[words[nearest[0]], words[nearest[1]]] = arrow.get_linestyle() == "solid"
    return found


def test_radius_is_length_and_angle_is_the_true_one_in_a_plane():
    angles, lengths = np.array([0.1, 1.2, 0.5, 2.0]), np.array([1, 2, 3, 4])
    rows = np.column_stack([np.cos(angles), np.sin(angles)]) * lengths[:, None]
    (axes,) = lf.plot_words(rows, range(4)).axes
    drawn, radii = np.array([label.xy for label in axes.texts]).T
    np.testing.assert_allclose(radii, lengths, rtol=1e-6)
    np.testing.assert_allclose(abs(drawn - drawn[0]), angles - angles[0], atol=1e-3)


def test_before_and_after_have_the_same_scales_and_run_the_same_way():
    before, after = lf.plot_words(AFTER, AFTER.words, before=BEFORE).axes
    assert before.get_ylim() == after.get_ylim() and after.get_rmax() >= 9
    assert before.bbox.size == pytest.approx(after.bbox.size)
    old, new = (axes.texts[1].xy[0] - axes.texts[3].xy[0] for axes in (before, after))
    assert old / new == pytest.approx(2.0 / 1.7, rel=1e-3)  # from dog to laptop


@pytest.mark.parametrize(
    ("count", "spread", "name"), [(12, 0, "word"), (30, 0.1, "a long name " * 3), (200, 1, "")]
)
def test_no_label_covers_another_or_a_dot_or_leaves_the_figure(count, spread, name):
    rows = 1 + spread * np.random.RandomState(0).standard_normal((count, 8))
    rows[0] *= 100  # which crowds the rest into the middle
    space = lf.Vectors([f"{i} {name}" for i in range(count)], rows)
    figure = lf.plot_words(space, space.words)
    figure.canvas.draw()
    (axes,) = figure.axes
    boxes = [label.get_window_extent() for label in axes.texts]
    dots = axes.transData.transform([label.xy for label in axes.texts])
    assert len(boxes) == count
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.count_contains(dots) for box in boxes)
    assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_arrows_are_the_pairs_that_do_not_follow_from_others():
    pairs = [*CHAIN, ("Terrier", "animal"), ("dog", "Dog"), ("dog", "unknown")]
    figure = lf.plot_words(AFTER, AFTER.words, before=BEFORE, constraints={"hypernyms": pairs})
    assert arrows(figure.axes[1]) == dict.fromkeys(CHAIN, True)
    assert arrows(figure.axes[0]) == dict(zip(CHAIN, [False, True, True], strict=True))


def test_a_cycle_keeps_its_arrows():
    pairs = [("dog", "animal"), ("animal", "dog"), ("terrier", "dog"), ("terrier", "animal")]
    (axes,) = lf.plot_words(AFTER, AFTER.words, constraints={"hypernyms": pairs}).axes
    assert set(arrows(axes)) == set(pairs)


def test_a_taxonomys_arrows_skip_what_is_not_drawn():
    concepts = [lf.Concept(id=a, label=a, parents=(b,)) for a, b in CHAIN[:2]]
    tree = lf.Taxonomy([*concepts, lf.Concept(id="animal", label="animal")])
    (axes,) = lf.plot_words(AFTER, ["terrier", "animal", "laptop"], constraints=tree).axes
    assert arrows(axes) == {("terrier", "animal"): True}


def test_without_pairs_only_a_specialised_space_gets_arrows():
    assert set(arrows(lf.plot_words(AFTER, AFTER.words, before=BEFORE).axes[1])) == set(CHAIN)
    assert not arrows(lf.plot_words(AFTER, AFTER.words).axes[0])
    space = lf.specialise(BEFORE, {"hypernyms": CHAIN[2:]}, epochs=20)
    assert arrows(lf.plot_words(space, CHAIN[2]).axes[0]) == {CHAIN[2]: True}
    space = lf.specialise(BEFORE, {"synonyms": CHAIN})
    assert not arrows(lf.plot_words(space, space.words, before=BEFORE).axes[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [0, 1e-20, 1e15])
def test_any_lengths_can_be_drawn(scale, tmp_path):
    rows = np.array([[0, 0], [1, 0], [2, 0]]) * float(scale)
    figure = lf.plot_words(rows, range(3), before=rows, path=tmp_path / "words.png")
    assert len(arrows(figure.axes[1])) == bool(scale)


def test_labels_are_not_parsed_as_markup(tmp_path):
    words = [r"$\broken{$", "a\x1b[31m", "<b>"]
    space = lf.Vectors(words, np.eye(3))
    figure = lf.plot_words(space, words, before=space, path=tmp_path / "words.svg")
    assert [axes.get_title() for axes in figure.axes] == ["before", "after"]
    assert [label.get_text() for label in figure.axes[1].texts] == [words[0], r"a\x1b[31m", "<b>"]
    assert "<b>" not in (tmp_path / "words.svg").read_text()


def test_the_loss_plot_shows_the_reports_values():
    space = lf.specialise(np.eye(3), {"synonyms": [(0, 1)]}, epochs=3)
    (line,) = lf.plot_loss(space).axes[0].lines
    assert list(line.get_ydata()) == space.report.loss


def test_mistakes_are_named(tmp_path):
    with pytest.raises(ValueError, match="no loss"):
        lf.plot_loss(np.eye(3))
    with pytest.raises(ValueError, match="give 1 to 200"):
        lf.plot_words(np.eye(300), range(300))
    edited = in_a_plane(dog=(0, 1), cat=(1, 1))
    edited.matrix[1] = np.nan
    with pytest.raises(ValueError, match=r"cat.*NaN"):
        lf.plot_words(edited, edited.words)
    with pytest.raises(ValueError, match="not an image format"):
        lf.plot_words(np.eye(3), [0], path=tmp_path / "words.doc")


def test_a_word_that_only_the_originals_lack_says_so():
    after, before = (lf.Vectors([word, "cat"], np.eye(2)) for word in ("dog", "Dog"))
    with pytest.raises(KeyError, match="the vectors before lack 'dog'"):
        lf.plot_words(after, ["dog", "cat"], before=before)
