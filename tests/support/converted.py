"""Parts of papers in JATS and in Docling's JSON."""

FRONT = """<front><article-meta><article-id pub-id-type="doi">10.5555/tag.12</article-id>
<title-group><article-title>Small <italic>Taggers</italic></article-title></title-group>
<contrib-group>
<contrib contrib-type="author"><name><surname>Quill</surname><given-names>Ada</given-names></name></contrib>
<contrib contrib-type="editor"><name><surname>Renner</surname></name></contrib></contrib-group>
<pub-date pub-type="collection"><year>2025</year></pub-date>
<pub-date><day>6</day><month>3</month><year>2025</year></pub-date>
<abstract><title>Abstract</title><p>We tag.</p></abstract></article-meta></front>"""
BACK = """<back><ref-list><ref id="R1"><label>1.</label><element-citation><name><surname>Renner</surname>
<given-names>B</given-names></name><article-title>Spans</article-title><year>2021</year></element-citation></ref></ref-list></back>"""


def article(body, doctype=""):
    return f'<?xml version="1.0"?>{doctype}<article>{FRONT}{body}{BACK}</article>'


def pointers(*names):
    return [{"$ref": f"#/{name}"} for name in names]


def docling_cell(text, row, col, width=1):
    starts = {"start_row_offset_idx": row, "start_col_offset_idx": col}
    return starts | {
        "text": text,
        "end_row_offset_idx": row + 1,
        "end_col_offset_idx": col + width,
        "column_header": not row,
    }
