const state = { listed: [], paper: null, detail: null, resultId: null, table: null, history: [] };
const MARKS = { accept: ["accepted", "good"], reject: ["rejected", "bad"], edit: ["edited", "good"], add: ["added", "good"] };
const PAGE = 100; // papers listed at a time
const isUnanswered = (paper) => paper.status === "failed" || paper.status === "pending";
const undecided = (paper) => (decisions.on(paper, "") ? [] : paper.queue.filter(([id]) => !decisions.on(paper, id)));

const FILTERS = {
  "All papers": () => true,
  ...(data.readOnly ? {} : { "To review": (paper) => undecided(paper).length }),
  "Failed or pending": isUnanswered,
  "Ungrounded claims": (paper) => paper.ungrounded,
  "No results": (paper) => paper.status === "unanswerable",
  ...(data.hasGold ? { "Gold: misses": (paper) => paper.gold?.misses, "Gold: extras": (paper) => paper.gold?.extras } : {}),
};

// Failures first, then by the least certain result. The order is fixed on loading, so the list does not jump.
function urgency(paper) {
  if (isUnanswered(paper)) return -1;
  return undecided(paper).reduce((least, [, confidence]) => Math.min(least, confidence), paper.queue.length ? 2 : 3);
}
const ordered = data.papers.map((paper) => [urgency(paper), paper]).sort(([one], [other]) => one - other).map(([, paper]) => paper);

function showSummary() {
  const total = (count) => data.papers.reduce((sum, paper) => sum + Number(count(paper) ?? 0), 0);
  const [results, failed, ungrounded] = [total((paper) => paper.queue.length), total(isUnanswered), total((paper) => paper.ungrounded)];
  const gold = ["hits", "misses", "extras"].map((name) => `${total((paper) => paper.gold?.[name])} ${name}`).join(", ");
  fill($("summary"),
    `${data.papers.length} papers, ${results} results`,
    !data.readOnly && `, ${total((paper) => undecided(paper).length)} to review`,
    failed && make("strong", "bad", ` · ${failed} failed or pending`),
    ungrounded && make("strong", "warn", ` · ${ungrounded} ungrounded`),
    data.hasGold && ` · gold: ${gold}`);
}

function paperItem(paper) {
  const left = undecided(paper).length;
  const progress = data.readOnly || !paper.queue.length ? null : left ? badge(`${left} to review`) : badge("reviewed", "good");
  return make("li", { onclick: () => inTurn(() => openPaper(paper)), ariaCurrent: paper === state.paper },
    make("div", "title", paper.title || paper.id),
    make("div", "faint", paper.title && `${paper.id} `, progress,
      isUnanswered(paper) && badge(paper.status, "bad"),
      paper.status === "unanswerable" && badge("no results"),
      paper.ungrounded && badge(`${paper.ungrounded} ungrounded`, "warn")));
}

function showPapers() {
  state.length = Math.max(state.length, state.listed.indexOf(state.paper) + 20);
  const more = state.listed.length - state.length;
  const showMore = () => { state.length += PAGE; showPapers(); };
  fill($("papers"), state.listed.slice(0, state.length).map(paperItem),
    more > 0 && make("li", { className: "faint", onclick: showMore }, `Show more (${more})`),
    !state.listed.length && make("li", "faint", "No paper matches."));
  showSummary();
}

function search() {
  const words = $("search").value.toLowerCase().split(/\s+/);
  const matches = (paper) => words.every((word) => (paper.words ??= `${paper.id} ${paper.title} ${paper.names ?? ""} ${paper.error ?? ""}`.toLowerCase()).includes(word));
  state.listed = ordered.filter(FILTERS[$("filter").value]).filter(matches);
  state.length = PAGE;
  showPapers();
}

