import pytest
from support.papers import cell, rows

from sotakit import UnreadablePaper
from sotakit.paper.numbers import cell_values


def pipe(value):
    return f"| Model | F1 |\n|---|---|\n| Ours | {value} |\n"


def html(value):
    grid = f"<tr><td>Model</td><td>F1</td></tr><tr><td>Ours</td><td>{value}</td></tr>"
    return f"<html><body><table>{grid}</table></body></html>\n"


def tabular(value):
    return f"\\begin{{tabular}}{{lc}}\n\\hline Model & F1 \\\\ \\hline Ours & {value} \\\\ \\hline\n\\end{{tabular}}\n"


def captions(paper):
    return [(table.number, table.caption) for table in paper.tables]


@pytest.fixture
def markdown(read_text):
    return lambda text: read_text(text, "paper.md")


@pytest.mark.parametrize("form", [pipe, html, tabular])
@pytest.mark.parametrize(
    ("source", "values", "bold"),
    [
        ("**91.2**", ["91.2"], True),
        (r"$\mathbf{4 8 . 8} \pm \mathbf{6}$", ["48.8"], True),
        (r"\(-0.5\)", ["-0.5"], False),
        ("91.2${ }^{1}$", ["91.2"], False),
        ("$91.2_{0.3}$", ["91.2"], False),
        ("91.2%", ["91.2"], False),
    ],
)
def test_cells_read_alike_in_each_kind_of_table(markdown, form, source, values, bold):
    [table] = markdown(f"# Tagger\n\n{form(source)}\nMore text.").tables
    assert [c.text for c in table.cells if c.header] == ["Model", "F1"]
    assert ([number.text for number in cell_values(table.cells[-1].text)], table.cells[-1].bold) == (values, bold)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("~~80.0~~ 81.5", "81.5"),
        ("$0.50 / $1.50", "$0.50 / $1.50"),
        ("92 . 3", "92.3"),
        ("[81.5](https://example.org/1)", "81.5"),
        (r"81.5 \| 70.1", "81.5 | 70.1"),
        ("81.5<br>70.1", "81.5 70.1"),
        ("81.5[^1]", "81.5^1"),
    ],
)
def test_markup_in_a_pipe_table(markdown, source, text):
    assert markdown(f"# Tagger\n\n{pipe(source)}\n[^1]: Ours.").tables[0].cells[-1].text == text


def test_minerus_outline(markdown):
    paper = markdown(
        "# Small Taggers\n\nAda Quill1 Bo Renner 2 1Harbour University\n\n# Abstract\n\nWe tag.\n\n"
        "# 1. Introduction\n\n"
        "Table 1 shows $9 1 . 2 \\%$ for AP$_{50}$.\n\n# 1.1 Setup\n\n![](a.jpg)  \nTable 1. Scores.\n\n"
        + html("91.2").replace("Ours", "Base [2]")
        + "\n# References\n\n[1] A. Quill. Tags. 2020.  \n[2] B. Renner. Spans. 2021.\n"
    )
    assert (paper.title, paper.abstract, paper.authors) == ("Small Taggers", "We tag.", ["Ada Quill", "Bo Renner"])
    assert [(section.title, section.level) for section in paper.sections] == [("Introduction", 1), ("Setup", 2)]
    assert "Table 1 shows 91.2% for AP50." in paper.text and captions(paper) == [("1", "Scores.")]
    assert [span.target for span in paper.spans if span.label == "cross-reference"] == paper.tables[0].labels
    assert cell(paper.tables[0], "Base [2]").citations == [paper.references[1].key]


def test_mathpix_writes_its_outline_in_latex(markdown):
    paper = markdown(
        "\\title{\nSmall Taggers\n}\n\n"
        "\\author{\nAda Quill ${ }^{1}$ Bo Renner ${ }^{1}$ \\\\ ${ }^{1}$ Harbour Lab\n}\n\n"
        "\\begin{abstract}\nWe tag.\n\\end{abstract}\n\n\\section*{1 Results}\n\nTable D. 1: Above.\n" + tabular("1.5")
        + "\n\\begin{table}\n\\caption{Table 7: Inside.}\n" + tabular("2.5") + "\\end{table}\n"
    )  # fmt: skip
    assert (paper.title, paper.abstract, paper.authors) == ("Small Taggers", "We tag.", ["Ada Quill", "Bo Renner"])
    assert captions(paper) == [("D.1", "Above."), ("7", "Inside.")]


