import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fake_server import completion, error, prompt_of
from support.papers import document, write
from support.paths import EXAMPLES, TAGGER_PAPER
from support.running import command, only

import sotakit
from sotakit import Entity, SotakitError
from sotakit.resources import shipped
from sotakit.taggers.entities.bundle import EntityModel
from sotakit.taggers.entities.decoding import chosen, harmonised

SENTENCE = "We fine-tune the BERT model on the SQuAD dataset (Rajpurkar et al., 2016) for question answering."


def named(entities):
    return {(entity.label, entity.text) for entity in entities}


def test_names_nest_inside_generic_phrases():
    assert named(sotakit.tag_text(SENTENCE)) >= {
        ("MLModel", "BERT"), ("Dataset", "SQuAD"), ("ReferenceLink", "Rajpurkar et al., 2016"),
        ("Task", "question answering"),
    }  # fmt: skip
    nested = named(sotakit.tag_text("We release our largest BERT model and train it on SQuAD."))
    assert nested >= {("MLModelGeneric", "our largest BERT model"), ("MLModel", "BERT")}


@settings(max_examples=60)
@given(
    st.lists(st.one_of(st.text(st.characters(), max_size=12), st.sampled_from([SENTENCE, "[SEP]", "\n\n"])), max_size=6)
)
def test_offsets_hold_for_any_unicode(parts):
    text = "".join(parts)
    for entity in sotakit.tag_text(text):
        assert entity.text == text[entity.start : entity.end] == entity.text.strip() != ""
        assert 0 < entity.confidence <= 1


@pytest.mark.parametrize("before", ["İstanbul é\u0301 漢字 👩‍🔬 ", "\ud83d \x00\u200b ", "ﬁ ß\r\n"])
def test_what_stands_before_a_name_does_not_shift_it(before):
    assert ("Dataset", "SQuAD") in named(sotakit.tag_text(before + SENTENCE))


@pytest.mark.parametrize("text", ["", " \n\n\t", "\u200b"])
def test_empty_text_has_no_entities(text):
    assert sotakit.tag_text(text) == []


def test_a_paragraph_of_many_windows_is_tagged_to_its_end_and_nothing_twice():
    text = " ".join([SENTENCE] * 60)
    assert len(EntityModel.of().tagger.windows(text)) > 4
    starts = [
        e.start for e in sotakit.tag_text(text) if (e.label, e.text) == ("ReferenceLink", "Rajpurkar et al., 2016")
    ]
    assert starts == [SENTENCE.index("Raj") + n * (len(SENTENCE) + 1) for n in range(60)]


def test_only_a_generic_or_a_benchmarks_second_label_may_overlap():
    found = [
        Entity("Dataset", 4, 8, "GLUE", 0.9), Entity("Task", 4, 8, "GLUE", 0.6), Entity("MLModel", 4, 8, "GLUE", 0.5),
        Entity("Method", 4, 12, "GLUE set", 0.5), Entity("DatasetGeneric", 0, 12, "the GLUE set", 0.4),
    ]  # fmt: skip
    assert [entity.label for entity in chosen(found)] == ["DatasetGeneric", "Dataset", "Task"]


def test_a_doubtful_mention_takes_the_label_that_its_name_has_elsewhere():
    sure = [Entity("Dataset", start, start + 3, "Foo", 0.9) for start in (10, 20, 30)]
    doubtful = [Entity("MLModel", 0, 3, "Foo", 0.5), Entity("Dataset", 0, 3, "Foo", 0.4)]
    assert chosen(harmonised(sure + doubtful))[0].label == "Dataset"


def test_the_command_tags_papers_texts_and_lines_in_order(tmp_path):
    lines = [json.dumps({"id": f"line-{n}", "text": SENTENCE * (n % 2)}) for n in range(4)]
    files = write(tmp_path, {"a.TXT": SENTENCE.encode("utf-16"), "b.jsonl": "\ufeff" + "\r\n".join(lines), "c.tex": ""})
    done = command(
        "tag", TAGGER_PAPER, *(files / name for name in ("a.TXT", "b.jsonl", "c.tex")), "--json", "--jobs", 2
    )
    paper, text, *others, failed = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1 and "it is empty" in failed["error"]
    assert paper["text"] == sotakit.read(TAGGER_PAPER).text
    assert all(paper["text"][e["start"] : e["end"]] == e["text"] for e in paper["entities"])
    assert list(text["entities"][0]) == ["label", "start", "end", "text", "confidence"]
    assert [(line["id"], line["entities"]) for line in others] == [
        (f"line-{n}", text["entities"] * (n % 2)) for n in range(4)
    ]