// The paper's results as the decisions leave them, least certain first, in the groups that the list shows.
function groups() {
  const { paper, detail } = state;
  const stored = new Set(detail.results.map((result) => result.id));
  const added = decisions.of(paper).filter((decision) => decision.task && !stored.has(decision.result)).map((decision) => ({ id: decision.result, shown: true }));
  const results = [...detail.results].sort((one, other) => one.certainty - other.certainty).concat(added).map((result) => {
    const decision = decisions.on(paper, result.id);
    const lead = result.beside && decisions.on(paper, result.beside);
    const names = lead?.task ? { task: lead.task, dataset: lead.dataset, metric: lead.metric } : {};
    return { ...result, ...names, ...(decision?.task ? { model: null, ...decision } : {}), decision };
  });
  const main = results.filter((result) => result.shown && !result.beside);
  return {
    scored: main.filter((result) => result.score),
    "Score not found": main.filter((result) => !result.score),
    "Baselines and other rows": results.filter((result) => result.beside),
    "Less likely": results.filter((result) => !result.shown && !result.beside).reverse(),
  };
}
const allResults = () => Object.values(groups()).flat();
const current = () => allResults().find((result) => result.id === state.resultId);

function resultItem(result) {
  const { decision } = result;
  const verdict = state.detail.gold?.verdicts[result.id];
  const isDoubted = result.grounding === "elsewhere" || result.grounding === "missing";
  return make("li", { className: `result ${decision?.action ?? ""}`, ariaCurrent: result.id === state.resultId, onclick: () => select(result.id) },
    make("span", {}, [result.dataset, result.metric, ...(result.qualifiers ?? [])].join(" · ")),
    make("span", "score", result.score ?? "–"),
    make("span", "faint", [result.task, result.model].filter(Boolean).join(" · ")),
    make("span", {},
      result.confidence !== undefined && badge(`${result.probability === null ? "confidence" : "probability"} ${result.certainty.toFixed(2)}`),
      result.grounding && badge(result.grounding, isDoubted ? "warn" : "faint"),
      !result.score && result.claimed?.score && badge(`claimed ${result.claimed.score}`, "warn"),
      !result.own && badge("baseline"),
      verdict && badge(verdict, verdict === "hit" ? "good" : "warn"),
      decision && badge(...MARKS[decision.action])));
}

function groupElement([name, results], place) {
  const list = make("ul", {}, results.map(resultItem));
  if (!results.length || !place) return results.length && list;
  if (place === 1) return [make("h3", {}, name), list];
  const open = results.some((result) => result.id === state.resultId);
  return make("details", { open }, make("summary", {}, `${name} (${results.length})`), list);
}

function missItem(miss) {
  return make("li", "result", make("span", {}, `${miss.dataset} · ${miss.metric}`), make("span", "score", miss.score),
    make("span", "faint", `${miss.task} `, badge("miss", "bad"), !miss.printed && badge("not in the paper's text")));
}

function showResults() {
  const { paper, detail } = state;
  const misses = detail.gold?.misses ?? [];
  fill($("paper"),
    make("h2", {}, paper.title || paper.id),
    make("p", "faint", paper.url ? make("a", { href: paper.url, rel: "noreferrer" }, paper.id) : paper.id),
    isUnanswered(paper) && make("p", "bad", `This paper has no answer (${paper.status}). ${paper.error ?? ""}`),
    paper.status === "unanswerable" && make("p", {}, "The extractor found no results of its own."),
    decisions.on(paper, "") && make("p", "good", "Reviewed: this paper has no results."),
    detail.gold && !detail.gold.answerable && make("p", "faint", "The gold says: unanswerable."),
    detail.warnings.slice(0, 3).map((warning) => make("p", "faint warn", warning)),
    Object.entries(groups()).map(groupElement),
    misses.length && [make("h3", {}, "Gold that was missed"), make("ul", {}, misses.map(missItem))]);
}

