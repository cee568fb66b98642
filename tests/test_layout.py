import pytest

from sotakit.listing.analysis import View


@pytest.fixture
def sites(latex):
    def read(body, title="Fast Parsing"):
        paper = latex(rf"Text. \begin{{tabular}}{{llll}}{body}\end{{tabular}}", rf"\title{{{title}}}")
        return {site.number.text: (site.line.label, site.lane.headers, site.line.group) for site in View(paper).sites}

    return read


def test_stacked_headers_and_row_groups(sites):
    found = sites(r"& \multicolumn{2}{c}{Toy} \\ Model & P & R \\ \multicolumn{3}{c}{Large} \\ Ours & 1.1 & 2.2")
    assert found["2.2"] == ("Ours", ["Toy", "R"], "Large")


def test_a_transposed_table(sites):
    found = sites(r"Dataset & Old~\cite{a} & Ours \\ Toy & 70.1 & 72.2 \\ Small & 30.1 & 33.3")
    assert found["33.3"] == ("Ours", ["Small"], "")


def test_each_value_of_a_cell_has_its_own_header(sites):
    found = sites(r"Model & PSNR / SSIM \\ Ours & 31.2/0.91")
    assert (found["31.2"][1], found["0.91"][1]) == (["PSNR"], ["SSIM"])


def test_spanning_and_blank_labels_carry_down(sites):
    found = sites(
        r"Data & Model & F1 \\ \multirow{2}{*}{Toy} & Old & 1.1 \\ & Ours & 2.2 \\ Small & Old & 3.3 \\ & Ours & 4.4"
    )
    assert (found["2.2"][0], found["4.4"][0]) == ("Toy Ours", "Small Ours")


def test_tables_side_by_side(sites):
    assert sites(r"Model & F1 & Model & F1 \\ Old & 1.1 & Ours & 2.2")["2.2"][0] == "Ours"


@pytest.mark.parametrize(
    ("labels", "name"), [(["Ours"], "SwiftNet"), (["Toy", "SwiftNet-L (ours)†"], "SwiftNet-L"), (["Old [3]"], "Old")]
)
def test_the_models_name(latex, labels, name):
    assert View(latex("Text.", r"\title{SwiftNet: Fast Parsing}")).own.model_name(labels) == name


def test_prose_offers_scores_but_not_gains_or_settings(latex):
    text = "We train with dropout 0.3. We reach 91.2 F1, better by 1.4 than in Section 2.1, a 3.5\\% improvement."
    assert [site.number.text for site in View(latex(text)).sites] == ["91.2"]
