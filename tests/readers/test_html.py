import pytest
from support.papers import cell, rows

from sotakit import UnreadablePaper
from sotakit.paper.numbers import cell_values

PROSE = "<p>We compare a small tagger with two larger ones, and find that it keeps up with both of them.</p>"


def tabular(*lines):
    body = "".join(
        '<tr class="ltx_tr">'
        + "".join(text if text.startswith("<td") else f'<td class="ltx_td">{text}</td>' for text in line)
        + "</tr>"
        for line in lines
    )
    return f'<table class="ltx_tabular">{body}</table>'


def caption(label, text):
    return f'<figcaption class="ltx_caption"><span class="ltx_tag">{label} </span>{text}</figcaption>'


def figure(name, *parts):
    return f'<figure id="{name}" class="ltx_table">{"".join(parts)}</figure>'


def math(body):
    return f'<math><semantics>{body}<annotation encoding="application/x-tex">777</annotation></semantics></math>'


def scores(value):
    return tabular(["Model", "F1"], ["Ours", value])


def targets(paper, label):
    return [(span.text, span.target) for span in paper.spans if span.label == label]


@pytest.fixture
def page(read_text):
    return lambda body, head="": read_text(
        f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>", "p.html"
    )


@pytest.fixture
def arxiv(page):
    def read(body, front="", before=""):
        return page(
            f'{before}<article class="ltx_document"><h1 class="ltx_title ltx_title_document">Small Taggers</h1>{front}'
            '<section class="ltx_section"><h2 class="ltx_title ltx_title_section"><span class="ltx_tag">4 </span>'
            f"Results</h2>{body}</section></article><footer>Report an issue</footer>"
        )

    return read


def test_front_matter_and_sections(arxiv):
    paper = arxiv(
        '<section><h3 class="ltx_title ltx_title_subsection"><span class="ltx_tag">4.1 </span>Speed</h3></section>',
        '<div class="ltx_authors"><span class="ltx_personname">Ada Quill<sup>1</sup> Bo Renner<sup>2</sup><br>'
        "<sup>1</sup>Harbour University</span></div>"
        '<div class="ltx_abstract"><h6 class="ltx_title ltx_title_abstract">Abstract</h6><p>We tag.</p></div>',
        '<div class="package-alerts ltx_document">Errors were found</div>'
        '<div id="watermark-tr">arXiv:2501.01234v2 [cs.CL] 06 Mar 2025</div>',
    )
    assert (paper.title, paper.abstract, paper.authors) == ("Small Taggers", "We tag.", ["Ada Quill", "Bo Renner"])
    assert (paper.date, paper.link) == ("2025-03-06", "https://arxiv.org/abs/2501.01234v2")
    assert [(section.title, section.level) for section in paper.sections] == [("Results", 1), ("Speed", 2)]
    assert "Errors" not in paper.text and "issue" not in paper.text


@pytest.mark.parametrize(
    ("markup", "values"),
    [
        (math("<mrow><mn>92.9</mn><mo>±</mo><mn>0.3</mn></mrow>"), ["92.9"]),
        (math("<mrow>\n <mo>\n −\n </mo>\n <mn>\n 14.1\n </mn>\n</mrow>"), ["−14.1"]),
        (math("<msub><mn>.179</mn><mn>.003</mn></msub>"), [".179"]),
        (math("<msup><mn>71</mn><mn>2</mn></msup>"), ["71"]),
        (math("<mn>𝟖𝟖</mn>"), ["88"]),
        (math("<mrow><mphantom><mn>0</mn></mphantom><mn>9.4</mn></mrow>"), ["9.4"]),
        (math("<mn>50\u2009254</mn>"), ["50254"]),
        (math('<mrow><mn>50</mn><mspace width="0.17em"></mspace><mn>254</mn></mrow>'), ["50 254"]),
        ("71.5<sub>.7</sub>", ["71.5"]),
        ("88.1<sup>2</sup>", ["88.1"]),
        ("<sup>2</sup>88.1", ["88.1"]),
        ('88.1<a href="#note">2</a>', ["88.1"]),
        ('88.1<sup><a class="ltx_ref" href="#S1.I1">2</a></sup>', ["88.1"]),
        ('88.1<span style="font-size:70%;">3</span>', ["88.1"]),
        ("88.1<span>0.3</span>", ["88.1"]),
        ("<b>88</b>.1", ["88.1"]),
        ("\n <b>\n 88\n </b>\n .1\n", ["88.1"]),
        ("\n -\n <b>\n 0.4\n </b>\n", ["-0.4"]),
        ('<span class="ltx_text ltx_phantom"><span style="visibility:hidden">0</span></span>9.4', ["9.4"]),
        ('<span style="color:#FFFFFF;">1</span>9.4', ["9.4"]),
        ('<td style="background-color:#003;"><span style="color:#FFFFFF;">19.4</span></td>', ["19.4"]),
        ('<span style="display: none">0094</span>9.4', ["9.4"]),
        ('<span class="ltx_text ltx_ulem_sout">80.0</span> 81.5', ["81.5"]),
        ("<del>80.0</del>81.5", ["81.5"]),
        ('<span class="ltx_ERROR undefined">\\ul</span>81.5', ["81.5"]),
        ('<span class="ltx_ERROR undefined">\\cellcolor</span>[HTML]EFEF0081.5', ["81.5"]),
        ('204<span class="ltx_note"><sup class="ltx_note_mark">7</sup><span>Of 16 runs.</span></span>', ["204"]),
    ],
)
def test_a_number_is_read_as_it_is_shown(arxiv, markup, values):
    assert [number.text for number in cell_values(arxiv(scores(markup)).tables[0].cells[-1].text)] == values


