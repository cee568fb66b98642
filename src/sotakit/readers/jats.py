"""The reader for JATS, the XML of PubMed Central and many publishers. Its body is renamed to HTML, and read as that."""

import re
from html.entities import html5

from lxml import etree

from sotakit.errors import UnreadablePaper
from sotakit.paper import Reference
from sotakit.readers import byline, floats
from sotakit.readers.builder import Draft, printable, squeeze
from sotakit.readers.formulas import formula_html
from sotakit.readers.html.document import DocumentWriter
from sotakit.readers.html.inline import CITATION_LINK, plain_text, text_of
from sotakit.readers.html.tree import Element, check_depth, check_size, too_deep

_DECLARATION = re.compile(r"^\s*<\?xml[^>]*\?>")
_ENTITY = re.compile(r"&([A-Za-z]\w{1,30};)")
_TEX_BODY = re.compile(r"(?:.*\\begin\{document\})?[\s$]*(.*?)(?:\\end\{document\}.*)?", re.DOTALL)
_HTML_TAGS = {
    **dict.fromkeys(("table-wrap", "table-wrap-group", "fig", "fig-group"), "figure"),
    **dict.fromkeys(("sec", "app", "ack", "notes", "list-item", "def-item", "table-wrap-foot", "boxed-text"), "div"),
    **dict.fromkeys(("object-id", "alt-text", "long-desc", "permissions", "ref-list", "sub-article"), "template"),
    "supplementary-material": "template",
    "bold": "b",
    "underline": "u",
    "strike": "s",
    "break": "br",
    "graphic": "img",
    "preformat": "pre",
    "fn": "div",
}
_FORMS = ("table", "math", "tex-math")  # the best of the alternatives comes first


def _characters(entity: re.Match[str]) -> str:
    """The DTD that defines `&minus;` is never loaded."""
    return "".join(f"&#{ord(character)};" for character in html5.get(entity[1], "")) or entity[0]


