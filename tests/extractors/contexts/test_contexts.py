import json
import re

import pytest
from support.papers import document, write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command

import sotakit
from sotakit import SotakitError
from sotakit.llm.tokens import Tokenizer, estimate

NAMES = ("evidence", "doctaet", "docrec", "docfull", "zones")
NUMBER = re.compile(r"\d+\.\d+")
SOURCE = document(
    r"""\begin{abstract}We propose SwiftNet for parsing.\end{abstract}
\section{Introduction} Parsing is old.
\begin{table}\caption{Results on Toy.}\label{t}\begin{tabular}{llcc}
& & \multicolumn{2}{c}{Toy} \\ Size & Model & P & R \\ \hline
\multirow{2}{*}{Small} & Old~\cite{a} & 70.15 & 71.25 \\ & SwiftNet & \textbf{80.35} $\pm$ 0.2 & 81.45
\end{tabular}\end{table}
\section{Main Results} \subsection{Setup} We evaluate on the Toy dataset. The weather was fine. See Table~\ref{t}.
\section{Conclusion} We are done.""",
    r"\title{SwiftNet: Fast Parsing}",
)


@pytest.fixture
def shown(tmp_path):
    def show(context, source=SOURCE, **options):
        (line,) = sotakit.context(write(tmp_path, {"p.tex": source}) / "p.tex", context, **options)
        return line

    return show


@pytest.mark.parametrize(
    ("context", "expected"),
    [
        ("docfull", "Fast propose old 80.35 Model evaluate weather done"),
        ("docrec", "80.35 Model evaluate weather done"),  # the table floats in the introduction
        ("zones", "Fast propose 80.35 Model evaluate weather"),
        ("doctaet", "Fast propose Model evaluate"),
        ("evidence", "Fast propose 80.35 Model evaluate"),
    ],
)
def test_what_each_context_holds(shown, context, expected):
    text = shown(context)["text"]
    marks = ("Fast", "propose", "old", "80.35", "Model", "evaluate", "weather", "done")
    assert " ".join(mark for mark in marks if mark in text) == expected


def test_an_evidence_row_can_be_read_alone(shown):
    lines = shown("evidence")["text"].splitlines()
    at = lines.index("Table 1: Results on Toy.")
    assert lines[at + 1 : at + 4] == [
        "Size|Model|Toy P|Toy R",
        "[r1] Small|Old [1]|70.15|71.25",
        "[r2] Small|SwiftNet|**80.35**|81.45",
    ]


@pytest.mark.parametrize(
    "reference", ["Sec. 3.2", "Sections 3.2 and 4.1", "§3.2", "Appendix B.1.2", "Eq. (3.2)", "Table 2.1", "[4,7]"]
)
def test_evidence_takes_no_reference_for_a_score(shown, reference):
    sentences = f"Parsing is old, as {reference} tells. It reaches 80.35 F1, as {reference} shows."
    text = shown("evidence", SOURCE.replace("Parsing is old.", sentences))["text"]
    assert ("Parsing is old" in text, "It reaches 80.35" in text) == (False, True)


def test_evidence_holds_the_sentence_that_names_a_tables_dataset(shown):
    source = document(
        r"""\begin{abstract}We propose SwiftNet, a network for image classification.\end{abstract}
\section{Introduction} Small images, as in CIFAR-100, are popular.
\section{Findings} The weather was fine. Table~\ref{t} lists the accuracy on CIFAR-100. Both networks are small.
\begin{table}\caption{Comparison with the state of the art.}\label{t}\begin{tabular}{lc}
Model & Accuracy \\ \hline ResNet~\cite{a} & 77.15 \\ SwiftNet (ours) & \textbf{82.35}
\end{tabular}\end{table}""",
        r"\title{SwiftNet: Fast Image Classification}",
    )
    text = shown("evidence", source)["text"]
    assert "Table 1 lists the accuracy on CIFAR-100.\n\nTable 1: Comparison" in text
    assert "popular" not in text and "weather" not in text


@pytest.mark.parametrize("context", NAMES)
def test_a_paper_without_the_usual_headings_gets_a_stated_fallback(shown, context):
    line = shown(context, document(r"\section{Musings} We evaluate on the Toy dataset."))
    assert "Toy dataset" in line["text"]
    assert any("fallback" in warning for warning in line["warnings"]) == (context != "docfull")