def test_nougats_captions_stand_below(markdown):
    floats = (f"\\begin{{table}}\n{tabular(1.5)}\\end{{table}}\nTable {n}: Of **{n}**.\n\n" for n in (3, 4))
    paper = markdown("# Tagger\n\n" + "".join(floats) + "[MISSING_PAGE_FAIL:7]\n")
    assert captions(paper) == [("3", "Of 3."), ("4", "Of 4.")]
    assert paper.warnings == ["the converter lost page 7, with any table there"]


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("Table 1: A.|Table 2: B.|T|T", [("1", "A."), ("2", "B.")]),
        ("T|Table 1: A.|Table 2: B.|T", [("1", "A."), ("2", "B.")]),
        ("Table 1: A.|(a) News|T|(b) Tweets|T", [("1a", "A. (a) News"), ("1b", "A. (b) Tweets")]),
        ("Table 1: A.|A moved paragraph.|T", [("1", "A.")]),
        ("Table 1 shows a gain.|T|**Table 1** Scores", [("1", "Scores")]),
        ("Table 1: A.|![](a.png)|Table 2: B.|T", [("1", "A."), ("2", "B.")]),
        ("Table 1: A.|T|Text.|T|Table 1 (continued)", [("1", "A."), ("1", "(continued)")]),
    ],
)
def test_captions_find_their_tables(markdown, layout, expected):
    text = "\n\n".join(pipe("1.5") if part == "T" else part for part in layout.split("|"))
    assert captions(markdown(f"# Tagger\n\n{text}")) == expected


def test_a_caption_right_under_a_pipe_table_is_no_row(markdown):
    [table] = markdown(f"# Tagger\n\n{pipe('1.5')}Table 2: Below.\n").tables
    assert (table.caption, len(rows(table))) == ("Below.", 2)


def test_doclings_repeated_headers_are_spans(markdown):
    [table] = markdown("## Tagger\n\n| Model | News | News |\n|---|---|---|\n| | P | R |\n| Ours | 1.5 | 1.5 |").tables
    assert rows(table) == [["Model", "News"], ["P", "R"], ["Ours", "1.5", "1.5"]]
    assert cell(table, "News").colspan == 2 and cell(table, "R").header


def test_a_model_card(markdown):
    paper = markdown(
        "---\nlicense: mit\nauthors: [Ada Quill]\ndate: 2025-03-06\narxiv: 2501.01230\nnotes: |\n  # Terms\n"
        "model-index:\n- name: Harbour\n  results:\n  - task: {type: ner}\n    dataset: {name: CoNLL, split: test}\n"
        "    metrics:\n    - {type: f1, value: 0.90}\n---\n"
        f"# Harbour\n\nIt ends with <s> and <think> tokens.\n\n```\nscore = 99.9\n```\n\n"
        f"## Evaluation\n\nSee below.\n\n{pipe('91.2')}"
    )
    assert (paper.title, paper.authors, paper.date) == ("Harbour", ["Ada Quill"], "2025-03-06")
    assert paper.link == "https://arxiv.org/abs/2501.01230" and paper.tables[0].caption == "Evaluation"
    assert rows(paper.tables[1]) == [
        ["Task", "Dataset", "Split", "Metric", "Harbour"],
        ["ner", "CoNLL", "test", "f1", "0.90"],
    ]
    assert "<s> and <think> tokens" in paper.text and "99.9" not in paper.text and "Terms" not in paper.text


@pytest.mark.parametrize(
    "start", ["```\nprint(1)\n\n", "<table><tr><td>Lost<td>1\n\n", "\\begin{table}\n\\begin{tabular}{ll} a & 1\n\n"]
)
def test_what_is_left_open_does_not_swallow_the_rest(markdown, start):
    paper = markdown(f"# Tagger\n\n{start}## Results\n\n{pipe('91.2')}")
    assert (paper.tables[-1].caption, rows(paper.tables[-1])[-1]) == ("Results", ["Ours", "91.2"])


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("Table 3: A picture.\n\n![](a.png)", "table 3 could not be read"),
        ("| A | B | C |\n|---|---|\n| 1 | 2 | 3 |", "under “Results” could not be read"),
        ("| A | B |\n|---|---|\n| x | 2 | 3 |", "more cells than its header"),
        ("<table><tr><td>A<td>B<tr><td>1<td>2", "is cut off"),
        (f"```\n{pipe(1.5)}```\n\nText.", "in a block of code"),
    ],
)
def test_a_table_that_was_not_read_is_named(markdown, body, warning):
    [found] = markdown(f"# Tagger\n\n## Results\n\n{body}\n").warnings
    assert warning in found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Tagger\n\n" + "> " * 100 + "deep", "nested over 40"),
        ("# Tagger\n\n" + "<div>" * 500 + "deep", "nested over 150"),
        ("# Tagger\n\n" + "word " * 1_000_001, "over the limit of 5 MB"),
        ("# Tagger\n\n" + "[" * 100_000, "nested over 150"),
        ("# Sign in\n\nEnter your password.", "a login page"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_input(markdown, text, cause):
    with pytest.raises(UnreadablePaper, match=cause):
        markdown(text)
