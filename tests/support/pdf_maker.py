"""Writes small PDFs for the tests. Heights are points from the top of the page."""

import io

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

import sotakit
from support.papers import assert_offsets_hold

ROMAN, BOLD = "Times-Roman", "Times-Bold"
HEIGHT, LEFT, RIGHT, COLUMN = 792, 60, 316, 236
FILLER = (
    "The tagger reads each sentence once and keeps a small state for every span that is still open, so that "
    "the cost of a long document grows with its length and not with the number of its entities."
)
ENTRIES = [
    "Ada Brook and Carl Dunn. 2018. Tagging spans with recurrent networks and very little data. In Proceedings "
    "of the Workshop on Spans, pages 11-19.",
    "Eva Falk, Gus Hale, and Ida Jung. 2019a. A biaffine view of names. arXiv preprint arXiv:1906.01234.",
    "Eva Falk and Kim Lund. 2019b. Names in context, and what a parser makes of them. Journal of Parsing, "
    "4(2):1-30. doi:10.1234/jop.2019.42.",
    "Mia Noor. 2020. Gates. Ph.D. thesis, University of Somewhere.",
    "Oto Park and Quin Rao. 2021. Counting entities without a lexicon. In Proceedings of the Conference on "
    "Counting, pages 201-210.",
]


class Pdf:
    def __init__(self, **options):
        self.file = io.BytesIO()
        self.canvas = Canvas(self.file, pagesize=(612, HEIGHT), invariant=True, **options)

    def text(self, x, y, text, font=ROMAN, size=10, centred=False):
        self.canvas.setFont(font, size)
        (self.canvas.drawCentredString if centred else self.canvas.drawString)(x, HEIGHT - y, text)
        return x + stringWidth(text, font, size)

    def turned(self, x, y, text, angle=90, size=9, grey=0):
        self.canvas.saveState()
        self.canvas.translate(x, HEIGHT - y)
        self.canvas.rotate(angle)
        self.canvas.setFillGray(grey)
        self.text(0, HEIGHT, text, size=size)
        self.canvas.restoreState()

    def shade(self, x0, top, x1, bottom, grey):
        self.canvas.setFillGray(grey)
        self.canvas.rect(x0, HEIGHT - bottom, x1 - x0, bottom - top, stroke=0, fill=1)
        self.canvas.setFillGray(0)

    def lines(self, x, y, lines, size=10, indent=0):
        """Returns the height of the next line."""
        for number, line in enumerate(lines):
            self.text(x + indent * bool(number), y + 1.2 * size * number, line, size=size)
        return y + 1.2 * size * len(lines)

    def paragraph(self, x, y, text, width=COLUMN, size=10, indent=0):
        return self.lines(x, y, simpleSplit(text, ROMAN, size, width - indent), size, indent) + 6

    def heading(self, x, y, title):
        self.text(x, y + 8, title, BOLD, 12)
        return y + 26

    def rule(self, x0, x1, y):
        self.canvas.setLineWidth(0.5)
        self.canvas.line(x0, HEIGHT - y, x1, HEIGHT - y)

    def table(self, x, y, rows, centres, ruled=True, header_rows=1):
        """The first column is flush left and the others are centred. A cell that opens with * is bold."""
        for number, row in enumerate(rows):
            for place, cell in enumerate(row):
                at = x + (centres[place - 1] if place else 4)
                self.text(at, y + 11 + 13 * number, cell.lstrip("*"), BOLD if cell[:1] == "*" else ROMAN, 9, place > 0)
        for row in (0, header_rows, len(rows)) if ruled else ():
            self.rule(x, x + centres[-1] + 26, y + 13 * row + 1.5)
        return y + 13 * len(rows) + 16

    def references(self, x, y, entries=ENTRIES, heading="References", indent=11, width=COLUMN):
        y = self.heading(x, y, heading) if heading else y
        for entry in entries:
            y = self.paragraph(x, y, entry, width, 9, indent)
        return y

    def page(self):
        self.canvas.showPage()

    def save(self, path):
        self.canvas.save()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.file.getvalue())
        return path

    def read(self, folder):
        found = sotakit.read(self.save(folder / "made.pdf"))
        assert_offsets_hold(found)
        return found


def note():
    """A page of one column with some text, for a test to add to below a height of 200."""
    made = Pdf()
    made.text(LEFT, 70, "A Short Note", BOLD, 16)
    made.paragraph(LEFT, 110, FILLER * 2, 490)
    return made


RESULTS = [
    ["Model", "Precision", "Recall", "F1"],
    ["Brook and Dunn (2018)", "90.12", "90.58", "90.35"],
    ["Falk et al. (2019a)", "92.40", "91.95", "92.17"],
    ["GateSpan (ours)", "*93.80", "*93.44", "*93.62"],
]
PLAIN_RESULTS = [[text.lstrip("*") for text in row] for row in RESULTS]


