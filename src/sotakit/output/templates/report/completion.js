// The list over a field: the printed headers, the paper's words, and the known names.
const MOST_CHOICES = 10;
const folded = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}+]/gu, "");

const completion = {
  known: {},
  choices: [],
  active: -1,

  // A choice is its value, what the list shows for it, and where it comes from.
  fromHeaders(scores) {
    const { view } = state;
    if (!view || !scores.length) return [];
    const [above, beside] = ["col", "row"].map((axis) => distinct(scores.flatMap((score) => headersOf(view, score, axis).map(([reference]) => reference))).sort());
    const offered = [
      ...above.map((reference) => [reference, "Each column's header"]), ...beside.map((reference) => [reference, "Each row's header"]),
      [above.join(" "), "Each column's headers"], [beside.join(" "), "Each row's headers"], [[...beside, ...above.slice(-1)].join(" "), "Row and column"],
    ];
    return offered.filter(([reference]) => reference).map(([reference, text]) => {
      const names = distinct(scores.map((score) => filled(reference, view.grid, score)).filter(Boolean));
      return names.length === 1 ? [names[0], names[0], "its header"] : [reference, text, names.slice(0, 3).join(", ")];
    });
  },

  fromPaper(facet) {
    const { detail } = state.paper;
    const labels = [...store.of(state.paper).flatMap((decision) => decision.labels ?? []).reverse(), ...detail.tables.flatMap((table) => table.labels)];
    const names = [...(state.view?.scores ?? []).map((score) => score.names[facet]), ...labels.map((label) => label[facet])];
    return distinct(names).filter((name) => name && name !== "?" && !name.includes("{")).map((name) => [name, name, "in this paper"]);
  },

  open(field, isTyped) {
    const [facet, typed] = [field.name, isTyped ? folded(field.value) : ""];
    const words = distinct([...state.paper.detail.terms, ...state.paper.detail.tables.flatMap((table) => gridOf(table).cells.filter(hasLetters).map((cell) => cell.name))]);
    const further = [...(this.known[facet] ?? []).map((name) => [name, name, "known"]), ...words.map((name) => [name, name, "in this paper"])];
    const none = ["dataset", "metric"].includes(facet) ? [] : [["", "None", ""]];
    // One row or column usually wants one name, so the headers that vary along it come last.
    const { rows, cols } = state.selection?.region ?? {};
    const { first = [], last = [] } = Object.groupBy(this.fromHeaders(editor.scores()), ([value, text]) => (value !== text && (rows ?? cols)?.length === 1 ? "last" : "first"));
    const inPaper = this.fromPaper(facet);
    const all = typed ? [...first, ...inPaper, ...further] : [...none, ...first, ...inPaper.slice(0, last.length ? 3 : undefined), ...last];
    const starting = all.filter(([, text]) => folded(text).startsWith(typed));
    const holding = all.filter(([, text]) => folded(text).includes(typed));
    const values = new Set();
    this.choices = [...starting, ...holding].filter(([value]) => !values.has(value) && values.add(value)).slice(0, MOST_CHOICES);
    Object.assign(this, { field, active: -1 });
    this.draw();
  },

  draw() {
    const choose = (value) => (event) => (event.preventDefault(), editor.finish(this.field, value));
    fill($("choices"), this.choices.map(([value, text, source], place) =>
      make("li", { id: `choice-${place}`, role: "option", ariaSelected: place === this.active, onmousedown: choose(value) }, make("span", "line", text), make("span", "faint line", source))));
    $("choices").hidden = !this.choices.length;
    const { left, top } = this.field.parentElement.getBoundingClientRect();
    Object.assign($("choices").style, { left: `${Math.min(left, innerWidth - $("choices").offsetWidth - 8)}px`, bottom: `${innerHeight - top}px` });
    this.field.ariaExpanded = this.choices.length > 0;
    this.field.setAttribute("aria-activedescendant", this.active < 0 ? "" : `choice-${this.active}`);
  },

  move(step) {
    this.active = this.active < 0 && step < 0 ? this.choices.length - 1 : (this.active + step + this.choices.length) % this.choices.length;
    this.draw();
  },

  value() {
    return this.choices[this.active]?.[0];
  },

  close() {
    Object.assign(this, { choices: [], active: -1 });
    if (this.field) this.draw();
  },
};