def _parse(text: str) -> Element:
    check_size(text)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    source = _ENTITY.sub(_characters, printable(_DECLARATION.sub("", text)).replace("\f", " "))
    try:
        root = etree.fromstring(source.encode(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise too_deep() from error
        cause = "is not well-formed XML" if "</article>" in text[-500:] else "is cut off"
        raise UnreadablePaper(f"it {cause} ({error.msg[:150]}). Fetch the article again.") from error
    check_depth(root)
    etree.strip_tags(root, etree.Entity)
    for element in root.iter("*"):
        element.tag = element.tag.rpartition("}")[2]
    return root


def _text(element: Element | None) -> str:
    return "" if element is None else text_of(element)


def _fields(element: Element) -> str:
    """For a name or a citation, whose parts stand side by side without spaces."""
    return re.sub(r" (?=[,.;:)])", "", squeeze(printable(" ".join(map(str, element.itertext())))))


def _reference(entry: Element) -> Reference:
    ids = {item.get("pub-id-type"): plain_text(item) for item in entry.iter("pub-id")}
    year = re.match(r"\d{4}", _text(entry.find(".//year")))
    text = " ".join(_fields(part) for part in entry if part.tag != "label")
    return Reference(entry.get("id", ""), text, int(year[0]) if year else None, ids.get("doi"))


def _author(contributor: Element) -> str:
    if (name := contributor.find(".//surname/..")) is not None:
        return f"{_text(name.find('given-names'))} {_text(name.find('surname'))}"
    return _text(contributor.find("string-name")) or contributor.findtext("collab", "")


def _date(meta: Element) -> str | None:
    """The earliest date of publication among the most exact."""
    dates = []
    for date in meta.iterfind("pub-date"):
        year, month, day = (_text(date.find(part)) for part in ("year", "month", "day"))
        forms = [f"{year}-{month}-{day}", f"{year}-{month}", f"{day} {month} {year}", year]
        if date.get("pub-type") != "pmc-release":
            dates.append(next(filter(None, map(byline.date_in, forms)), ""))
    return min(filter(None, dates), key=lambda date: (-len(date), date), default=None)


def _describe(meta: Element, draft: Draft) -> None:
    contributors = meta.iterfind("contrib-group/contrib")
    draft.authors = [_author(person) for person in contributors if person.get("contrib-type", "author") == "author"]
    draft.date = _date(meta)
    ids = {item.get("pub-id-type"): plain_text(item) for item in meta.iterfind("article-id")}
    draft.link = byline.link_in(ids.get("doi") or ids.get("arxiv") or "")


def _as_link(reference: Element) -> None:
    kind = reference.get("ref-type")
    if kind in ("table-fn", "fn") and reference.find(".//sup") is None:
        reference.tag = "span" if next(reference.iterancestors("sup"), None) is not None else "sup"
    elif kind in ("bibr", "table", "fig"):
        reference.tag = "a"
        reference.set("href", "#" + next(iter(reference.get("rid", "").split()), ""))
        reference.set("class", f"ltx_ref {CITATION_LINK}" if kind == "bibr" else "ltx_ref")


def _join_caption(figure: Element) -> None:
    """The label and the caption as one `<figcaption>`: `Table 2: Results`."""
    label, caption = figure.find("label"), figure.find("caption")
    if caption is None:
        caption = etree.SubElement(figure, "caption")
    caption.tag = "figcaption"
    for title in caption.iterfind("title"):
        title.tag = "p"
    if label is not None:
        name = _text(label).rstrip(".:")
        caption.text = (
            f"{'Table ' if name.isdigit() and figure.tag == 'table-wrap' else ''}{name}: {caption.text or ''}"
        )
        label.tag = "template"


def _as_html(root: Element) -> None:
    for element in list(root.iter("alternatives")):
        best = min(
            element, key=lambda form: _FORMS.index(form.tag) if form.tag in _FORMS else len(_FORMS), default=None
        )
        element[:] = [] if best is None else [best]
    for element in list(root.iter("tex-math")):
        body = _TEX_BODY.fullmatch(element.text or "")
        element.text = None
        element.append(etree.fromstring(formula_html(printable(body[1]).strip("$ \n") if body else "")))
    for element in list(root.iter("table-wrap", "table-wrap-group", "fig", "fig-group")):
        _join_caption(element)
    for note in root.iterfind(".//table//fn"):
        note.tag = "span"
        note.set("class", "ltx_note")
    for element in root.iter("xref"):
        _as_link(element)
    for section in root.iter("sec", "app", "ack"):
        for title in section.iterfind("title"):
            title.tag = f"h{min(6, 1 + len(list(section.iterancestors('sec', 'app'))))}"
    for path in (".//sec/label", ".//app/label", ".//list-item/label", ".//abstract/title"):
        for element in root.findall(path):
            element.tag = "template"
    for element in root.iter("*"):
        element.tag = _HTML_TAGS.get(element.tag, element.tag)


def read_jats(text: str) -> Draft:
    root = _parse(text)
    articles = [root] if root.tag == "article" else root.findall(".//article")
    if not articles:
        raise UnreadablePaper("it holds no <article>. Give one article in JATS.")
    article, draft = articles[0], Draft(reference_method="jats")
    if len(articles) > 1:
        draft.warn(f"it holds {len(articles)} articles; only the first was read")
    parts = [part for part in article if part.tag in ("body", "back", "floats-group", "floats-wrap")]
    if article.find("body") is None:
        raise UnreadablePaper("it holds only the article's abstract, not its text. Give the full text or the PDF.")
    draft.references = [_reference(entry) for part in parts for entry in part.iter("ref")]
    meta = article.find("front/article-meta")
    if meta is not None:
        _describe(meta, draft)
    _as_html(article)
    if meta is not None:
        draft.title = _text(meta.find("title-group/article-title"))
        abstracts = sorted(meta.iterfind("abstract"), key=lambda abstract: "abstract-type" in abstract.attrib)
        draft.abstract = _text(abstracts[0]) if abstracts else ""
    writer = DocumentWriter(draft)
    for part in parts:
        writer.read(part)
    floats.place(writer.blocks, draft)
    return draft
