import pytest

from sotakit.listing.analysis import ListingAnalysis


@pytest.fixture
def mentions(latex):
    def read(body, title="Fast Parsing"):
        paper = latex(rf"Text. \begin{{tabular}}{{llll}}{body}\end{{tabular}}", rf"\title{{{title}}}")
        return {
            mention.number.text: (mention.row.label, mention.column.headers, mention.row.group)
            for mention in ListingAnalysis(paper).mentions
        }

    return read


def test_stacked_headers_and_row_groups(mentions):
    found = mentions(r"& \multicolumn{2}{c}{Toy} \\ Model & P & R \\ \multicolumn{3}{c}{Large} \\ Ours & 1.1 & 2.2")
    assert found["2.2"] == ("Ours", ["Toy", "R"], "Large")


def test_a_transposed_table(mentions):
    found = mentions(r"Dataset & Old~\cite{a} & Ours \\ Toy & 70.1 & 72.2 \\ Small & 30.1 & 33.3")
    assert found["33.3"] == ("Ours", ["Small"], "")


def test_each_value_of_a_cell_has_its_own_header(mentions):
    found = mentions(r"Model & PSNR / SSIM \\ Ours & 31.2/0.91")
    assert (found["31.2"][1], found["0.91"][1]) == (["PSNR"], ["SSIM"])


def test_spanning_and_blank_labels_carry_down(mentions):
    found = mentions(
        r"Data & Model & F1 \\ \multirow{2}{*}{Toy} & Old & 1.1 \\ & Ours & 2.2 \\ Small & Old & 3.3 \\ & Ours & 4.4"
    )
    assert (found["2.2"][0], found["4.4"][0]) == ("Toy Ours", "Small Ours")


def test_tables_side_by_side(mentions):
    assert mentions(r"Model & F1 & Model & F1 \\ Old & 1.1 & Ours & 2.2")["2.2"][0] == "Ours"


@pytest.mark.parametrize(
    ("labels", "name"), [(["Ours"], "SwiftNet"), (["Toy", "SwiftNet-L (ours)†"], "SwiftNet-L"), (["Old [3]"], "Old")]
)
def test_the_models_name(latex, labels, name):
    assert ListingAnalysis(latex("Text.", r"\title{SwiftNet: Fast Parsing}")).own.model_name(labels) == name


def test_prose_offers_scores_but_not_gains_or_settings(latex):
    text = "We train with dropout 0.3. We reach 91.2 F1, better by 1.4 than in Section 2.1, a 3.5\\% improvement."
    assert [mention.number.text for mention in ListingAnalysis(latex(text)).mentions] == ["91.2"]
