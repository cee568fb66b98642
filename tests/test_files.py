import json

import pytest
from support.fake_server import prompt_of
from support.papers import write

import sotakit
from sotakit.files import decode
from sotakit.readers.annotations import parse_annotation
from sotakit.readers.builder import Draft, build

WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", *WIDE])
@pytest.mark.parametrize(
    "text",
    ["unanswerable", "Task#Data#F1#9±1", "Müller – “quoted” for 5 €", "BM25 à la carte", "Plain.\n" * 40_000 + "é"],
    ids=lambda text: ascii(text[:12]),
)
def test_western_text_is_read_in_each_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", ["", "é", "Café", "1"])
def test_the_shortest_files(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_scripts(encoding):
    assert decode("模型的准确率 Точность".encode(encoding)) == "模型的准确率 Точность"


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_a_stray_byte_does_not_garble_the_utf_8_around_it(mark):
    assert decode(mark + "−3.2 ± 0.1 at the ".encode() + b"caf\xe9 \x81") == "−3.2 ± 0.1 at the café \ufffd"


def test_half_a_character_does_not_enter_a_paper():
    draft = Draft(title="Half \ud83d", blocks=["Some \udc00 text"], authors=["A\ud800"])
    draft.warn("caf\udce9.tex is missing")
    paper = build(draft, "p")
    assert (paper.text, paper.authors) == ("Half \ufffd\n\nSome \ufffd text\n\n", ["A\ufffd"])
    assert paper.warnings == ["caf\ufffd.tex is missing"]


def test_half_a_character_does_not_enter_gold():
    text = json.dumps([{"Task": "T\ud83d", "Dataset": "D", "Metric": "M", "Score": "1"}])
    assert parse_annotation(text, "gold").entries[0].task == "T\ufffd"


def test_half_a_character_does_not_reach_a_prompt(server, tmp_path):
    texts = write(tmp_path, {"a.jsonl": json.dumps({"id": "a", "text": "BERT \ud83d wins."})}) / "a.jsonl"
    server.reply = lambda body: '{"entities": []}'
    (tagged,) = sotakit.tag(texts, model="toy", base_url=server.url, tokenizer="estimate")
    assert (tagged.error, tagged.text) == (None, "BERT \ufffd wins.")
    assert tagged.text in prompt_of(server.calls[0])
