// What is shown as a list and not as a table: single results, the gold, and decisions that no longer fit.
const GROUNDINGS = {
  elsewhere: "The number is in the paper, but the words around it do not confirm these names.",
  missing: "No score was found in the paper for this result.",
  rescaled: "The model gave this number times or over 100.",
};
const VERDICT_TONES = { hit: "good", miss: "bad", extra: "warn" };

function linkToCell(evidence) {
  const table = state.paper.detail.tables.find((each) => each.index === evidence?.table);
  const onclick = (event) => (event.stopPropagation(), openCell(table, evidence));
  return table && button(`See it in ${table.name}`, onclick, { className: "link" });
}

function pickScore(event, single) {
  event.stopPropagation();
  state.picking = single;
  openItem(tablesInOrder(state.paper)[0]);
}

function singleCard(single) {
  const { names, decision, claimed, evidence } = single;
  const said = claimed && [claimed.task, claimed.dataset, claimed.metric, claimed.score ?? "no score"].join(" / ");
  const sentence = single.sentence ? marked(single.sentence) : evidence?.table == null && evidence?.text;
  const onclick = () => chooseSingle(single);
  return make("div", { className: single.isRejected ? "card reject" : "card", ariaCurrent: single.id === state.single?.id, onclick },
    make("p", {},
      make("span", "what", make("b", {}, `${single.score ?? "–"} `), FACETS.slice(0, -1).map((facet) => names[facet]).filter(Boolean).join(" · ")), " ",
      names.role === "baseline" && badge("baseline"),
      single.isRejected ? badge("rejected", "bad") : decision && badge(MARKS[decision.action], "good")),
    sentence && make("blockquote", {}, sentence),
    !decision && GROUNDINGS[single.grounding] && make("p", "warn", GROUNDINGS[single.grounding]),
    said && make("p", "faint", `The model said: ${said}`),
    make("p", "bar", linkToCell(evidence),
      canDecide && !decision?.cell && state.paper.detail.tables.length && button("Take its score from a table", (event) => pickScore(event, single), { className: "link" })));
}

function singlesList() {
  const singles = singlesOf(state.paper);
  const unlikely = singles.filter((single) => !single.shown);
  return [singles.filter((single) => single.shown).map(singleCard),
    unlikely.length && [make("h3", {}, "Unlikely, and left out unless you accept them"), unlikely.map(singleCard)]];
}

function goldList() {
  const { verdicts, answerable } = state.paper.detail.gold;
  return [
    make("p", "faint", "Counted as `sotakit score` counts whole tuples: what the run submits, under the catalogue's names. The tables show more than that."),
    !answerable && make("p", {}, "The gold says that this paper has no results."),
    verdicts.map(({ verdict, task, dataset, metric, score, sentence, evidence }) =>
      make("div", "card", make("p", {}, badge(verdict, VERDICT_TONES[verdict]), make("b", {}, `${score} `), [dataset, metric, task].join(" · ")),
        sentence ? make("blockquote", {}, marked(sentence)) : (linkToCell(evidence) ?? make("p", "faint", "Its number is not in the paper's text.")))),
  ];
}

let misfits = data.misfits ?? [];

function showNewMisfits(batch, found) {
  const fresh = found.filter((misfit) => batch.some((decision) => decision.id === misfit.id));
  if (!fresh.length) return;
  misfits.push(...fresh);
  notify("The paper has changed since this page read it. The decision is kept, but does not fit. Reload the page.");
  showSummary();
}

function misfitsList() {
  return [
    make("p", "faint", "Each is kept, and applies again if its table returns. Make it again on the table as it is now, or discard it."),
    misfits.map((misfit) => {
      const paper = data.papers.find((each) => each.id === misfit.paper) ?? { id: misfit.paper, decisions: [] };
      const discard = () => {
        store.make([[paper, { action: "undo", undoes: [misfit.id] }]], true);
        misfits = misfits.filter((other) => other !== misfit);
        draw();
      };
      return make("div", "card", make("b", {}, `${misfit.paper}: `), `${misfit.text} `, button("Discard", discard, { className: "link" }));
    }),
  ];
}
