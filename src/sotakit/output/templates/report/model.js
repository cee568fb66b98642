// A table's numbers and a paper's single results, as the decisions leave them. `runs/corrections.py` does the same.
const OF_A_BENCHMARK = ["dataset", "subset", "split", "metric", "setting", "task"];
const FACETS = [...OF_A_BENCHMARK, "system", "role"];
const MARKS = { accept: "accepted", edit: "edited", add: "added" };
const DOUBTFUL_BELOW = 0.5;

function gridOf(table) {
  if (table.grid) return table.grid;
  const cells = table.cells.map(([row, col, rowspan, colspan, flags, text, name]) => ({
    row, col, rowspan, colspan, text, name: name ?? text, isHeader: flags.includes("h"), isBold: flags.includes("b"), numbers: [],
  }));
  const height = cells.reduce((most, cell) => Math.max(most, cell.row + 1), 0);
  const width = cells.reduce((most, cell) => Math.max(most, cell.col + cell.colspan), 0);
  const inRow = range(0, height).map(() => []);
  for (const cell of cells) for (const row of range(cell.row, cell.rowspan)) inRow[row]?.push(cell);
  const at = (row, col) => inRow[row]?.findLast((cell) => cell.col <= col && col < cell.col + cell.colspan);
  const numbers = table.numbers.map(([row, col, part, text, id, probability, box]) => {
    const cell = inRow[row].find((each) => each.row === row && each.col === col);
    const number = { row, col, part, text: text || cell.text, id, probability, box, cell };
    cell.numbers.push(number);
    return number;
  });
  const title = (row) => (inRow[row]?.length === 1 && inRow[row][0].col === 0 && !inRow[row][0].isHeader ? inRow[row][0] : null);
  const headRows = cells.find((cell) => !cell.isHeader)?.row ?? height;
  return (table.grid = { cells, numbers, height, width, headRows, inRow, at, above: (row, col) => at(row, col) ?? title(row) });
}

// In a name, {r0} stands for the header above the number in row 0, and {c1} for the one beside it in column 1.
function filled(name, grid, { row, col }) {
  if (!name?.includes("{")) return name || null;
  const header = (_, axis, index) => (axis === "r" ? grid.above(Number(index), col) : grid.at(row, Number(index)))?.name ?? "";
  return name.replace(/\{([rc])(\d{1,5})\}/g, header).replaceAll("()", "").replace(/\s+/g, " ").replace(/^[ ,]+|[ ,]+$/g, "") || null;
}

const covers = ({ rows, cols, part }, number) =>
  (rows?.includes(number.row) ?? true) && (cols?.includes(number.col) ?? true) && (part ?? number.part) === number.part;

function meaningOf(number, grid, kind, labels) {
  const names = {};
  let skip = number.cell.isHeader;
  for (const label of labels) {
    if (!covers(label, number)) continue;
    for (const facet of FACETS) if (facet in label) names[facet] = label[facet];
    if (label.skip != null && (label.rows || !number.cell.isHeader)) skip = label.skip;
  }
  for (const facet of FACETS) names[facet] = filled(names[facet], grid, number);
  names.role ??= "baseline";
  return { names, isScore: kind !== "other" && !skip && Boolean(names.dataset && names.metric) };
}

const vouches = (label) => (label.rows?.length === 1 && label.cols?.length === 1) || label.skip === false || ["dataset", "subset", "metric"].some((facet) => facet in label);

function markOf(number, decisions, isAccepted) {
  let mark = isAccepted ? "accepted" : null;
  for (const { action, cell, labels, repeated } of decisions) {
    const isOnCell = cell && cell[0] === number.row && cell[1] === number.col && cell[2] === number.part;
    if (isOnCell && action === "accept") mark ??= "accepted";
    else if (action === "label" && !repeated && labels?.some((label) => !label.skip && (isAccepted || vouches(label)) && covers(label, number))) mark = "edited";
    else if (isOnCell && MARKS[action]) mark = MARKS[action];
  }
  return mark;
}

function hasSystemsInColumns(scores) {
  const extra = (axis, facet) => distinct(scores.map((score) => `${score[axis]} ${score.names[facet]}`)).length - distinct(scores.map((score) => score[axis])).length;
  return (extra("row", "system") - extra("col", "system") || extra("col", "dataset") - extra("row", "dataset")) > 0;
}

function viewOf(paper, table) {
  const grid = gridOf(table);
  const decisions = store.of(paper).filter((decision) => decision.table === table.key);
  const seen = decisions.filter((decision) => decision.extracted);
  const kept = seen.findLast((decision) => decision.action === "accept-table") ?? (table.kind === "other" ? seen.at(-1) : null);
  const extracted = kept?.extracted ?? { kind: table.kind, labels: table.labels };
  const labels = [...extracted.labels, ...decisions.flatMap((decision) => decision.labels ?? [])];
  const kind = decisions.reduce((now, { kind: said, cell, action }) => said ?? (now === "other" && cell && MARKS[action] ? "main" : now), extracted.kind);
  const isAccepted = decisions.some((decision) => decision.action === "accept-table");
  const numbers = grid.numbers.map((number) => ({
    ...number, ...meaningOf(number, grid, kind, labels),
    wasScore: meaningOf(number, grid, extracted.kind, extracted.labels).isScore, mark: markOf(number, decisions, isAccepted),
  }));
  const scores = numbers.filter((number) => number.isScore);
  const [systemAxis, benchmarkAxis] = hasSystemsInColumns(scores) ? ["col", "row"] : ["row", "col"];
  return { paper, table, grid, decisions, extracted, kind, numbers, scores, systemAxis, benchmarkAxis, isAccepted };
}

// The name that all these scores share, or undefined.
function shared(scores, facet) {
  const name = scores[0]?.names[facet];
  return scores.every((score) => score.names[facet] === name) ? name : undefined;
}

const hasNoResults = (paper) => store.of(paper).some((decision) => decision.action === "no-results");

// Results that no table's labels speak for: those of sentences, and claims without a place.
function singlesOf(paper) {
  const last = new Map(store.of(paper).filter((decision) => decision.result).map((decision) => [decision.result, decision]));
  const stored = new Set(paper.detail.singles.map((single) => single.id));
  const added = [...last.values()].filter((decision) => !decision.cell && !stored.has(decision.result)).map((decision) => ({ id: decision.result }));
  return [...paper.detail.singles, ...added].map((single) => {
    const [decision, onLead] = [last.get(single.id), last.get(single.beside)];
    const followed = onLead?.dataset ? { task: onLead.task, dataset: onLead.dataset, metric: onLead.metric } : {};
    const now = { ...single, ...followed, ...decision, id: single.id };
    const names = { ...Object.fromEntries(OF_A_BENCHMARK.map((facet) => [facet, now[facet] ?? null])), system: now.model ?? null, role: now.own ? "main" : "baseline" };
    const isRejected = (decision ?? onLead)?.action === "reject";
    return { ...now, names, decision, isRejected, shown: single.shown || Boolean(decision) };
  });
}
