function cellsOf(table) {
  table.parsed ??= table.cells.map(([row, col, rowspan, colspan, flags, pieces, values]) => ({
    row, col, rowspan, colspan, pieces,
    text: plain(pieces),
    isHeader: flags.includes("h"),
    isBold: flags.includes("b"),
    values: flags.includes("v") ? (values ?? [pieces]) : [],
  }));
  return table.parsed;
}

const cellAt = (table, { row, col }) => cellsOf(table).find((cell) => cell.row === row && cell.col === col);

// The nearest block of headers above a cell, and the labels to its left.
function headsOf(table, cell) {
  const cells = cellsOf(table);
  const headerRows = new Set(cells.filter((other) => other.isHeader && other.row < cell.row).map((other) => other.row));
  const bodyRows = cells.filter((other) => !other.isHeader && other.values.length).map((other) => other.row);
  const last = Math.max(-1, ...headerRows);
  const first = bodyRows.findLast((row) => row < last) ?? -1;
  const covers = (start, span, at) => start <= at && at < start + span;
  return {
    above: cells.filter((other) => other.isHeader && other.row > first && other.row <= last && covers(other.col, other.colspan, cell.col)),
    beside: cells.filter((other) => other.col < cell.col && covers(other.row, other.rowspan, cell.row) && !other.values.length && /\p{L}|\[/u.test(other.text)),
  };
}

function cellElement(cell, heads, here, taken, choose) {
  const classes = {
    bold: cell.isBold, value: cell.values.length, here: cell === here, heads: heads.has(cell), taken: taken.has(`${cell.row} ${cell.col}`),
    label: !cell.values.length && (cell.col === 0 || (!cell.isHeader && cell.text.length > 3)),
    pinned: cell.col === 0 && cell.colspan === 1, long: cell.text.length > 48,
  };
  const className = Object.keys(classes).filter((name) => classes[name]).join(" ");
  const element = make(cell.isHeader ? "th" : "td", { className, rowSpan: cell.rowspan, colSpan: cell.colspan }, marked(cell.pieces));
  if (classes.pinned) element.title = cell.text;
  if (classes.value) Object.assign(element, { tabIndex: -1, cell, onclick: () => choose(cell) });
  return element;
}

function tableElement(table, here, taken, choose) {
  const cells = cellsOf(table);
  const heads = new Set(here ? Object.values(headsOf(table, here)).flat() : []);
  const width = cells.reduce((widest, cell) => Math.max(widest, cell.col + cell.colspan), 0);
  const height = cells.reduce((lowest, cell) => Math.max(lowest, cell.row + 1), 0);
  const firstBodyRow = cells.find((cell) => !cell.isHeader)?.row ?? height;
  const starts = new Map(cells.map((cell) => [cell.row * width + cell.col, cell]));
  const [head, body, covered] = [make("thead"), make("tbody"), new Set()];
  for (let row = 0; row < height; row++) {
    const line = make("tr", table.rules.includes(row) ? "ruled" : "");
    for (let col = 0; col < width; col++) {
      const cell = starts.get(row * width + col);
      if (cell) {
        // A span may neither leave the header nor cover another cell, or the columns after it would shift.
        const isFree = (down, across) => !starts.has((row + down) * width + col + across);
        let [rows, columns] = [1, 1];
        while (columns < cell.colspan && isFree(0, columns)) columns++;
        while (rows < cell.rowspan && row + rows !== firstBodyRow && Array.from({ length: columns }).every((_, across) => isFree(rows, across))) rows++;
        for (let place = 0; place < rows * columns; place++) covered.add((row + Math.floor(place / columns)) * width + col + (place % columns));
        line.append(Object.assign(cellElement(cell, heads, here, taken, choose), { rowSpan: rows, colSpan: columns }));
      } else if (!covered.has(row * width + col)) {
        line.append(make("td", col ? "" : "pinned"));
      }
    }
    (row < firstBodyRow ? head : body).append(line);
  }
  return make("div", height > 8 ? "wide" : "wide short", make("table", {}, head, body));
}

function moveAmongCells(from, [down, across]) {
  const { row, col } = from.cell;
  const ahead = [...$("evidence").querySelectorAll("td.value")].filter(({ cell }) =>
    down ? Math.sign(cell.row - row) === down : cell.row === row && Math.sign(cell.col - col) === across);
  const distance = ({ cell }) => 1000 * Math.abs(cell.row - row) + Math.abs(cell.col - col);
  ahead.sort((one, other) => distance(one) - distance(other))[0]?.focus();
}

const GROUNDINGS = {
  elsewhere: "The number is in the paper, but the words around it do not confirm these names.",
  missing: "No score was found in the paper for this result.",
  rescaled: "The model gave this number times or over 100.",
};

function aboutResult(result) {
  const { claimed } = result;
  const said = claimed && [claimed.task, claimed.dataset, claimed.metric, claimed.score ?? "no score"].join(" / ");
  return [
    !result.decision && GROUNDINGS[result.grounding] && make("p", "warn", GROUNDINGS[result.grounding]),
    said && make("p", "faint", `The model said: ${said}`),
    result.sentence && result.evidence?.table == null && make("blockquote", {}, marked(result.sentence)),
  ];
}

function mentionsOf(result) {
  return [
    (result.cites ?? []).map((work) => make("p", "faint", `Its row cites: ${work}`)),
    (result.mentions ?? []).map(([label, pieces]) => make("p", "faint", `${label}: …`, marked(pieces), "…")),
  ];
}
