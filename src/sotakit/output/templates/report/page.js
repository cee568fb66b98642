// What is open and chosen, and the keys and clicks that change it.
const state = { ordered: [], listed: [], length: PAGE, paper: null, item: null, view: null, selection: null, single: null, picking: null };

function showPaper() {
  const { paper } = state;
  const { url, warnings } = paper.detail;
  const isStruck = hasNoResults(paper);
  fill($("paper"),
    make("div", {}, make("h2", { className: "line", title: paper.title ?? "" }, paper.title || paper.id),
      url && make("a", { className: "faint line", href: url, rel: "noreferrer" }, paper.id),
      canDecide && !isUnanswered(paper) && button(isStruck ? "Restore its results" : "Reject the paper", toggleNoResults, { className: "link faint", title: "For a paper that has no results of its own (n)" })),
    isUnanswered(paper) && make("p", "bad", `This paper has no answer (${paper.status}). ${paper.error ?? ""}`),
    isStruck && make("p", "bad", "Marked as having no results, so its rows are left out of boards and exports."),
    state.picking && make("p", "warn", `Click the cell that holds ${state.picking.dataset} ${state.picking.metric}, in any table. `, button("Cancel", () => ((state.picking = null), draw()), { className: "link" })),
    warnings.length && make("details", "faint", make("summary", {}, `${counted(warnings.length, "warning")} from reading it`), warnings.map((warning) => make("p", {}, warning))));
  $("work").classList.toggle("struck", isStruck);
}

function correctionsOf(view) {
  const where = ({ rows, cols }) => [rows && `row ${rows.map((row) => row + 1)}`, cols && `column ${cols.map((col) => col + 1)}`].filter(Boolean).join(", ") || "whole table";
  const said = ({ action, kind, labels }) => (kind ? KINDS[kind] : labels?.length ? `${where(labels[0])}: ${action === "label" ? saidBy(labels[0]) : action}` : "accepted");
  return view.decisions.length && make("details", "faint", make("summary", {}, counted(view.decisions.length, "decision")),
    view.decisions.map((decision) => make("p", {}, `${said(decision)} `, button("Undo", () => inTurn(() => undo([decision])), { className: "link" }))));
}

function showAbout() {
  const { view, item } = state;
  if (!view) return fill($("about"), item && make("h3", {}, item));
  const everywhere = ["task", "subset", "split", "setting"].map((facet) => shared(view.scores, facet)).filter(Boolean);
  const kinds = Object.entries(KINDS).map(([value, text]) => make("option", { value, selected: value === view.kind }, text));
  const onchange = ({ target }) => (setKind(target.value), $("content").focus());
  fill($("about"),
    make("div", "bar", make("h3", {}, view.table.name),
      canDecide ? make("select", { ariaLabel: "What the table holds", onchange, disabled: hasNoResults(view.paper) }, kinds) : make("span", "faint", KINDS[view.kind]),
      view.isAccepted && badge("accepted", "good"),
      everywhere.length && button(everywhere.join(" · "), () => chooseElement(grid.slots[0][0]), { className: "link key label", title: "What all its scores share" }),
      canDecide && !data.allRows && view.scores.some((score) => score.names.role === "baseline") && make("span", "faint", "Baselines reach the boards only with --all-rows."),
      canDecide && correctionsOf(view)),
    make("p", { className: "caption", title: "Click to see all of it", onclick: ({ currentTarget }) => currentTarget.classList.toggle("whole") }, view.table.caption));
}

function showSelection() {
  if (state.view) grid.mark(state.view, state.selection);
  editor.show();
  printed.mark(state.selection?.region === WHOLE ? [] : editor.numbers());
}

function draw() {
  const { paper, item } = state;
  showPapers();
  if (!paper) return;
  state.view = item?.key ? viewOf(paper, item) : null;
  state.single = item === SINGLES ? singlesOf(paper).find((single) => single.id === state.single?.id) : null;
  showPaper();
  showAbout();
  printed.show(state.view);
  $("legend").hidden = !state.view;
  $("editor").hidden = !state.view && item !== SINGLES;
  const lists = { [SINGLES]: singlesList, [GOLD]: goldList, [MISFITS]: misfitsList };
  if (state.view) grid.paint(state.view);
  else fill($("content"), item ? lists[item]() : !isUnanswered(paper) && make("p", {}, "The extractor found no results, and the paper has no table of numbers."));
  showSelection();
}