def test_spans_rules_headers_and_styles(arxiv):
    top, line = 'class="ltx_td ltx_border_tt"', 'class="ltx_td ltx_border_t"'
    table = arxiv(
        tabular(
            [f'<td {top} rowspan="2">Model</td>', f'<td {top} colspan="2">COCO</td>'],
            [f"<td {line}>AP<sub>50</sub></td>", f"<td {line}>AR</td>"],
            [
                f"<td {line}>Base</td>",
                f'<td {line}><span class="ltx_framed_underline">40.1</span></td>',
                f"<td {line}>50.2 <b>(+1)</b></td>",
            ],
            [
                '<td rowspan="9">Ours</td>',
                '<span class="ltx_font_bold">42.3</span>',
                '<td style="background-color:#EEE;">52.4</td>',
            ],
        )
    ).tables[0]
    assert [(c.text, c.row, c.col, c.rowspan, c.colspan) for c in table.cells if c.header] == [
        ("Model", 0, 0, 2, 1),
        ("COCO", 0, 1, 1, 2),
        ("AP50", 1, 1, 1, 1),
        ("AR", 1, 2, 1, 1),
    ]
    assert table.rules == [0, 2] and cell(table, "Ours").rowspan == 1
    assert [[c.text for c in table.cells if getattr(c, style)] for style in ("bold", "marked", "shaded")] == [
        ["42.3"],
        ["40.1"],
        ["52.4"],
    ]


def test_a_scaled_table_made_of_spans_with_a_stacked_cell(arxiv):
    def row(*cells):
        return (
            '<span class="ltx_tr">'
            + "".join(f'<span class="ltx_td {kind}">{text}</span>' for text, kind in cells)
            + "</span>"
        )

    stacked = f'<span class="ltx_tabular">{row(("Top-1", ""))}{row(("Accuracy", ""))}</span>'
    grid = row(("Model", ""), (stacked, "ltx_colspan ltx_colspan_2")) + row(("Ours", ""), ("70.1", ""), ("71.2", ""))
    box = f'<div class="ltx_transformed_outer"><p class="ltx_p"><span class="ltx_tabular">{grid}</span></p></div>'
    [table] = arxiv(figure("S4.T1", box, caption("Table 1:", "Scaled."))).tables
    assert rows(table) == [["Model", "Top-1 Accuracy"], ["Ours", "70.1", "71.2"]]
    assert (table.caption, cell(table, "Top-1 Accuracy").colspan) == ("Scaled.", 2)


def test_tables_set_side_by_side_by_a_table_stay_apart(arxiv):
    paper = arxiv(figure("T", caption("Table 1:", "Both."), tabular([scores("1.5"), scores("2.5")])))
    assert [(table.number, table.cells[-1].text) for table in paper.tables] == [("1", "1.5"), ("1", "2.5")]


def test_subtables_and_neighbours_get_their_own_captions(arxiv):
    paper = arxiv(
        figure(
            "S4.T2",
            figure("S4.T2.st1", scores("1.5"), caption("(a)", "News")),
            figure("S4.T2.st2", scores("2.5"), caption("(b)", "Tweets")),
            caption("Table 2:", "Domains."),
        )
        + figure("S4.T4", caption("Table 3:", "Left."), scores("3.5"), caption("TABLE IV:", "Right."), scores("4.5"))
        + figure("S4.x", scores("5.5"), figure("A1.T1", caption("Table A.1:", "Wrapped.")))
        + scores("6.5")
        + "<p>Table 6: In the text.</p>"
    )
    assert [(table.number, table.caption) for table in paper.tables] == [
        ("2a", "Domains. (a) News"),
        ("2b", "Domains. (b) Tweets"),
        ("3", "Left."),
        ("IV", "Right."),
        ("A.1", "Wrapped."),
        ("6", "In the text."),
    ]


def test_citations_and_cross_references(arxiv):
    cite = '<cite class="ltx_cite">(Quill, <a class="ltx_ref" href="#bib.bib7">2021</a>)</cite>'
    paper = arxiv(
        f'<p>Table <a class="ltx_ref" href="https://arxiv.org/html/2501.01234v1#S4.T1">1</a> follows {cite}.</p>'
        + figure("S4.T1", caption("Table 1:", "Scores."), tabular(["Model", "F1"], [f"Base{cite}", "80.1"]))
        + '<ul><li id="bib.bib7" class="ltx_bibitem"><span class="ltx_tag">Quill (2021)</span>'
        '<span class="ltx_bibblock">A. Quill. 2021.</span><span class="ltx_bibblock">Tagging.</span></li></ul>'
    )
    assert targets(paper, "cross-reference") == [("1", "S4.T1")] and "S4.T1" in paper.tables[0].labels
    assert targets(paper, "citation")[0] == ("(Quill, 2021)", "bib.bib7")
    assert cell(paper.tables[0], "Base [1]").citations == ["bib.bib7"]
    assert [(entry.key, entry.text, entry.year) for entry in paper.references] == [
        ("bib.bib7", "A. Quill. 2021. Tagging.", 2021)
    ]


