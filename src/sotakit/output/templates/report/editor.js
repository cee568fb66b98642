// The panel that edits the label of whatever is chosen. A field is saved as soon as it is left, so nothing typed is lost.
const HINT = canDecide
  ? "Check the blue labels against the table. Click a header to correct its label for every number under it. Then accept the table."
  : "Click a number to see what it was taken to mean.";
const ORDINALS = ["first", "second", "third", "fourth"];

const editor = {
  fields: [...$("fields").querySelectorAll("input")],

  numbers() {
    const { view, selection } = state;
    if (!view || !selection) return [];
    const isCell = selection.region.rows && selection.region.cols;
    return (isCell ? view.numbers : bodyNumbers(view)).filter((number) => covers(selection.region, number));
  },

  scores() {
    return state.single ? [state.single] : this.numbers().filter((number) => number.isScore);
  },

  title() {
    const [numbers, scores] = [this.numbers(), this.scores()];
    if (state.single) return [make("b", {}, state.single.score ?? "No score")];
    const { rows, cols } = state.selection.region;
    const held = scores.length ? counted(scores.length, "score") : `${counted(numbers.length, "number")}, no score`;
    if (numbers.length !== 1) {
      const lines = [rows && (rows.length === 1 ? "Row" : `${rows.length} rows`), cols && (cols.length === 1 ? "Column" : `${cols.length} columns`)];
      return [make("b", {}, rows && cols ? "Cells" : (lines.find(Boolean) ?? "Whole table"), state.selection.header && ` “${state.selection.header}”`), ` · ${held}`];
    }
    const [{ text, isScore, mark, probability, box }] = numbers;
    const certainty = mark ?? (probability != null && `${percent(probability)} likely to be labelled right`);
    return [make("b", {}, text), [isScore ? certainty : "no score", box && `page ${box[0]}`].filter(Boolean).map((fact) => ` · ${fact}`)];
  },

  partChooser() {
    const region = state.selection?.region;
    const parts = region ? distinct(state.view.numbers.filter((number) => covers({ ...region, part: null }, number)).map((number) => number.part)) : [];
    const onchange = ({ target }) => choose({ ...state.selection, region: { ...region, part: target.value ? Number(target.value) : undefined } });
    const options = parts.map((part) => make("option", { value: part, selected: part === region.part }, `The ${ORDINALS[part] ?? part + 1} value`));
    return parts.length > 1 && make("select", { ariaLabel: "Which value of each cell", onchange }, make("option", { value: "" }, "Every value"), options);
  },

  show() {
    const [scores, isChosen] = [this.scores(), Boolean(state.selection || state.single)];
    const isLocked = hasNoResults(state.paper);
    $("editor").classList.toggle("idle", !isChosen);
    fill($("selected"), isChosen ? [this.partChooser(), this.title()] : HINT);
    for (const field of this.fields.filter((each) => each !== document.activeElement)) {
      const names = distinct(scores.map((score) => score.names[field.name]));
      field.value = field.shown = names.length === 1 ? (names[0] ?? "") : "";
      field.placeholder = names.length > 1 ? `${names.filter(Boolean).slice(0, 3).join(", ")}…` : "";
      field.title = names.filter(Boolean).slice(0, 20).join("\n");
      field.disabled = !scores.length || isLocked;
    }
    for (const each of $("roles").children) Object.assign(each, { ariaPressed: shared(scores, "role") === each.value, disabled: !scores.length || isLocked });
    const isSkipped = state.single ? state.single.isRejected : !scores.length;
    fill($("skip"), withKey(state.single ? "Reject" : isSkipped ? "Make it a score" : "No score", "x"));
    $("skip").disabled = isLocked || (state.single ? isSkipped : !this.numbers().length);
    $("accept-one").hidden = !state.view || scores.length !== 1;
    fill($("accept"), withKey(state.view ? (state.view.isAccepted ? "Accepted. Next" : "Accept table") : "Accept result", "a"));
    $("accept").disabled = isLocked || !(state.view || state.single);
  },

  focus() {
    const region = state.selection?.region ?? {};
    const isSystem = state.view && region[`${state.view.systemAxis}s`] && !region[`${state.view.benchmarkAxis}s`];
    $("editor").elements[isSystem ? "system" : "dataset"].focus();
  },

  save(field, value = field.value.trim()) {
    const isChosen = value !== field.value.trim();
    if (value === field.shown && !(isChosen || field.isCleared)) return;
    field.value = field.shown = value;
    field.isCleared = false;
    setNames({ [field.name]: value || (["dataset", "metric"].includes(field.name) ? "?" : null) });
  },

  finish(field, value) {
    field.isCleared = value === "" && Boolean(field.placeholder);
    this.save(field, value);
    $("content").focus({ preventScroll: true });
    this.show();
  },

  leave() {
    if (this.fields.includes(document.activeElement)) document.activeElement.blur();
  },
};