function remember() {
  const [number] = state.selection?.element.cell?.numbers ?? [];
  const result = state.single?.id ?? number?.id;
  const place = result ? { result } : state.view ? { table: state.view.table.index } : {};
  history.replaceState(null, "", `#${new URLSearchParams({ paper: state.paper.id, ...place })}`);
}

function choose(selection) {
  editor.leave();
  state.selection = selection;
  showSelection();
  remember();
}

// With `adding`, the choice grows: "range" up to this element, or "one" by it alone.
function chooseElement(element, adding, part) {
  editor.leave();
  const { view, selection } = state;
  const region = grid.regionAt(view, element);
  const [inside] = bodyNumbers(view).filter((number) => covers(region, number)).slice(-1);
  const isCell = region.rows && region.cols && element.cell?.numbers.length;
  const printedHeader = element.cell ?? (inside && headersOf(view, inside, region.rows ? "row" : "col").at(-1)?.[1]);
  const header = region !== WHOLE && !isCell && hasLetters(printedHeader) ? printedHeader.name : null;
  const joined = (from, lines) => {
    if (!from[lines] || !region[lines]) return undefined;
    const all = distinct([...from[lines], ...region[lines]]).sort((one, other) => one - other);
    return adding === "range" ? range(all[0], all.at(-1) - all[0] + 1) : all;
  };
  if (adding && selection) {
    const from = adding === "range" ? selection.anchor : selection.region;
    choose({ element, anchor: selection.anchor, region: { rows: joined(from, "rows"), cols: joined(from, "cols") } });
  } else choose({ element, header, anchor: region, region: part === undefined ? region : { ...region, part } });
}

function chooseSingle(single) {
  editor.leave();
  state.single = single;
  draw();
  reveal($("content").querySelector('[aria-current="true"]'), $("content"));
  remember();
}

function openItem(item) {
  editor.leave();
  const singles = item === SINGLES ? singlesOf(state.paper).toSorted((one, other) => other.shown - one.shown) : [];
  if (!repeating.header) repeating.close();
  Object.assign(state, { item, selection: null, single: singles.find((single) => single.shown && !single.decision) ?? singles[0] });
  setListing(false);
  draw();
  reveal($("papers").querySelector('.item[aria-current="true"]') ?? $("papers").querySelector('[aria-current="true"]'), $("papers"), 0, 70);
  remember();
  if (document.activeElement !== $("search")) $("content").focus({ preventScroll: true });
}

function openCell(table, { row, col, part }) {
  openItem(table);
  const element = grid.elementOf(row, col);
  if (!element) return;
  chooseElement(element, null, element.cell.numbers.length > 1 ? (part ?? 0) : undefined);
  grid.reveal(element);
}

async function openPaper(paper, wanted) {
  editor.leave();
  await store.load(paper);
  if (paper !== state.paper) repeating.close();
  Object.assign(state, { paper, picking: null });
  const items = itemsOf(paper);
  openItem(wanted || (items.find((item) => isToReview(paper, item)) ?? items[0]));
}

// A board links to #paper=ID&result=ID.
async function openAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const paper = data.papers.find((each) => each.id === address.get("paper"));
  if (address.has("paper") && !paper) {
    Object.assign(state, { paper: null, item: null, view: null, selection: null });
    for (const id of ["about", "content"]) fill($(id));
    for (const id of ["editor", "legend", "printed"]) $(id).hidden = true;
    fill($("paper"), make("h2", "bad", `This page has no paper “${address.get("paper")}”.`), make("p", {}, "Choose one from the list."));
    return showPapers();
  }
  const first = paper ?? state.listed.find((each) => !isUnanswered(each)) ?? state.listed[0];
  if (!first) return;
  await openPaper(first);
  const [id, { tables }] = [address.get("result"), first.detail];
  const indexed = tables.find((table) => String(table.index) === address.get("table"));
  if (!id) return indexed && openItem(indexed);
  const decided = store.of(first).findLast((decision) => decision.result === id && decision.cell);
  const single = singlesOf(first).find((each) => each.id === id);
  const isLinked = (table) => (number) => (decided ? table.key === decided.table && String([number.row, number.col, number.part]) === String(decided.cell) : id.startsWith(number.id));
  const table = tables.find((each) => gridOf(each).numbers.some(isLinked(each)));
  if (table) openCell(table, gridOf(table).numbers.find(isLinked(table)));
  else if (single) (openItem(SINGLES), chooseSingle(single));
  else notify("The linked result is no longer in this paper. ", button("Close", () => notify(), { className: "link" }));
}