def test_a_footnote_follows_its_paragraph(arxiv):
    note = '<span class="ltx_note"><sup class="ltx_note_mark">3</sup><span class="ltx_tag_note">3</span>On dev.</span>'
    assert "We reach 91.2 overall.\n\nOn dev.\n\n" in arxiv(f"<p>We reach 91.2{note} overall.</p>").text


def test_a_table_that_was_not_read_is_named(arxiv):
    paper = arxiv(
        figure("T1", '<img src="x1.png">', caption("Table 1:", "A picture."))
        + figure("T2", '<span class="ltx_ERROR">{NiceTabular}</span><p>lc Ours 1.5</p>', caption("Table 2:", "Broken."))
        + figure("T3", tabular(["You are a tagger."], ["Tag this."]), caption("Table 3:", "A prompt."))
    )
    assert [warning[:25] for warning in paper.warnings] == ["table 1 could not be read", "table 2 could not be read"]
    assert "You are a tagger." in paper.text


def test_an_ordinary_page(page):
    paper = page(
        f"<nav>Home</nav><h1>Harbour 2</h1>{PROSE}<script>document.write('99.9')</script><h2>Benchmarks</h2>"
        "<table><tr><th>Shots<th>1<th>5<tr><td>Harbour<td><strong>61.0</strong><td>63.5</table>"
        "<table><caption>Speed</caption><tfoot><tr><td>Mean<td>2.5</tfoot><tr><th>Model<th>ms<tr><td>Ours<td>1.5</table>",
        '<meta name="citation_author" content="Quill, Ada"><meta name="citation_date" content="2025/03/06">'
        '<link rel="canonical" href="https://example.org/harbour">',
    )
    assert (paper.title, paper.authors, paper.date) == ("Harbour 2", ["Ada Quill"], "2025-03-06")
    assert paper.link == "https://example.org/harbour"
    assert [table.caption for table in paper.tables] == ["Benchmarks", "Speed"]
    assert [c.text for c in paper.tables[0].cells if c.header] == ["Shots", "1", "5"]
    assert rows(paper.tables[1]) == [["Model", "ms"], ["Ours", "1.5"], ["Mean", "2.5"]]
    assert "99.9" not in paper.text and "Home" not in paper.text


def test_a_sortable_table_is_read_and_a_hidden_one_named(page):
    shown = tabular(["<button>Model</button>", "<button>F1</button>"], ["Ours", "1.5"])
    paper = page(f'{shown}<div style="display:none">{scores("2.5")}</div>')
    assert [rows(table) for table in paper.tables] == [[["Model", "F1"], ["Ours", "1.5"]]]
    assert paper.warnings == ["a table that the page hides, as in a closed tab, was not read"]


def test_linked_files_are_never_opened(page, tmp_path):
    (other := tmp_path / "other.html").write_text("<p>private words</p>")
    paper = page(
        f'<h2>Results</h2>{PROSE}<iframe src="{other.as_uri()}"></iframe><object data="other.html"></object>',
        '<link rel="canonical" href="javascript:alert(1)">',
    )
    assert "private" not in paper.text and paper.link is None


@pytest.mark.parametrize(
    ("head", "body", "cause"),
    [
        ("<title>Sign in</title>", "<form>Your name <input></form>", "a login page"),
        ("", f'{PROSE}<input type="password">', "a login page"),
        ("<title>404 Not Found</title>", "<h1>Sorry</h1>", "an error page"),
        ("", "<h1>No HTML for '2501.01234'</h1>", "an error page"),
        ("<title>Just a moment...</title>", PROSE, "a captcha"),
        (
            "",
            f'<h1>Small Taggers</h1><blockquote class="abstract">{PROSE * 9}</blockquote>',
            "only the paper's abstract",
        ),
        ("", '<div id="app"></div><script>load()</script>', "next to no text"),
        ("", "<div>" * 200 + PROSE, "nested over 150"),
        ("", "<div>" * 50_000 + PROSE, "nested over 150"),
        ("", "<br>" * 1_000_001, "over 1,000,000 tags"),
        ("", "<table><tr>" + '<td colspan="100">1' * 30, "2,000 columns"),
        ("", f'<article class="ltx_document">{PROSE}', "cut off"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_paper_is_called_what_it_is(page, head, body, cause):
    with pytest.raises(UnreadablePaper, match=cause):
        page(body, head)


def test_a_paper_about_logins_with_a_login_form_is_read(page):
    paper = page(f'<input type="password"><h1>Login Fraud Not Found</h1>{scores("91.5")}')
    assert rows(paper.tables[0])[1] == ["Ours", "91.5"]
