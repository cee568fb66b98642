const NAMES = ["task", "dataset", "metric", "model"];

// The form offers only scores that stand at the chosen place, so a review cannot bring in a number either.
const editor = {
  draft: null,

  open(draft, scores, others) {
    const form = $("editor");
    this.draft = { ...draft };
    for (const name of NAMES) form.elements[name].value = draft[name] ?? "";
    for (const name of NAMES.slice(0, 3)) {
      fill($(`${name}s`), [...new Set(others.map((other) => other[name]))].map((value) => make("option", { value })));
    }
    form.elements.own.value = draft.own ? "own" : "";
    this.moveTo(draft.evidence, scores, draft.score);
    form.hidden = false;
  },

  focus() {
    const fields = NAMES.slice(0, 3).map((name) => $("editor").elements[name]);
    const field = fields.find((input) => !input.value) ?? fields[0];
    field.focus({ preventScroll: true });
    field.select();
  },

  moveTo(evidence, scores, score = scores[0]) {
    this.draft.evidence = evidence;
    fill($("editor").elements.score, scores.map((text) => make("option", { value: text, selected: text === score }, text)));
  },

  values() {
    const { elements } = $("editor");
    const values = Object.fromEntries([...NAMES, "score"].map((name) => [name, elements[name].value.trim() || null]));
    const { table, row, col, start } = this.draft.evidence ?? {};
    return { ...values, own: Boolean(elements.own.value), evidence: values.score && (table == null ? { start } : { table, row, col }) };
  },

  close() {
    this.draft = null;
    document.activeElement.blur();
    $("editor").hidden = true;
  },
};

// A guess at the names of a cell's result, from the results in its column or row, else from its headers.
function draftFor(tables, evidence, results) {
  const cell = cellAt(tables[evidence.table], evidence);
  const { above, beside } = headsOf(tables[evidence.table], cell);
  const inTable = results.filter((result) => result.evidence?.table === evidence.table);
  const inColumn = inTable.find((result) => result.evidence.col === evidence.col);
  const inRow = inTable.find((result) => result.evidence.row === evidence.row);
  const near = inColumn ?? inRow ?? inTable[0] ?? results[0];
  const label = beside.map((other) => other.text).join(" ");
  const isCited = /\[\d|et al|\b(19|20)\d\d\b/.test(label);
  const header = above.at(-1)?.text;
  const isDatasetColumn = inRow && above.length === 1 && !inTable.some((result) => result.metric === header) && new Set(inTable.map((result) => result.dataset)).size > 1;
  return {
    evidence, score: cell.values[0], task: near?.task,
    dataset: inColumn?.dataset ?? (isDatasetColumn ? header : above.length > 1 ? above[0].text : near?.dataset),
    metric: inColumn?.metric ?? (isDatasetColumn ? inRow.metric : header),
    model: inRow?.model ?? label.replace(/\s*(\[[\d, ]+\]|\(ours\))/gi, ""),
    own: inRow?.own ?? !isCited,
  };
}
