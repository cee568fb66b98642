// Progress over time, drawn at the width that it is shown in, so that its labels keep their size.

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// A bare year stands at its middle.
const monthOf = (date) => Number(date.slice(0, 4)) * 12 + (date.length > 4 ? Number(date.slice(5, 7)) - 1 : 6);

function ticksOver(low, high, step) {
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
}

function valueTicks(low, high) {
  const span = high - low || Math.abs(high) / 10 || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 4));
  return ticksOver(low, high, unit * [1, 2, 5, 10, 20].find((times) => unit * times * 5 >= span));
}

function tickLabel(value) {
  const notation = Math.abs(value) >= 1e5 ? "compact" : "standard";
  return (value + 0).toLocaleString("en", { notation, maximumSignificantDigits: 6 });
}

// `points` have a name, a score as printed, a value, a date, a link, and whether the date is only a quoting paper's.
function progressPlot(points, direction, width) {
  const [left, right, top, bottom] = [46, width - 28, 24, 226];
  const sign = direction === "lower" ? -1 : 1;
  const dated = points.map((point) => ({ ...point, month: monthOf(point.date) }));
  dated.sort((a, b) => a.month - b.month || sign * (b.value - a.value));
  const [first, last] = [dated[0].month, dated.at(-1).month];
  const step = [1, 3, 6, 12, 24, 60, 120, 1200].find((months) => (last - first) / months <= width / 130) ?? 12000;
  const months = ticksOver(first, last, step);
  const sorted = dated.map((point) => point.value).sort((a, b) => a - b);
  const values = valueTicks(sorted[0], sorted.at(-1));
  const x = (month) => left + ((right - left) * (month - months[0])) / (months.at(-1) - months[0]);
  const y = (value) => bottom - ((bottom - top) * (value - values[0])) / (values.at(-1) - values[0]);
  const plot = shape("svg", { width, height: bottom + 28, role: "group", "aria-label": "Scores by date" });
  for (const value of values) {
    plot.append(shape("line", { x1: left, x2: right, y1: y(value), y2: y(value) }));
    plot.append(shape("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, tickLabel(value)));
  }
  for (const month of months) {
    const label = `${Math.floor(month / 12)}${step < 12 ? `-${String((month % 12) + 1).padStart(2, "0")}` : ""}`;
    plot.append(shape("text", { x: x(month), y: bottom + 20, "text-anchor": "middle" }, label));
  }
  const records = [];
  for (const point of direction ? dated : []) {
    if (!records.length || sign * (point.value - records.at(-1).value) > 0) records.push(point);
  }
  const steps = records.map((point, place) => (place ? `H${x(point.month)}V${y(point.value)}` : `M${x(point.month)} ${y(point.value)}`));
  if (records.length) plot.append(shape("path", { d: `${steps.join("")}H${x(last)}` }));
  for (const point of dated.toReversed()) {
    const kinds = [records.includes(point) && "record", point.isQuoted && "quoted"].filter(Boolean).join(" ");
    const title = shape("title", {}, `${point.name}: ${point.score}, ${point.isQuoted ? "by " : ""}${point.date}`);
    plot.append(shape("a", { href: point.link, tabindex: -1 }, shape("circle", { cx: x(point.month), cy: y(point.value), r: 4.5, class: kinds }, title)));
  }
  let labelled = -Infinity;
  for (const point of records.toReversed()) {
    if (Math.abs(y(point.value) - labelled) < 16) continue;
    labelled = y(point.value);
    const isLeft = x(point.month) < (left + right) / 2;
    const name = point.name.length > 24 ? `${point.name.slice(0, 23)}…` : point.name;
    const at = { x: x(point.month) + (isLeft ? 6 : -6), y: labelled - 8, "text-anchor": isLeft ? "start" : "end" };
    plot.append(shape("text", { ...at, class: "name" }, name));
  }
  return plot;
}
