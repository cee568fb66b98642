// A benchmark's page: its filters, the order of its tables, and their plots. The ranks come with the page.

const FACETS = ["subset", "split", "setting"];
const FIRST_METRIC = 2; // after the rank and the system
const ROWS_SHOWN = 20;
const holder = document.getElementById("sections");
const filters = document.getElementById("filters");
const sections = holder ? [...holder.children] : [];

const metricsOf = (section) => [...section.querySelectorAll("th[data-metric]")];
const leadsAColumn = (row) => Boolean(row.querySelector('[data-rank="1"]'));
const rowsOf = (section) => [...section.querySelector("tbody").rows];

// By default the leading subset is shown, in all its splits and settings. An unknown name counts as the default.
function wanted(facet) {
  const name = chosen().get(facet);
  if (name === "*" || sections.some((section) => section.dataset[facet] === name)) return name;
  return facet === "subset" && sections[0].dataset.subset === "" ? "" : "*";
}

function rankAgain(cells, direction) {
  const ranked = cells.filter((cell) => cell.dataset.rank);
  ranked.sort((a, b) => (direction === "lower" ? 1 : -1) * (a.dataset.value - b.dataset.value));
  ranked.forEach((cell, place) => {
    const before = ranked[place - 1];
    cell.dataset.rank = before?.dataset.value === cell.dataset.value ? before.dataset.rank : place + 1;
  });
}

// One table of several, in which each row says how it was obtained.
function mixed(parts) {
  const headers = new Map(parts.flatMap(metricsOf).map((header) => [header.dataset.metric, header]));
  const { cells } = parts[0].querySelector("thead tr");
  const copies = [cells[0], cells[1], ...headers.values(), cells[cells.length - 1]].map((cell) => cell.cloneNode(true));
  const rows = parts.flatMap((part) => {
    const own = metricsOf(part).map((header) => header.dataset.metric);
    const stated = [part.dataset.split, part.dataset.setting].filter(Boolean).join(", ") || "not stated";
    return rowsOf(part).map((original) => {
      const [rank, system, ...rest] = original.cloneNode(true).cells;
      system.firstChild.after(" ", element("span", { className: "mark stated" }, stated));
      const numbers = [...headers.keys()].map((metric) => rest[own.indexOf(metric)] ?? element("td", { className: "number" }));
      return element("tr", {}, rank, system, ...numbers, rest.at(-1));
    });
  });
  [...headers.values()].forEach((header, place) => rankAgain(rows.map((row) => row.cells[FIRST_METRIC + place]), header.dataset.direction));
  const table = element("table", { className: "board" }, element("thead", {}, element("tr", {}, ...copies)), element("tbody", {}, ...rows));
  return element("section", {},
    element("h2", {}, [parts[0].dataset.subset, "Splits and settings together"].filter(Boolean).join(": ")),
    element("p", { className: "notice" }, "These numbers were obtained in different ways, so their ranks are no fair comparison."),
    element("div", { className: "wide" }, table));
}

function plotOf(rows, header, isOpen) {
  const points = rows
    .map((row) => [row.cells[1].firstChild.textContent, row.cells[header.cellIndex]])
    .filter(([, { dataset }]) => dataset.date && !("doubt" in dataset))
    .map(([name, { dataset, firstChild }]) => ({
      name, score: firstChild.textContent, link: firstChild.href, value: Number(dataset.value), date: dataset.date, isQuoted: "quoted" in dataset,
    }));
  if (new Set(points.map((point) => monthOf(point.date))).size < 2) return "";
  const left = rows.filter((row) => row.cells[header.cellIndex].dataset.value).length - points.length;
  const note = [
    header.dataset.direction && "The line is the best score so far.",
    points.some((point) => point.isQuoted) && "A hollow point cites no dated work, and has the date of the paper that quotes it.",
    left && `Left out: ${counted(left, "number")} in doubt or without a date.`,
  ];
  const canvas = element("div");
  const summary = element("summary", {}, `${header.firstChild.textContent} over time`);
  const draw = () => canvas.clientWidth && canvas.replaceChildren(progressPlot(points, header.dataset.direction, canvas.clientWidth));
  const details = element("details", { className: "progress", open: isOpen }, summary, canvas, element("p", { className: "faint" }, note.filter(Boolean).join(" ")));
  return Object.assign(details, { draw, ontoggle: draw });
}

function arrange(section, isFirst) {
  const headers = metricsOf(section);
  const header = headers.find((one) => one.dataset.metric === chosen().get("sort")) ?? headers[0];
  const isReversed = header.dataset.metric === chosen().get("sort") && chosen().has("reversed");
  const sign = (header.dataset.direction === "lower") === isReversed ? -1 : 1;
  const of = (row) => row.cells[header.cellIndex].dataset;
  const group = (row) => (of(row).value ? Number("doubt" in of(row)) : 2);
  const rows = rowsOf(section).sort((a, b) => group(a) - group(b) || sign * (of(a).value - of(b).value) || 0);
  for (const row of rows) row.cells[0].textContent = of(row).rank || "–";
  const body = section.querySelector("tbody");
  for (const row of rows) body.append(row);
  for (const one of headers) {
    one.ariaSort = one !== header ? null : sign > 0 ? "ascending" : "descending";
    one.firstChild.onclick = () => {
      choose({ sort: one.dataset.metric, reversed: one === header && !isReversed ? "1" : null });
      for (const shown of shownSections()) arrange(shown, shown === shownSections()[0]);
    };
  }
  const isOpen = section.querySelector(".progress")?.open ?? isFirst;
  for (const old of section.querySelectorAll(".more, .progress")) old.remove();
  section.append(showFirst(rows, ROWS_SHOWN, leadsAColumn), plotOf(rows, header, isOpen));
}

const shownSections = () => [...holder.children];

function showBoard() {
  const names = FACETS.map((facet) => [facet, wanted(facet)]);
  const passing = sections.filter((section) => names.every(([facet, name]) => name === "*" || section.dataset[facet] === name));
  const isMixed = chosen().has("mixed");
  const groups = isMixed ? [...new Set(passing.map((section) => section.dataset.subset))].map((subset) => passing.filter((section) => section.dataset.subset === subset)) : passing.map((section) => [section]);
  holder.replaceChildren(...groups.map((parts) => (parts.length > 1 ? mixed(parts) : parts[0])));
  shownSections().forEach((section, place) => arrange(section, place === 0));
  if (!filters) return;
  for (const [facet, name] of names) if (filters.elements[facet]) filters.elements[facet].value = name;
  if (filters.elements.mixed) filters.elements.mixed.checked = isMixed;
  const others = sections.length - passing.length;
  document.getElementById("showing").textContent = [
    !passing.length && "No paper reports this combination.",
    passing.length > 1 && !isMixed && `${passing.length} tables follow. Each is ranked alone, since its numbers were obtained in another way.`,
    others && `The filters hide ${counted(others, "table")}.`,
  ].filter(Boolean).join(" ");
}

if (holder) {
  filters?.addEventListener("change", ({ target }) => {
    choose({ [target.name]: target.type !== "checkbox" ? target.value : target.checked ? "1" : null });
    showBoard();
  });
  addEventListener("hashchange", showBoard);
  addEventListener("resize", () => holder.querySelectorAll(".progress[open]").forEach((plot) => plot.draw()));
  showBoard();
}
