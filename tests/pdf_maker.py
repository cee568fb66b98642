"""Writes small PDFs for the tests. Heights are points from the top of the page."""

import io

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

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


RESULTS = [
    ["Model", "Precision", "Recall", "F1"],
    ["Brook and Dunn (2018)", "90.12", "90.58", "90.35"],
    ["Falk et al. (2019a)", "92.40", "91.95", "92.17"],
    ["GateSpan (ours)", "*93.80", "*93.44", "*93.62"],
]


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