for (const field of canDecide ? editor.fields : []) {
  field.onfocus = () => {
    field.select();
    completion.open(field, false);
    part("known").then((known) => (completion.known = known), () => {});
  };
  field.oninput = () => completion.open(field, true);
  field.onblur = () => {
    completion.close();
    editor.save(field);
  };
  field.onkeydown = (event) => {
    const actions = {
      ArrowDown: () => completion.move(1),
      ArrowUp: () => completion.move(-1),
      Enter: () => editor.finish(field, completion.value()),
      Escape: () => ((field.value = field.shown), editor.finish(field)),
    };
    if (event.key === "Tab" && completion.value() !== undefined) editor.save(field, completion.value());
    if (!actions[event.key] || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key]();
  };
}

function correct(labels, values = {}) {
  store.make([onTable(state.view, { action: "label", labels, ...values })]);
  draw();
}

function setNames(names, region = state.selection?.region) {
  if (!editor.scores().length) return;
  if (state.single) {
    store.make([onSingle(state.paper, state.single, "edit", names)]);
    return draw();
  }
  correct([{ ...region, ...names }]);
  repeating.offer(names);
}

// Whose a system is holds for all its scores, so one cell stands for its row.
function setRole(role) {
  const [region, lines] = [state.selection?.region, `${state.view?.systemAxis}s`];
  setNames({ role }, region?.rows?.length === 1 && region.cols?.length === 1 ? { [lines]: region[lines] } : region);
}

function toggleSkip() {
  if (state.single) return decideSingle("reject");
  if (!editor.numbers().length) return;
  if (!editor.scores().length) return correct(labelsForScores(state.view, state.selection.region), state.view.kind === "other" ? { kind: "main" } : {});
  correct([{ ...state.selection.region, skip: true }]);
  repeating.offer({ skip: true });
}

function setKind(kind) {
  const needsLabels = kind !== "other" && !state.view.numbers.some((number) => number.wasScore || number.mark === "edited");
  correct(needsLabels ? labelsForScores(state.view, WHOLE) : [], { kind });
}

function acceptScore() {
  const [score, ...others] = editor.scores();
  if (state.single) return decideSingle("accept");
  if (!score || others.length) return;
  store.make([onTable(state.view, { action: "accept", cell: [score.row, score.col, score.part], score: score.text, labels: [pinned(score, score.names)] })]);
  draw();
}

// A claim whose number was not found takes it from a cell, so that a review cannot bring in a number either.
function takeScoreFrom(number) {
  const { subset, split, setting } = number.names;
  const names = { ...state.picking.names, ...(number.isScore ? { subset, split, setting } : {}) };
  const [, whole] = onSingle(state.paper, { ...state.picking, names, score: number.text, evidence: undefined }, "edit");
  store.make([onTable(state.view, { ...whole, table: state.view.table.key, cell: [number.row, number.col, number.part], labels: [pinned(number, names)] })]);
  state.picking = null;
}
