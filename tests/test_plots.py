import numpy as np
import pytest

import lear_fast as lf

pytest.importorskip("matplotlib")


def test_radius_is_length_and_angle_is_the_true_one_in_a_plane():
    angles, lengths = np.array([0.1, 1.2, 0.5, 2.0]), np.array([1, 2, 3, 4])
    rows = np.column_stack([np.cos(angles), np.sin(angles)]) * lengths[:, None]
    (axes,) = lf.plot_words(rows, range(4)).axes
    drawn, radii = np.array([label.xy for label in axes.texts]).T
    np.testing.assert_allclose(radii, lengths, rtol=1e-6)
    np.testing.assert_allclose(abs(drawn - drawn[0]), angles - angles[0], atol=1e-3)


def test_words_stay_text(tmp_path):
    words = [r"$\broken{$", "a\x1b[31m", "<b>"]
    space = lf.Vectors(words, np.eye(3))
    figure = lf.plot_words(space, words, before=space, path=tmp_path / "words.svg")
    assert [axes.get_title() for axes in figure.axes] == ["before", "after"]
    assert [label.get_text() for label in figure.axes[1].texts] == [words[0], r"a\x1b[31m", "<b>"]
    assert "<b>" not in (tmp_path / "words.svg").read_text()


def test_the_loss_is_the_reports():
    space = lf.specialise(np.eye(3), {"synonyms": [(0, 1)]}, epochs=3)
    (line,) = lf.plot_loss(space).axes[0].lines
    assert list(line.get_ydata()) == space.report.loss


def test_mistakes_are_named(tmp_path):
    with pytest.raises(ValueError, match="no loss"):
        lf.plot_loss(np.eye(3))
    with pytest.raises(ValueError, match="give 1 to 200"):
        lf.plot_words(np.eye(300), range(300))
    with pytest.raises(ValueError, match="names no picture"):
        lf.plot_words(np.eye(3), [0], path=tmp_path / "words.doc")