function showEvidence() {
  const { tables } = state.detail;
  const result = current();
  const evidence = (editor.draft ?? result)?.evidence;
  const table = tables[state.table];
  const canReview = !data.readOnly && !isUnanswered(state.paper);
  const choices = tables.map((each, place) => make("option", { value: place, selected: place === state.table }, `${each.name}: ${plain(each.caption).slice(0, 40)}`));
  const onchange = ({ target }) => { state.table = target.value === "" ? null : Number(target.value); showEvidence(); };
  fill($("actions"),
    canReview && result && [button("Accept", () => act("a")), button("Reject", () => act("r")), button("Edit", () => act("e"))],
    canReview && (result?.decision || state.history.length) && button("Undo", () => act("u")),
    canReview && !result && button("Confirm: no results", () => act("n")),
    tables.length && make("select", { ariaLabel: "Table", onchange }, make("option", { value: "" }, "No table"), choices),
    evidence?.page && make("span", "faint", `page ${evidence.page}`));
  const inTable = allResults().filter((other) => other.evidence?.table === state.table && ((other.shown && !other.beside) || other.decision));
  const taken = new Set(inTable.map((other) => `${other.evidence.row} ${other.evidence.col}`));
  const here = table && evidence?.table === state.table ? cellAt(table, evidence) : null;
  const about = editor.draft && !editor.draft.id ? null : result;
  fill($("evidence"), about && aboutResult(about),
    table && make("p", {}, marked(table.caption)),
    table && (table.cells.length ? tableElement(table, here, taken, chooseCell) : make("p", "faint", "This table has no cells here.")),
    about && mentionsOf(about));
  reveal($("evidence").querySelector(".here"), $("evidence").querySelector(".wide"));
}

// Unlike scrollIntoView, this leaves the page itself where it is.
function reveal(element, scroller) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (inner.right > outer.right || inner.left < outer.left) scroller.scrollLeft += inner.right - outer.right + Math.min(60, outer.width / 8);
  if (inner.bottom > outer.bottom || inner.top < outer.top) scroller.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}

function select(id) {
  if (editor.draft) editor.close();
  state.resultId = id;
  const result = current();
  state.table = result?.score ? (result.evidence.table ?? null) : state.detail.tables.length ? (state.table ?? 0) : null;
  showResults();
  showEvidence();
  reveal($("paper").querySelector('[aria-current="true"]'), $("paper"));
  history.replaceState(null, "", `#${new URLSearchParams({ paper: state.paper.id, result: id ?? "" })}`);
}

function queue() {
  const { scored, "Score not found": unscored } = groups();
  return [...scored, ...unscored];
}

async function openPaper(paper, choose = (results) => (results.find((result) => !result.decision) ?? results[0])?.id) {
  Object.assign(state, { paper, detail: await unpack(paper.packed), table: null });
  select(choose(queue()) ?? null);
  showPapers();
  reveal($("papers").querySelector('[aria-current="true"]'), $("papers"));
}

async function step(direction) {
  const results = queue().some((result) => result.id === state.resultId) ? queue() : allResults();
  const next = state.resultId && results[results.findIndex((result) => result.id === state.resultId) + direction];
  if (next) return select(next.id);
  const paper = state.listed[state.listed.indexOf(state.paper) + direction];
  if (paper) await openPaper(paper, (listed) => listed.at(direction > 0 ? 0 : -1)?.id);
}

function decide(id, action, values) {
  state.history.push([state.paper, id, decisions.on(state.paper, id)]);
  decisions.make(state.paper, id, action, values);
  select(id || state.resultId);
  showPapers();
}

async function advance() {
  const results = queue();
  const at = results.findIndex((result) => result.id === state.resultId);
  if (at < 0 && state.resultId) return;
  const next = [...results.slice(at), ...results].find((result) => !result.decision);
  if (next && !decisions.on(state.paper, "")) return select(next.id);
  const paper = state.listed.slice(state.listed.indexOf(state.paper) + 1).find((other) => undecided(other).length);
  if (paper) await openPaper(paper);
}

// The selected result's decision if it has one, or else the last that was made.
async function undo() {
  const [lastPaper, lastId] = state.history.at(-1) ?? [];
  const isLast = lastPaper === state.paper && lastId === state.resultId;
  const own = [state.resultId, ""].find((id) => decisions.on(state.paper, id));
  const [paper, id, earlier] = own !== undefined && !isLast ? [state.paper, own] : (state.history.pop() ?? []);
  if (!paper) return;
  decisions.make(paper, id, earlier?.action ?? "undo", earlier);
  await openPaper(paper, (results) => (allResults().some((result) => result.id === id) ? id : results[0]?.id));
}

