// The table itself, with our labels in a row under its headers and in a column beside its rows.
const ROLE_NAMES = { main: "own", variant: "variant", baseline: "baseline" };
const MOST_PINNED = 0.55; // of the width or height; beyond it only our labels stay in view

const grid = {
  table: null,
  slots: [], // the element at each row and column, the labels' own included

  put(element, row, col, rows = 1, cols = 1) {
    for (const at of range(row, rows)) for (const across of range(col, cols)) (this.slots[at] ??= [])[across] = element;
    return Object.assign(element, { place: [row, col], rowSpan: rows, colSpan: cols });
  },

  cellElement(view, cell, line) {
    const { inRow, headRows, height } = view.grid;
    const isFree = (row, col) => !this.slots[row + line - cell.row]?.[col + 1] && !inRow[row].some((other) => other !== cell && other.row === row && other.col === col);
    const isSection = inRow[cell.row].length === 1 && cell.row >= headRows && !cell.numbers.length;
    // A span may neither leave the header nor cover another cell, or the columns after it would shift.
    let [rows, cols] = [1, 1];
    while (cols < (isSection ? view.grid.width - cell.col : cell.colspan) && isFree(cell.row, cell.col + cols)) cols++;
    while (rows < cell.rowspan && ![headRows, height].includes(cell.row + rows) && range(cell.col, cols).every((col) => isFree(cell.row + rows, col))) rows++;
    const isName = isSection || cell.col < nameColumns(view) || cell.text.length > 30;
    const element = make(cell.row < headRows ? "th" : "td", { cell, title: isName ? cell.text : "" }, isName ? make("span", {}, cell.text) : cell.text);
    for (const [name, holds] of Object.entries({ bold: cell.isBold, name: isName, section: isSection })) element.classList.toggle(name, holds);
    return this.put(element, line, cell.col + 1, rows, cols);
  },

  build(view) {
    const { height, width, headRows, inRow } = view.grid;
    const [head, body] = [make("thead"), make("tbody")];
    Object.assign(this, { table: view.table, slots: [] });
    for (const line of range(0, height + 1)) {
      const row = line > headRows ? line - 1 : line;
      const gutter = make("th", { className: "label gutter", region: line > headRows ? { rows: [row] } : WHOLE });
      const elements = line > 0 && line <= headRows ? [] : [this.put(gutter, line, 0, line > headRows ? 1 : headRows + 1)];
      for (const col of range(0, width)) {
        const cell = inRow[row]?.find((each) => each.row === row && each.col === col);
        if (line === headRows) elements.push(this.put(make("th", { className: "label", region: { cols: [col] } }), line, col + 1));
        else if (this.slots[line]?.[col + 1]) continue;
        else if (cell) elements.push(this.cellElement(view, cell, line));
        else elements.push(this.put(make(line < headRows ? "th" : "td", { region: line < headRows ? { cols: [col] } : { rows: [row] } }), line, col + 1));
      }
      (line <= headRows ? head : body).append(make("tr", line > headRows && view.table.rules.includes(row) ? "ruled" : "", elements));
    }
    this.element = make("table", "grid", head, body);
    this.elements = distinct(this.slots.flat());
    fill($("content"), this.element);
    $("content").scrollTo(0, 0);
  },

  // What all the scores of a row or column share. The bar above has what all those of the table do.
  lineLabel(view, region) {
    const axis = region.rows ? "row" : "col";
    const numbers = bodyNumbers(view).filter((number) => covers(region, number));
    const scores = numbers.filter((number) => number.isScore);
    const printed = numbers.length ? distinct(headersOf(view, numbers.at(-1), axis).map(([, cell]) => cell.name)) : [];
    const isSystem = axis === view.systemAxis;
    const isNamed = axis === "col" && region.cols[0] < nameColumns(view);
    if (!numbers.length || (isNamed && !scores.length) || view.kind === "other") return axis === "row" && make("div", "repeats", printed.join(" "));
    const name = (facet) => (distinct(scores.map((score) => score.part)).length > 1 && shared(scores, facet) === undefined ? perPart(scores, facet) : shared(scores, facet));
    const varies = (facet) => name(facet) && name(facet) !== shared(view.scores, facet);
    const leading = isSystem ? [name("system")] : [name("dataset"), name("metric")];
    const further = FACETS.filter((facet) => !["role", "task", ...(isSystem ? ["system"] : ["dataset", "metric"])].includes(facet) && varies(facet)).map(name);
    const role = shared(scores, "role");
    const repeats = axis === "row" && isSystem && printed.includes(leading[0]);
    const texts = [make("b", repeats ? "repeats" : "", leading.find(Boolean) ?? ""), ...[...leading.filter(Boolean).slice(1), ...further].map((text) => make("span", {}, text))];
    const label = axis === "col" ? texts.map((text) => make("div", {}, text)) : make("div", {}, texts.flatMap((text, place) => [place > Number(repeats) && " · ", place === 1 && repeats && " ", text]));
    const toggle = (className, text, title, act, ariaPressed) => make("button", { type: "button", className, title, act, ariaPressed, tabIndex: -1, disabled: !canDecide }, text);
    const whose = isSystem && scores.length && toggle(role === "baseline" ? "" : "own", ROLE_NAMES[role] ?? "mixed", "Own or baseline? Click to change it.", () => setRole(role === "baseline" ? "main" : "baseline"));
    const skip = !scores.length || (canDecide && axis === "col") ? toggle("skip", scores.length ? "✕ drop" : "no score", scores.length ? "Mark these numbers as no scores" : "Make these numbers scores", toggleSkip, String(!scores.length)) : null;
    if (axis === "col") return [scores.length && label, whose, whose && make("br"), skip];
    return [whose, skip, scores.length && leading.some(Boolean) ? label : make("div", "repeats", printed.join(" "))];
  },

  paint(view) {
    if (this.table !== view.table || !this.element.isConnected) this.build(view);
    const byCell = Map.groupBy(view.numbers, (number) => number.cell);
    for (const element of this.elements) {
      if (element.region === WHOLE) fill(element, make("div", {}, "Whole table"));
      else if (element.classList.contains("label")) fill(element, this.lineLabel(view, element.region));
      const numbers = byCell.get(element.cell) ?? [];
      const scores = numbers.filter((number) => number.isScore);
      const classes = {
        own: scores.some((score) => score.names.role !== "baseline"),
        none: numbers.length && !scores.length && element.cell.col >= nameColumns(view),
        rejected: !scores.length && numbers.some((number) => number.wasScore),
        doubtful: scores.some((score) => !score.mark && (score.probability ?? 1) < DOUBTFUL_BELOW),
        reviewed: scores.some((score) => score.mark),
      };
      for (const [name, holds] of Object.entries(classes)) element.classList.toggle(name, Boolean(holds));
    }
    this.pin(view);
  },

  // The rows' names stay in view beside our labels, if there is room for both.
  pin(view) {
    const names = nameColumns(view);
    this.element.classList.add("pins");
    const widths = this.slots[view.grid.headRows].slice(0, names + 1).map((element) => element.getBoundingClientRect().width);
    const lefts = widths.map((_, place) => widths.slice(0, place + 1).reduce((sum, width) => sum + width));
    const pins = lefts.at(-1) <= MOST_PINNED * $("content").clientWidth || this.element.offsetWidth <= $("content").clientWidth;
    this.element.classList.toggle("pins", pins);
    for (const element of this.elements) {
      const col = element.place[1];
      const isPinned = col > 0 && col + element.colSpan - 1 <= names;
      element.classList.toggle("pinned", isPinned);
      element.style.left = isPinned && pins ? `${lefts[col - 1]}px` : "";
    }
    const gutter = this.slots[0][0].offsetWidth;
    const hidden = Math.max(0, this.element.tHead.offsetHeight - Math.max(MOST_PINNED * $("content").clientHeight, this.element.tHead.lastChild.offsetHeight));
    this.element.style.setProperty("--gutter", `${gutter}px`);
    this.element.tHead.style.top = `${-hidden}px`;
    this.margins = [pins ? lefts.at(-1) : gutter, this.element.tHead.offsetHeight - hidden];
  },

  regionAt(view, element) {
    return element.region ?? regionOf(view, element.cell);
  },

  elementOf(row, col) {
    return this.elements.find((element) => element.cell?.row === row && element.cell.col === col);
  },

  mark(view, selection) {
    const chosen = selection ? bodyNumbers(view).filter((number) => covers(selection.region, number)) : [];
    const cells = new Set(chosen.map((number) => number.cell));
    const heads = new Set(cells.size === 1 ? ["row", "col"].flatMap((axis) => headersOf(view, chosen[0], axis).map(([, cell]) => cell)) : []);
    for (const element of this.elements) {
      const { rows, cols } = element.classList.contains("label") ? element.region : WHOLE;
      const isLine = selection && (rows ? selection.region.rows?.includes(rows[0]) : cols && selection.region.cols?.includes(cols[0]));
      element.classList.toggle("chosen", cells.has(element.cell) || Boolean(isLine));
      element.classList.toggle("heads", heads.has(element.cell));
      element.classList.toggle("here", element === selection?.element);
    }
  },

  reveal(element) {
    const [left, top] = this.margins;
    const staysLeft = element.place[1] === 0 || (element.classList.contains("pinned") && this.element.classList.contains("pins"));
    reveal(element, $("content"), staysLeft ? 0 : left, element.closest("thead") ? -Infinity : top);
  },

  neighbour(element, [down, across]) {
    let [row, col] = element.place;
    if (element.region === WHOLE && across) row += element.rowSpan - 1;
    while (this.slots[row]?.[col] === element) [row, col] = [row + down, col + across];
    return this.slots[row]?.[col] ?? element;
  },
};

// For cells such as 74.9/92.1, the name of each of their values.
function perPart(scores, facet) {
  const names = [...Map.groupBy(scores, (score) => score.part).values()].map((part) => shared(part, facet));
  return names.every(Boolean) ? names.join(" / ") : undefined;
}
