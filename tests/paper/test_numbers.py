import pytest
from hypothesis import given
from hypothesis import strategies as st

from sotakit.paper import Cell, find_numbers
from sotakit.paper.numbers import cell_values, first_value, join_digit_groups, spread_of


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


@given(st.text("0123456789.,±-−+%()/ eMx^[]é٣·×¹⁻₂_'\u2009–", max_size=30), st.booleans())
def test_numbers_are_whole_and_stand_at_their_offsets(text, in_cell):
    for number in find_numbers(text, cell=in_cell):
        assert text[number.start : number.end] == number.text
        assert text[number.end : number.end + 1] not in list("0123456789")
        assert text[: number.start][-1:] not in list("0123456789")
        assert number.decimals >= 0


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *((f"61{space}407", ["61407"]) for space in "\u2009\u202f\u00a0 '"),
        ("1 204 118.5 ± 310", ["1204118.5"]),
        ("318 027", ["318027"]),
        ("318 927", ["318927"]),
        ("−4 100", ["-4100"]),
        ("2\u2009140,5", ["2140.5"]),
        ("2.140,5", ["2140.5"]),
        ("384 288", ["384", "288"]),
        ("910 105", ["910"]),
        ("- 731", ["-731"]),
        ("− 0.42 ± 0.03", ["-0.42"]),
        ("– 7 310", ["-7310"]),
        ("－0.42", ["-0.42"]),
        ("0.21/-0.35", ["0.21", "-0.35"]),
        ("- / 64.1", ["64.1"]),
        ("+ 1.4", []),
        *((marked, ["64.1"]) for marked in ("64.1²", "²64.1", "64.1ᵃᵇ", "ᵃ 64.1", "64.1¹,²", "^2 64.1", "^b 64.1")),
        *((marked, ["64.1"]) for marked in ("64.1^ab", "64.1^1, 2", "64.1%³", "64.1₀.₄", "64.1_.4", "64.1_+1.3")),
        ("64.1_↑21.3", ["64.1"]),
        ("64·1", ["64.1"]),
        ("0⋅641 ± 0⋅02", ["0.641"]),
        *((power, ["4.1e-3"]) for power in ("4.1×10⁻³", "4.1 x 10^-3", "4.1·10^−3", "4.1e − 3", "4.1 × 10−3")),
        ("4·10^3", ["4e3"]),
        ("10^-4", ["1e-4"]),
        ("10⁻⁴", ["1e-4"]),
        (".179.003", []),
        ("R²", []),
        ("S³-20", []),
    ],
)
def test_the_typography_of_a_cell_does_not_change_its_value(text, values):
    found = cell_values(text)
    assert [number.plain for number in found] == values
    assert [number.value for number in found] == [float(value) for value in values]
    assert [first_value(number.text).plain for number in found] == values


def test_plain_spaces_in_a_sentence_part_numbers():
    assert [number.value for number in find_numbers("in Table 2 100 runs - 5 failed")] == [2, 100, 5]


def test_only_groups_of_digits_are_joined():
    text = "61\u2009407 and 0.123\u200945, not Net-50\u00a0224, 2021\u00a0100 or 0.912\u20090.003"
    assert join_digit_groups(text) == text.replace("\u2009", "", 2)


@pytest.mark.parametrize(
    ("text", "spreads"),
    [
        *((text, ["0.30"]) for text in ("64.1 ± 0.30", "64.1%±0.30%", "64.1 (±0.30)", "64.1 +/- 0.30", "64.1 (0.30)")),
        *((text, ["0.30"]) for text in ("64.1_0.30", "64.1^a ± 0.30", "64.1† ±0.30", "64.1dB ± 0.30", "64.1 +-0.30")),
        ("64.1_.3", [".3"]),
        ("64.1₀.₃", ["₀.₃"]),
        ("64.1±0.3 / 58.0±0.9", ["0.3", "0.9"]),
        ("64.1 / 58.0±0.9", [None, "0.9"]),
        ("64.1 (+0.3)", [None]),
        ("64.1", [None]),
    ],
)
def test_a_value_knows_its_spread(text, spreads):
    assert [spread_of(text, number, cell=True) for number in cell_values(text)] == spreads


def test_a_spread_further_on_in_a_sentence_is_not_the_numbers_own():
    text = "It reaches 64.1, and runs vary by ± 0.3."
    assert spread_of(text, find_numbers(text)[0]) is None
