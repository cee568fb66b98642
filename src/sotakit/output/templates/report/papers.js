// The list of papers, with the open paper's tables, and the counts in the page's head.
const PAGE = 60; // papers listed at a time
const KINDS = { main: "Main results", analysis: "Ablation or analysis", other: "No scores" };
const [SINGLES, GOLD, MISFITS] = ["Other results", "Against the gold", "Decisions that no longer fit"];
const isUnanswered = (paper) => paper.status === "failed" || paper.status === "pending";
const queueOf = (paper) => paper.queue ?? [["", null]]; // a served paper without main tables is known only once it is open

function undecided(paper) {
  const decisions = store.of(paper);
  if (decisions.some((decision) => decision.action === "no-results")) return [];
  const done = new Set(decisions.map((decision) => (decision.action === "accept-table" ? decision.table : decision.result)).filter(Boolean));
  return paper.queue || !done.size ? queueOf(paper).filter(([key]) => !done.has(key)) : [];
}

const FILTERS = {
  "All papers": () => true,
  ...(canDecide ? { "To review": (paper) => undecided(paper).length } : {}),
  "Failed or pending": isUnanswered,
  "No results": (paper) => paper.status === "unanswerable",
  ...(isServed ? {} : { "Ungrounded claims": (paper) => paper.ungrounded }),
  ...(data.hasGold ? { "Gold: hits": (paper) => paper.gold?.hits, "Gold: misses": (paper) => paper.gold?.misses, "Gold: extras": (paper) => paper.gold?.extras } : {}),
};

// Failures first, then by the least certain table. The order is fixed on loading, so the list does not jump.
function inOrder(papers) {
  const urgency = (paper) => (isUnanswered(paper) ? -1 : undecided(paper).reduce((least, [, certainty]) => Math.min(least, certainty ?? 1), queueOf(paper).length ? 2 : 3));
  return papers.map((paper) => [urgency(paper), paper]).sort(([one], [other]) => one - other).map(([, paper]) => paper);
}

function tablesInOrder(paper) {
  const rank = (table) => (paper.queue.some(([key]) => key === table.key) ? (table.certainty ?? 1) : table.kind === "other" ? 3 : 2);
  return paper.detail.tables.toSorted((one, other) => rank(one) - rank(other));
}

// What can be opened in a paper: its tables, and the lists.
function itemsOf(paper) {
  const [tables, singles] = [tablesInOrder(paper), singlesOf(paper)];
  const queued = tables.filter((table) => paper.queue.some(([key]) => key === table.key));
  const hasShown = singles.some((single) => single.shown);
  return [paper.detail.gold && GOLD, ...queued, hasShown && SINGLES, ...tables.slice(queued.length), singles.length && !hasShown && SINGLES].filter(Boolean);
}

function isToReview(paper, item) {
  const left = undecided(paper).map(([key]) => key);
  return item === SINGLES ? singlesOf(paper).some((single) => left.includes(single.id)) : left.includes(item.key);
}

const goldCounts = ({ hits, misses, extras }) => [counted(hits, "hit"), counted(misses, "miss", "misses"), counted(extras, "extra")];

function showSummary() {
  const total = (count) => data.papers.reduce((sum, paper) => sum + Number(count(paper) ?? 0), 0);
  const [all, left, failed, ungrounded] = [(paper) => queueOf(paper).length, (paper) => undecided(paper).length, isUnanswered, (paper) => paper.ungrounded].map(total);
  const link = (text, tone, onclick) => [" · ", button(text, onclick, { className: `link ${tone}` })];
  const filter = (name) => () => (($("filter").value = name), inTurn(() => search(true)));
  const gold = Object.fromEntries(["hits", "misses", "extras"].map((name) => [name, total((paper) => paper.gold?.[name])]));
  fill($("summary"),
    canDecide ? `${all - left} of ${all} reviewed` : counted(data.papers.length, "paper"),
    failed && link(`${failed} failed or pending`, "bad", filter("Failed or pending")),
    ungrounded && link(`${ungrounded} ungrounded`, "warn", filter("Ungrounded claims")),
    misfits.length && link(`${counted(misfits.length, "decision")} no longer ${misfits.length === 1 ? "fits" : "fit"}`, "warn", () => openItem(MISFITS)),
    data.hasGold && goldCounts(gold).map((text, place) => link(text, "", filter(`Gold: ${Object.keys(gold)[place]}`))));
}

function itemElement(paper, item) {
  const decisions = store.of(paper).filter((decision) => item.key && decision.table === item.key);
  const kind = decisions.findLast((decision) => decision.kind)?.kind ?? item.kind;
  let note = item === GOLD ? counted(paper.gold.misses, "miss", "misses") : { analysis: "analysis", other: "no scores" }[kind];
  if (canDecide && isToReview(paper, item)) note = item.certainty == null ? "to review" : `${percent(item.certainty)} sure`;
  const isAccepted = decisions.some((decision) => decision.action === "accept-table");
  return button([make("span", {}, item.name ?? item), isAccepted ? make("span", "good", "✓ accepted") : make("span", "faint", note)],
    () => openItem(item), { className: "item", ariaCurrent: item === state.item });
}

function paperElement(paper) {
  const left = undecided(paper).length;
  const progress = canDecide && (hasNoResults(paper) ? badge("rejected", "bad") : queueOf(paper).length && (left ? badge(`${left} to review`) : badge("reviewed", "good")));
  const about = make("div", "faint", paper.title && `${paper.id} `, progress, isUnanswered(paper) && badge(paper.status, "bad"), paper.status === "unanswerable" && badge("no results"));
  return make("li", { ariaCurrent: paper === state.paper },
    button([make("div", "title", paper.title || paper.id), about], () => inTurn(() => openPaper(paper))),
    paper === state.paper && itemsOf(paper).map((item) => itemElement(paper, item)));
}

function showPapers() {
  state.length = Math.max(state.length, state.listed.indexOf(state.paper) + 20);
  const more = state.listed.length - state.length;
  const showMore = () => ((state.length += PAGE), showPapers());
  fill($("papers"), state.listed.slice(0, state.length).map(paperElement),
    more > 0 && make("li", {}, button(`Show more (${more})`, showMore)),
    !state.listed.length && make("li", "faint", "No paper matches."));
  showSummary();
}

// A server takes a while to gather the words of all its papers. Until then, ids and titles are searched.
async function search(opensFirst) {
  const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const list = (texts) => {
    const matches = (paper) => words.every((word) => `${paper.id} ${paper.title} ${paper.error ?? ""}`.toLowerCase().includes(word) || texts[paper.id]?.includes(word));
    Object.assign(state, { listed: state.ordered.filter(FILTERS[$("filter").value]).filter(matches), length: PAGE });
    showPapers();
  };
  list(state.words ?? {});
  if (words.length && !state.words) {
    const loading = part("words").then((texts) => (state.words = texts));
    if (opensFirst && !state.listed.length) list(await loading);
    else loading.then(() => search(false));
  }
  if (opensFirst && state.listed.length) await openPaper(state.listed[0], $("filter").value.startsWith("Gold") && GOLD);
}