function startEditing(draft) {
  const inCell = draft.evidence?.table != null && cellAt(state.detail.tables[draft.evidence.table], draft.evidence).values;
  const scores = inCell || (draft.evidence && draft.numbers) || [];
  editor.open(draft, [...new Set([...scores, draft.score].filter(Boolean))], allResults());
  showEvidence();
  editor.focus();
}

function chooseCell(cell) {
  const evidence = { table: state.table, row: cell.row, col: cell.col };
  if (editor.draft?.id) {
    editor.moveTo(evidence, cell.values);
    showEvidence();
    return editor.focus();
  }
  const inCell = allResults().filter(({ evidence: at }) => at?.table === state.table && at.row === cell.row && at.col === cell.col);
  const free = cell.values.find((score) => !inCell.some((result) => result.score === score));
  if (inCell.length && (!free || !inCell.some((result) => result.id === state.resultId))) select(inCell[0].id);
  else if (!data.readOnly) startEditing({ ...draftFor(state.detail.tables, evidence, allResults()), score: free });
}

$("editor").onsubmit = (event) => {
  event.preventDefault();
  const values = editor.values();
  const { table, row, col } = values.evidence ?? {};
  const id = editor.draft.id ?? `added-${table}-${row}-${col}-${values.score}`;
  decide(id, state.detail.results.some((result) => result.id === id) ? "edit" : "add", values);
};
$("cancel").onclick = () => select(state.resultId);

const MOVES = {
  j: () => step(1),
  k: () => step(-1),
  J: () => openPaper(state.listed[state.listed.indexOf(state.paper) + 1] ?? state.paper),
  K: () => openPaper(state.listed[state.listed.indexOf(state.paper) - 1] ?? state.paper),
  t: () => { state.table = ((state.table ?? -1) + 1) % (state.detail.tables.length || 1); showEvidence(); },
};
const REVIEWS = {
  a: (result) => { if (result && !result.decision?.task) decide(result.id, "accept"); return result && advance(); },
  r: (result) => result && (decide(result.id, result.confidence === undefined ? "undo" : "reject"), advance()),
  e: (result) => result && startEditing(result),
  c: () => ($("evidence").querySelector("td.here.value") ?? $("evidence").querySelector("td.value"))?.focus(),
  n: () => decide("", "no-results"),
  u: undo,
  d: () => decisions.download(),
};
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// Opening a paper takes a moment, and a key pressed meanwhile must act on that paper, not on the one before.
let turn = Promise.resolve();
const inTurn = (action) => (turn = turn.then(action).catch((error) => notify(`The page failed: ${error}`)));

function act(key) {
  inTurn(() => {
    if (!state.paper) return;
    if (key in MOVES) return MOVES[key]();
    if (!data.readOnly && (!isUnanswered(state.paper) || "ud".includes(key))) return REVIEWS[key](current());
  });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Escape") return editor.draft ? select(state.resultId) : target.blur();
  if (target === $("search") && key === "Enter") {
    target.blur();
    if (state.listed.length) inTurn(() => openPaper(state.listed[0]));
  } else if (target.matches("form select") && key === "Enter") $("editor").requestSubmit();
  else if (target.matches("input, select")) return;
  else if (target.cell && key in ARROWS) moveAmongCells(target, ARROWS[key]);
  else if (target.cell && key === "Enter") chooseCell(target.cell);
  else if (key === "/") $("search").select();
  else if (key in MOVES || key in REVIEWS) act(key);
  else return;
  event.preventDefault();
});

function openLinked() {
  const link = new URLSearchParams(location.hash.slice(1));
  const linked = data.papers.find((paper) => paper.id === link.get("paper"));
  const paper = linked ?? ordered.find((other) => other.queue.length) ?? ordered[0];
  if (paper) inTurn(() => (linked && link.get("result") ? openPaper(paper, () => link.get("result")) : openPaper(paper)));
}

fill($("filter"), Object.keys(FILTERS).map((name) => make("option", {}, name)));
$("search").oninput = search;
$("filter").onchange = ({ target }) => { search(); target.blur(); if (state.listed.length) inTurn(() => openPaper(state.listed[0])); };
$("download").onclick = () => decisions.download();
addEventListener("hashchange", openLinked);
search();
openLinked();