def paper(path, **options):
    """Three pages in two columns, with a running head, a table, references across a page break, and an appendix."""
    pdf = Pdf(**options)

    def furniture(number):
        pdf.text(LEFT, 36, "Proceedings of the Imaginary Workshop", size=8)
        pdf.text(306, 765, str(100 + number), centred=True)

    furniture(1)
    pdf.text(306, 80, "GateSpan: Gated Span Scoring for Named Entity Recognition", BOLD, 15, centred=True)
    pdf.text(306, 105, "Anonymous authors", size=11, centred=True)
    y = pdf.paragraph(RIGHT, 150, "second column, where it ends. " + FILLER)  # drawn before the first column
    y = pdf.heading(RIGHT, y, "2 Experiments")
    y = pdf.heading(RIGHT, y - 6, "2.1 Results")
    y = pdf.paragraph(RIGHT, y, "Table 1 compares the taggers on the CoNLL 2003 test set. " + FILLER)
    y = pdf.table(RIGHT, y, RESULTS, (125, 168, 206))
    y = pdf.paragraph(RIGHT, y, "Table 1: Named entity recognition results on the CoNLL 2003 test set.")
    pdf.paragraph(RIGHT, y + 12, FILLER)
    abstract = (
        "We propose GateSpan, a tagger for named entity recognition. It outperforms strong baselines on CoNLL 2003."
    )
    y = pdf.paragraph(LEFT, pdf.heading(LEFT, 142, "Abstract"), abstract)
    y = pdf.paragraph(LEFT, pdf.heading(LEFT, y, "1 Introduction"), FILLER)
    lines = [
        "A span-level view needs no decoder, and its span-",
        "level scores make the recog-",
        "nition of nested names simple.",
    ]
    y = pdf.paragraph(LEFT, pdf.lines(LEFT, y, lines) + 6, FILLER)
    pdf.paragraph(LEFT, y, FILLER + " This sentence begins in the first column and goes on in the")
    pdf.page()
    furniture(2)
    y = pdf.paragraph(LEFT, pdf.heading(LEFT, 80, "3 Conclusion"), FILLER * 2)
    pdf.references(LEFT, y, ENTRIES[:2])
    pdf.references(RIGHT, 90, ENTRIES[2:4], heading=None)
    pdf.page()
    furniture(3)
    y = pdf.references(LEFT, 90, ENTRIES[4:], heading=None)
    pdf.paragraph(LEFT, pdf.heading(LEFT, y + 6, "A Hyperparameters"), "We tuned nothing in 2021. " + FILLER)
    return pdf.save(path)


def bitmap_paper(path, lines):
    """A page in nameless Type 3 fonts that map no characters, as TeX's bitmaps are.

    A line is its height and its cells. A cell is its left edge and its pieces, each a font's letter and its codes.
    """
    tall, dot, dash = (50, 0, 450, 680), (80, 0, 190, 110), (80, 230, 690, 270)
    fonts = {
        "T": dict.fromkeys([12, *range(33, 123)], tall) | {58: (80, 0, 190, 430), 123: dash},
        "I": {58: dot, 59: (80, -190, 200, 110)},
        "S": {0: dash, 6: (50, 0, 720, 670)},
    }
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [3 0 R] /Count 1 >>", "the page"]

    def add(body, is_stream=False):
        objects.append(f"<< /Length {len(body)} >>\nstream\n{body}\nendstream" if is_stream else body)
        return f"{len(objects)} 0 R"

    def font(glyphs):
        drawn = {
            code: add(f"{x1 + 50} 0 {x0} {y0} {x1} {y1} d1 {x0} {y0} {x1 - x0} {y1 - y0} re f", True)
            for code, (x0, y0, x1, y1) in glyphs.items()
        }
        widths = " ".join(str(glyphs[code][2] + 50 if code in glyphs else 0) for code in range(128))
        return add(
            "<< /Type /Font /Subtype /Type3 /FontBBox [0 -200 800 700] /FontMatrix [.001 0 0 .001 0 0] "
            f"/FirstChar 0 /LastChar 127 /Widths [{widths}] "
            f"/Encoding << /Differences [{' '.join(f'{code} /a{code}' for code in glyphs)}] >> "
            f"/CharProcs << {' '.join(f'/a{code} {shape}' for code, shape in drawn.items())} >> >>"
        )

    def shown(name, codes):
        return f"/{name} 10 Tf [{' -330 '.join(f'<{word.encode().hex()}>' for word in codes.split(' '))}] TJ"

    text = "\n".join(
        f"BT {x} {HEIGHT - y} Td {' '.join(shown(piece[0], piece[1:]) for piece in pieces)} ET"
        for y, *cells in lines
        for x, *pieces in cells
    )
    resources = " ".join(f"/{name} {font(glyphs)}" for name, glyphs in fonts.items())
    objects[2] = (
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 {HEIGHT}] /Resources << /Font << {resources} >> >> "
        f"/Contents {add(text, True)} >>"
    )
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, item in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{item}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    path.write_bytes((body + index + end).encode())
    return path