async function stepPaper(step) {
  const paper = state.listed[state.listed.indexOf(state.paper) + step];
  if (paper) await openPaper(paper);
}

function stepItem(step) {
  const items = itemsOf(state.paper);
  const item = items[items.indexOf(state.item) + step];
  return item ? openItem(item) : stepPaper(step);
}

async function advance() {
  const items = itemsOf(state.paper);
  const item = [...items.slice(items.indexOf(state.item) + 1), ...items].find((each) => isToReview(state.paper, each));
  if (item) return openItem(item);
  const paper = [...state.listed.slice(state.listed.indexOf(state.paper) + 1), ...state.listed].find((each) => undecided(each).length);
  if (paper) return openPaper(paper);
  draw();
  if (!data.papers.some((each) => undecided(each).length)) {
    notify(isServed ? "Everything is reviewed. " : "Everything is reviewed. Download your decisions to store them. ", button("Close", () => notify(), { className: "link" }));
  }
}

function decideSingle(action) {
  store.make([onSingle(state.paper, state.single, action)]);
  return state.single.shown ? advance() : draw();
}

function accept() {
  if (state.single) return decideSingle("accept");
  if (!state.view) return;
  if (!state.view.isAccepted) store.make([onTable(state.view, { action: "accept-table", kind: state.view.kind })]);
  return advance();
}

function toggleNoResults() {
  const made = store.of(state.paper).filter((decision) => decision.action === "no-results");
  if (made.length) return undo(made);
  if (isUnanswered(state.paper)) return;
  store.make([[state.paper, { action: "no-results", keys: state.paper.detail.keys }]]);
  draw();
}

// The last action of this page. When there is none, the last decision on the open table or paper, whoever made it.
async function undo(given) {
  const decisions = given ?? store.history.at(-1) ?? [state.view?.decisions.at(-1) ?? store.of(state.paper).at(-1)].filter(Boolean);
  if (!decisions.length) return;
  const paperOf = (decision) => data.papers.find((paper) => paper.id === decision.paper);
  store.history = store.history.filter((action) => !action.every(({ id }) => decisions.some((decision) => decision.id === id)));
  store.make(decisions.map((decision) => [paperOf(decision), { action: "undo", undoes: [decision.id] }]), true);
  repeating.close();
  const [{ table, result, cell, repeated }] = decisions;
  if (repeated) return draw();
  if (paperOf(decisions[0]) !== state.paper) await openPaper(paperOf(decisions[0]));
  const item = result && !cell ? SINGLES : state.paper.detail.tables.find((each) => each.key === table);
  return item && item !== state.item ? openItem(item) : draw();
}

function move(direction, isAdding) {
  if (state.single) {
    const singles = singlesOf(state.paper).toSorted((one, other) => other.shown - one.shown);
    return chooseSingle(singles[singles.findIndex((single) => single.id === state.single.id) + direction[0]] ?? state.single);
  }
  if (!state.view) return;
  const first = grid.slots[state.view.grid.headRows][state.view.scores[0] ? state.view.scores[0].col + 1 : 0];
  const element = state.selection ? grid.neighbour(state.selection.element, direction) : first;
  chooseElement(element, isAdding && "range");
  grid.reveal(element);
}