def set_in_manifest(folder, **changes):
    write(folder, {"manifest.json": json.dumps(json.loads((folder / "manifest.json").read_text()) | changes)})


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda b: write(b, {"tagger.onnx": b"cut"}), "tagger.onnx does not match its checksum"),
        (lambda b: (b / "tokenizer.json").unlink(), "tokenizer.json is missing"),
        (lambda b: write(b, {"manifest.json": "{"}), "manifest.json is missing or unreadable"),
        (lambda b: set_in_manifest(b, labels=["one"]), "do not suit its graph"),
        (lambda b: set_in_manifest(b, format_version=9), "has format 9"),
    ],
)
def test_a_damaged_bundle_is_refused(tmp_path, damage, said):
    damage(bundle := shutil.copytree(shipped("models", "entities"), tmp_path / "bundle"))
    with pytest.raises(SotakitError, match=said):
        sotakit.tag(TAGGER_PAPER, tagger=bundle)


def test_extraction_stores_the_spans_and_does_not_resume_without_them(tmp_path):
    run = sotakit.extract(TAGGER_PAPER, tmp_path / "run", entities=True)
    paper = run.paper(only(run).paper)
    assert {"Task", "Dataset", "MLModel"} <= {span.label for span in paper.spans}
    assert {span.label for span in only(run).results[0].mentions} == {"task", "dataset", "model"}
    with pytest.raises(SotakitError, match="a change in the entities"):
        sotakit.extract(TAGGER_PAPER, tmp_path / "run")


def test_the_hints_carry_names_that_no_catalogue_knows():
    prompts = [sotakit.dry_run(EXAMPLES / "harbour-vlm", model="toy", entities=on)["prompt"] for on in (False, True)]
    lines = [
        [line for line in prompt.splitlines() if line.startswith("The paper names these datasets")]
        for prompt in prompts
    ]
    assert not lines[0] and "TideBench" in lines[1][0]


def test_a_name_that_the_paper_words_otherwise_gets_the_taggers_span(tmp_path, server, prompted):
    from support.fake_server import results, row

    text = "We study the task of semantic image segmentation. Our model reaches 71.25 mIoU on the Cityscapes dataset."
    server.script(results(row("71.25", "Cityscapes", "mIoU", "Semantic Segmentation")))
    file = write(tmp_path, {"a.tex": document(rf"\begin{{abstract}}{text}\end{{abstract}}")}) / "a.tex"
    tasks = [only(prompted(file, entities=on)).results[0].wording.get("task") for on in (False, True)]
    assert tasks == [None, "semantic image segmentation"]


def said(*entities):
    return json.dumps({"entities": [{"label": label, "text": text} for label, text in entities]})


@pytest.fixture
def ask(server, tmp_path):
    def ask(*texts):
        file = write(tmp_path, {"t.jsonl": "\n".join(json.dumps({"text": text}) for text in texts)}) / "t.jsonl"
        return list(sotakit.tag(file, model="toy", base_url=server.url, tokenizer="estimate", concurrency=1, retries=0))

    return ask


def test_an_llms_strings_are_aligned_and_inventions_dropped(server, ask, caplog):
    reply = said(("ml model", "bert"), ("MLModelGeneric", "the BERT model"), ("Dataset", "COCO"), ("Fruit", "the"))
    server.script(f"Here:\n```json\n{reply}\n```")
    (tagged,) = ask("👩 RoBERTa beats the BERT\nmodel. BERT </paragraph> {{ x }}")
    assert [(e.label, e.start, e.end) for e in tagged.entities] == [
        ("MLModelGeneric", 16, 30),
        ("MLModel", 20, 24),
        ("MLModel", 32, 36),
    ]
    assert prompt_of(server.calls[0]).count("</paragraph>") == 1 and "{{ x }}" in prompt_of(server.calls[0])


@pytest.mark.parametrize(
    "bad", ["I cannot.", completion(said(("Task", "NER"), ("Task", "x"))[:-12], "length"), error(500)]
)
def test_a_bad_reply_fails_its_text_alone_and_is_asked_for_again(server, ask, bad):
    server.script(bad, said(), said(("Task", "NER")))
    first, second = ask("NER is hard.", "Nothing here.")
    assert first.error and not first.entities and (second.error, second.entities) == (None, [])
    assert named(ask("NER is hard.", "Nothing here.")[0].entities) == {("Task", "NER")}
    assert len(server.calls) == 3
