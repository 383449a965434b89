"""The native parser and printer against exact arithmetic, Python and NumPy."""

from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lear_fast.support.native import core


def parse(text):
    _, values, _, consumed = core.parse_rows(b"word " + text.encode(), 1)
    return values[0] if consumed else None


def nearest(text):
    """Rounding to a double first, as np.float32(text) does, can miss by one place."""
    guess = np.float32(float(text))
    around = [np.nextafter(guess, np.float32(side)) for side in (-np.inf, np.inf)] + [guess]
    exact = Fraction(text)
    return min(around, key=lambda x: (abs(Fraction(float(x)) - exact), x.view(np.uint32) & 1))


@settings(max_examples=300)
@given(
    st.sampled_from(["", "-", "+"]),
    st.text("0123456789", min_size=1, max_size=30),
    st.integers(0, 30),
    st.integers(-60, 7),
)
def test_any_decimal_gives_the_nearest_float(sign, digits, point, exponent):
    text = f"{sign}{digits[:point]}.{digits[point:]}e{exponent}"
    assert parse(text) == nearest(text)


@settings(max_examples=200)
@given(st.integers(0, 0x7F000000), st.integers(9, 50), st.sampled_from([-1, 0, 1]))
def test_numbers_about_halfway_between_two_floats(bits, digits, nudge):
    low, high = np.array([bits, bits + 1], np.uint32).view(np.float32).tolist()
    with localcontext() as context:
        context.prec = digits
        half = +Decimal((low + high) / 2)
        text = str([half.next_minus(), half, half.next_plus()][nudge + 1])
    assert parse(text) == nearest(text)


def test_printed_floats_read_back_bit_for_bit():
    values = np.random.default_rng(0).integers(0, 2**32, 100_000, np.uint32).view(np.float32)
    edges = np.array([0, -0.0, 1e-45, 1.17549435e-38, 3.4028235e38, -3.4028235e38], np.float32)
    values = np.append(values[np.isfinite(values)], edges)
    text = core.format_rows(b"word", values[None])
    by_python = np.array(list(map(float, text.split()[1:])), np.float32)
    assert by_python.tobytes() == values.tobytes()
    assert core.parse_rows(text, len(values))[1].tobytes() == values.tobytes()


@pytest.mark.parametrize(
    "text", ["nan", "inf", "1e39", "3.5e38", "0x10", "1_0", "1e", "e5", ".", "-", "1.2.3", "--1"]
)
def test_what_is_no_finite_decimal_is_refused(text):
    assert parse(text) is None


@settings(max_examples=300)
@given(st.text("019.e+- \t\r\na\0", max_size=40), st.integers(1, 3))
def test_whatever_is_accepted_is_what_python_reads(text, dim):
    words, values, _, consumed = core.parse_rows(text.encode(), dim)
    rows = [line.split() for line in text[:consumed].split("\n") if line.split()]
    assert [word.split() for word in words.decode().split("\n")[:-1]] == [r[:-dim] for r in rows]
    np.testing.assert_allclose(values, [float(x) for r in rows for x in r[-dim:]], 2e-7, 1e-44)