@pytest.mark.parametrize("context", NAMES)
@pytest.mark.parametrize("tokenizer", ["estimate", "mistral:v3"])
def test_a_budget_is_kept_and_drops_only_whole_rows_and_sentences(context, tokenizer):
    options = {"tokenizer": tokenizer, "jobs": 1}
    whole = {line["paper"]: line for line in sotakit.context(EXAMPLES, context, **options)}
    for budget in (60, 150, 400):
        for line in sotakit.context(EXAMPLES, context, context_tokens=budget, **options):
            full = whole[line["paper"]]
            assert 0 < Tokenizer(tokenizer)(line["text"]) == line["tokens"] <= budget
            assert line["truncated"] == (line["text"] != full["text"])
            assert set(NUMBER.findall(line["text"])) <= set(NUMBER.findall(full["text"]))
            rows = [row.partition("] ")[2] if context == "evidence" else row for row in line["text"].splitlines()]
            assert all(f"{row}\n" in f"{full['text']}\n" for row in rows if "|" in row)


def test_a_tight_budget_keeps_the_papers_own_row_with_its_headers():
    (line,) = sotakit.context(TAGGER_PAPER, context_tokens=300)
    assert re.search(r"CoNLL 2003.*\n(?:.*\n)*\[r\d+\] GateSpan.*93\.62", line["text"])
    assert line["truncated"]


@pytest.mark.parametrize("filler", ["score 12.345 and ", "結果は12.345です"])
def test_text_without_sentence_ends_is_cut_between_numbers(shown, filler):
    line = shown("docfull", document("Start " + filler * 5000), context_tokens=2000)
    assert set(re.findall(r"[\d.]+", line["text"])) == {"12.345"}


def test_the_estimate_is_not_below_mistrals_count():
    for line in sotakit.context(EXAMPLES, "docfull", tokenizer="mistral:v3"):
        assert line["tokens"] <= estimate(line["text"]) <= 1.5 * line["tokens"]


def test_tiktoken_takes_special_tokens_as_text(monkeypatch):
    import tiktoken

    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding(
        "bytes", pat_str=r"(?s).", mergeable_ranks=ranks, special_tokens={"<|endoftext|>": 256}
    )
    monkeypatch.setattr(tiktoken, "get_encoding", {"bytes": encoding}.__getitem__)
    assert Tokenizer("tiktoken:bytes")("<|endoftext|>") == 13


def test_without_its_tokenizer_a_model_gets_the_estimate_and_says_so(shown, monkeypatch, caplog):
    monkeypatch.setattr("tiktoken.get_encoding", {}.__getitem__)
    assert shown("docfull", model="gpt-4o")["tokenizer"] == "estimate"
    assert "cautious estimate" in caplog.text
    assert shown("docfull", model="mistral-7b")["tokenizer"] == "mistral:v3"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_own_context(shown, tmp_path, encoding):
    write(tmp_path, {"mine.toml": '[[part]]\r\ntake = "sections"\r\nheadings = "conclusión|conclu"'.encode(encoding)})
    assert shown(tmp_path / "mine.toml")["text"] == "# Conclusion\nWe are done."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[part]]\ntake = "sections"\nheading = "a"', r"part\.1\.heading is not a known key \(did you mean headings"),
        ('[[parts]]\ntake = "title"', "did you mean part"),
        ('[[part]]\ntake = "sections"\nheadings = "("', "not a regular expression"),
        ('[[part]]\ntake = "sections"\nheadings = "\\bresult"', "single quotes"),
        ('[[part]]\ntake = "title"\nheadings = "a"', "no effect"),
        ("take = ", "not valid TOML"),
        ("", "part: Field required"),
    ],
)
def test_a_faulty_context_file_is_named_with_its_fault(shown, tmp_path, text, message):
    with pytest.raises(SotakitError, match=rf"mine\.toml: .*{message}"):
        shown(write(tmp_path, {"mine.toml": text}) / "mine.toml")


def test_the_context_command(papers):
    done = command("context", write(papers, {"empty.tex": ""}), "--context", "docrec", "--json", "--jobs", "2")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["paper"] for line in lines] == sorted(path.name for path in EXAMPLES.iterdir() if path.is_dir())
    assert lines[0].keys() >= {"paper", "text", "tokens", "truncated"}
    assert (done.returncode, "empty.tex: it is empty" in done.stderr) == (1, True)