function setListing(isListing) {
  document.body.classList.toggle("listing", isListing);
  $("menu").ariaExpanded = isListing;
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const MOVES = { j: () => stepItem(1), k: () => stepItem(-1), J: () => stepPaper(1), K: () => stepPaper(-1), Escape: () => state.view && choose(null) };
const ON_PAPER = { u: () => undo(), n: toggleNoResults, d: () => store.download() };
const ON_TABLE = {
  a: accept, y: acceptScore, x: toggleSkip, r: toggleSkip,
  o: () => setRole("main"), v: () => setRole("variant"), b: () => setRole("baseline"),
  p: () => repeating.apply(repeating.here), P: () => repeating.apply(repeating.everywhere()),
};

function act(key, isShifted) {
  inTurn(() => {
    if (!state.paper) return;
    editor.leave();
    if (ARROWS[key]) return move(ARROWS[key], isShifted);
    const decides = canDecide ? (ON_PAPER[key] ?? (hasNoResults(state.paper) ? null : ON_TABLE[key])) : null;
    return (MOVES[key] ?? decides)?.();
  });
}

document.onkeydown = (event) => {
  const { key, target } = event;
  if (target.matches("input, select") || $("help").open || event.altKey) return;
  if (event.ctrlKey || event.metaKey) return key === "z" ? act("u") : undefined;
  if (key === "Enter" && target.matches("button, a, summary")) return;
  if (key === "/") (setListing(true), $("search").focus(), $("search").select());
  else if (key === "?") $("help").showModal();
  else if (key === "Enter" || key === "e") editor.focus();
  else if (ARROWS[key] || MOVES[key]) act(key, event.shiftKey);
  else if (ON_PAPER[key] || ON_TABLE[key]) event.repeat || act(key); // a held key would decide on tables unseen
  else return;
  event.preventDefault();
};

// On pressing, since saving a field may move the table before the button is let go.
$("content").onmousedown = (event) => {
  const element = event.target.closest(".grid th, .grid td");
  if (!element || event.button) return;
  const toggle = event.target.closest("button")?.act;
  const number = state.view.numbers.find((each) => each.cell === element.cell);
  event.preventDefault();
  editor.leave();
  if (state.picking && number) (takeScoreFrom(number), draw());
  chooseElement(element, event.shiftKey ? "range" : (event.ctrlKey || event.metaKey) && "one");
  $("content").focus({ preventScroll: true });
  if (toggle && event.detail < 2 && !hasNoResults(state.paper)) toggle();
  else if (!toggle && event.detail === 2) editor.focus();
  else if (element.cell?.numbers.length) grid.reveal(element);
};

// The second click of a double click would decide on the next table, unseen.
const onSingleClick = (key) => (event) => {
  if (event.detail < 2) act(key);
  $("content").focus({ preventScroll: true });
};
for (const [id, key] of Object.entries({ accept: "a", "accept-one": "y", skip: "x", download: "d" })) $(id).onclick = onSingleClick(key);
for (const each of $("roles").children) each.onclick = onSingleClick({ main: "o", variant: "v", baseline: "b" }[each.value]);
$("undo").onclick = () => act("u");
$("next").onclick = () => act("j");
$("editor").onsubmit = (event) => event.preventDefault();
$("menu").onclick = () => setListing(!document.body.classList.contains("listing"));
$("help-button").onclick = () => $("help").showModal();
$("search").oninput = () => search(false);
$("search").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.stopPropagation();
  $("search").blur();
  inTurn(() => search(true));
};
$("filter").onchange = () => inTurn(() => search(false));
$("back").hidden = !(document.referrer || (!canDecide && history.length > 1)) || !location.hash.includes("result=");
$("back").onclick = (event) => (event.preventDefault(), history.back());
onhashchange = () => inTurn(openAddress);
onresize = () => state.view && grid.pin(state.view);
onstorage = () => (store.readBrowser(), draw());
onbeforeunload = (event) => {
  editor.leave();
  if (store.unsaved.length) event.preventDefault();
};

// Another tab or an extraction may have changed the run while this one was out of sight.
async function refresh() {
  const known = new Map(data.papers.map((paper) => [paper.id, paper]));
  for (const entry of await ask("papers")) {
    const paper = known.get(entry.id);
    if (!paper) [data.papers, state.ordered, state.listed].forEach((papers) => papers.push(entry));
    else if (paper !== state.paper) Object.assign(paper, entry, { detail: null });
  }
  if (state.paper && !editor.fields.includes(document.activeElement)) {
    const { tables } = state.paper.detail;
    await store.load(state.paper);
    const same = (table) => tables.find((old) => old.key === table.key && JSON.stringify(old.labels) === JSON.stringify(table.labels)) ?? table;
    state.paper.detail.tables = state.paper.detail.tables.map(same);
    if (state.item?.key && !state.paper.detail.tables.includes(state.item)) return openItem(itemsOf(state.paper)[0]);
  }
  draw();
}

fill($("filter"), Object.keys(FILTERS).map((name) => make("option", {}, name)));
store.readBrowser();
state.ordered = inOrder(data.papers);
search(false);
inTurn(openAddress);
if (store.older?.length) notify(`This browser holds ${counted(store.older.length, "decision")} from an older report. They are not shown, but the download has them.`);
if (isServed) {
  document.onvisibilitychange = () => document.hidden || inTurn(refresh);
  inTurn(() => void part("misfits").then((found) => (misfits.push(...found), showSummary()), (error) => notify(error.message)));
}
