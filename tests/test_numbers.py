import pytest
from hypothesis import given
from hypothesis import strategies as st

from sotakit.paper import Cell, find_numbers
from sotakit.paper.numbers import cell_values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("92.9 ± 0.3", [("92.9", 92.9, "value"), ("0.3", 0.3, "spread")]),
        ("92.9±0.3", [("92.9", 92.9, "value"), ("0.3", 0.3, "spread")]),
        ("92.9 0.3", [("92.9", 92.9, "value"), ("0.3", 0.3, "spread")]),
        ("92.9 ? 0.3", [("92.9", 92.9, "value"), ("0.3", 0.3, "spread")]),
        ("92.9 +/- 0.3", [("92.9", 92.9, "value"), ("0.3", 0.3, "spread")]),
        ("92.9_0.3", [("92.9", 92.9, "value"), ("0.3", 0.3, "spread")]),
        ("74.95/74.25", [("74.95", 74.95, "value"), ("74.25", 74.25, "value")]),
        ("63.04 (-11.7)", [("63.04", 63.04, "value"), ("-11.7", -11.7, "change")]),
        ("63.04 (+1.2)", [("63.04", 63.04, "value"), ("+1.2", 1.2, "change")]),
        ("63.04 ↑21.2", [("63.04", 63.04, "value"), ("21.2", 21.2, "change")]),
        ("71.2↑", [("71.2", 71.2, "value")]),
        ("32,34%", [("32,34", 32.34, "value")]),
        ("0,934", [("0,934", 0.934, "value")]),
        ("1,031.4", [("1,031.4", 1031.4, "value")]),
        ("1,031", [("1,031", 1031, "value")]),
        (".932", [(".932", 0.932, "value")]),
        ("25.6M", [("25.6M", 25.6, "value")]),
        ("−0.52", [("−0.52", -0.52, "value")]),
        ("3.2e-4", [("3.2e-4", 0.00032, "value")]),
        ("3.2×10^-4", [("3.2×10^-4", 0.00032, "value")]),
        ("85.2^1", [("85.2", 85.2, "value")]),
        ("85.2 [12]", [("85.2", 85.2, "value")]),
        ("31.4dB", [("31.4", 31.4, "value")]),
    ],
)
def test_a_cell_knows_its_numbers(text, expected):
    assert [(n.text, n.value, n.role) for n in Cell(text, 0, 0).numbers] == expected


@pytest.mark.parametrize(
    "text", ["ResNet-50", "F1", "3D", "v2.1", "R@10", "1.2.3", "5-shot", "CIFAR-10.1", "é5", "98.75x"]
)
def test_a_number_inside_a_name_is_no_number(text):
    assert find_numbers(text) == []


def test_a_label_with_a_number_holds_no_value():
    assert cell_values("BERT 24 layers") == []


def test_a_range_has_no_negative_end():
    assert [number.value for number in find_numbers("from 10-20 or 3.5–4.5")] == [10, 20, 3.5, 4.5]


@pytest.mark.parametrize(
    ("text", "plain"), [("−1,031.4", "-1031.4"), (".93", "0.93"), ("32,34", "32.34"), ("25.6M", "25.6M")]
)
def test_plain_form(text, plain):
    assert find_numbers(text)[0].plain == plain


@given(st.text("0123456789.,±-−+%()/ eMx^[]é٣", max_size=30), st.booleans())
def test_numbers_are_whole_and_stand_at_their_offsets(text, in_cell):
    for number in find_numbers(text, cell=in_cell):
        assert text[number.start : number.end] == number.text
        assert text[number.end : number.end + 1] not in list("0123456789")
        assert text[: number.start][-1:] not in list("0123456789")
        assert number.decimals >= 0
