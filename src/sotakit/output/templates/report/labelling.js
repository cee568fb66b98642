// From a place in a table to the numbers that it heads, and from a correction to the labels that say it.
const WHOLE = {};
const hasLetters = (cell) => /\p{L}/u.test(cell?.name ?? "");
const bodyNumbers = (view) => view.numbers.filter((number) => number.isScore || !number.cell.isHeader);

function regionOf(view, cell) {
  const [rows, cols, body] = [range(cell.row, cell.rowspan), range(cell.col, cell.colspan), bodyNumbers(view)];
  if (cell.numbers.length && body.some((number) => number.cell === cell && (number.isScore || cell.col >= nameColumns(view)))) return { rows: [cell.row], cols: [cell.col] };
  if (cell.row < view.grid.headRows) return body.some((number) => covers({ cols }, number)) ? { cols } : WHOLE;
  if (body.some((number) => covers({ rows }, number))) return { rows };
  // A title or a further header within the table heads the rows down to the next one.
  const withNumbers = new Set(body.map((number) => number.row));
  const first = range(cell.row, view.grid.height - cell.row).find((row) => withNumbers.has(row)) ?? cell.row;
  const stop = range(first + 1, view.grid.height - first).find((row) => !withNumbers.has(row));
  return view.grid.inRow[cell.row].length === 1 || cell.col === 0 ? { rows: range(first, stop - first) } : { rows: range(first, stop - first), cols };
}

// How many columns at the left name the rows.
function nameColumns(view) {
  const firstOf = (numbers) => numbers.reduce((least, number) => Math.min(least, number.col), view.grid.width);
  const plain = bodyNumbers(view).filter((number) => !hasLetters(number.cell));
  return (view.nameColumns ??= Math.min(firstOf(view.scores), Math.max(firstOf(plain), 1)));
}

// The printed headers of a number's row or column, each with the reference that stands for it.
function headersOf(view, number, axis) {
  const { grid } = view;
  if (axis === "row") return range(0, Math.min(nameColumns(view), number.col)).map((col) => [`{c${col}}`, grid.at(number.row, col)]).filter(([, cell]) => cell?.name);
  return range(0, Math.min(grid.headRows, number.row)).map((row) => [`{r${row}}`, grid.at(row, number.col)]).filter(([, cell]) => cell?.name);
}

// For a row or column without a score: each facet from the header that gives it to the other scores.
function namesFromHeaders(view, number, axis, facets) {
  const headers = headersOf(view, number, axis);
  const gives = (reference, facet) => 2 * view.scores.filter((score) => score.names[facet] === filled(reference, view.grid, score)).length > view.scores.length;
  const names = Object.fromEntries(facets.map((facet) => [facet, headers.find(([reference]) => gives(reference, facet))?.[1].name ?? shared(view.scores, facet) ?? null]));
  const texts = distinct(headers.map(([, cell]) => cell.name));
  const isTold = texts.some((text) => Object.values(names).includes(text));
  if (facets.includes("system")) return { system: isTold ? names.system : texts.join(" ") || null, role: /\bours?\b/i.test(texts.join(" ")) ? "main" : "baseline" };
  if (!isTold && names.dataset && names.metric) return { ...names, metric: texts.at(-1) ?? "?" };
  return { ...names, dataset: names.dataset ?? texts[0] ?? "?", metric: names.metric ?? (names.dataset || texts.length > 1 ? texts.at(-1) : null) ?? "?" };
}

// Makes scores of a region's numbers. A column leaves out the rows that hold no scores, and a row such columns.
function labelsForScores(view, region) {
  const scored = (axis) => (view.scores.length ? distinct(view.scores.map((score) => score[axis])) : undefined);
  const cols = region.cols ?? scored("col") ?? range(nameColumns(view), view.grid.width - nameColumns(view));
  const within = { ...region, rows: region.rows ?? scored("row"), cols };
  const fresh = view.numbers.filter((number) => covers(within, number) && !number.isScore && !number.wasScore && !number.mark && (region.rows || !number.cell.isHeader));
  const labels = [{ ...within, skip: false }];
  for (const [axis, facets] of [[view.systemAxis, ["system", "role"]], [view.benchmarkAxis, OF_A_BENCHMARK]]) {
    const across = axis === "row" ? "col" : "row";
    for (const line of Map.groupBy(fresh, (number) => number[axis]).values()) {
      const distance = (score) => Math.abs(score[across] - line[0][across]);
      const [mate] = view.scores.filter((score) => score[axis] === line[0][axis]).sort((one, other) => distance(one) - distance(other));
      const names = mate ? Object.fromEntries(facets.map((facet) => [facet, mate.names[facet]])) : namesFromHeaders(view, line[0], axis, facets);
      labels.push({ rows: distinct(line.map((number) => number.row)), cols: distinct(line.map((number) => number.col)), part: region.part, ...names });
    }
  }
  return labels;
}

// The extractor's labels go with the first decision on a table, and with its acceptance, for when they change.
function onTable(view, values) {
  const isFirst = values.action === "accept-table" || !view.decisions.some((decision) => decision.extracted);
  return [view.paper, { table: view.table.key, ...(isFirst ? { extracted: view.extracted } : {}), ...values }];
}

const pinned = (number, names) => ({ rows: [number.row], cols: [number.col], part: number.part, skip: false, ...names });

// A single result's decision holds all of it, so that it outlives the extractor's answer.
function onSingle(paper, single, action, changes = {}) {
  const { system, role, ...names } = { ...single.names, ...changes };
  const table = paper.detail.keys[single.evidence?.table];
  return [paper, { action, result: single.id, ...names, task: names.task ?? "?", model: system, own: role !== "baseline", score: single.score, evidence: single.evidence, table }];
}
