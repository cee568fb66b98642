const data = JSON.parse(document.getElementById("data").textContent);
const canDecide = data.mode !== "public";
const $ = (id) => document.getElementById(id);

// Strings only ever become text nodes, so nothing from a paper is read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

const marked = (pieces) => pieces.map(([text, label]) => (label ? make("mark", { className: label, title: label }, text) : text));
const badge = (text, tone = "faint") => make("span", `badge ${tone}`, text);
const button = (text, onclick, properties = {}) => make("button", { type: "button", onclick, ...properties }, text);
const withKey = (text, key) => [`${text} `, make("kbd", {}, key)];
const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;
const percent = (probability) => `${Math.round(100 * probability)}%`;
const distinct = (values) => [...new Set(values)];
const range = (start, length) => Array.from({ length }, (_, step) => start + step);

function notify(...parts) {
  fill($("notice"), ...parts);
  $("notice").hidden = !parts.length;
}

// Unlike scrollIntoView, this leaves the page where it is, and keeps clear of what is pinned at the left and the top.
function reveal(element, scroller, left = 0, top = 0) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const [right, bottom] = [outer.left + scroller.clientWidth, outer.top + scroller.clientHeight];
  if (inner.left < outer.left + left) scroller.scrollLeft += inner.left - outer.left - left;
  else if (inner.right > right) scroller.scrollLeft += Math.min(inner.right - right + 12, inner.left - outer.left - left);
  if (inner.top < outer.top + top) scroller.scrollTop += inner.top - outer.top - top - 12;
  else if (inner.bottom > bottom) scroller.scrollTop += Math.min(inner.bottom - bottom + 24, inner.top - outer.top - top);
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// Opening a paper takes a moment. Keys and clicks wait their turn, so that none lands on the wrong table.
let turn = Promise.resolve();
function inTurn(action) {
  turn = turn.then(action).catch((error) => notify(error.message));
}
