const data = JSON.parse(document.getElementById("data").textContent);
const $ = (id) => document.getElementById(id);

// Strings only ever become text nodes, so nothing from a paper is read as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
}

function marked(pieces) {
  if (typeof pieces === "string") return [pieces];
  return pieces.map(([text, label]) => (label ? make("mark", { className: label, title: label }, text) : text));
}

const plain = (pieces) => (typeof pieces === "string" ? pieces : pieces.map(([text]) => text).join(""));
const badge = (text, tone = "faint") => make("span", `badge ${tone}`, text);
const button = (text, onclick) => make("button", { type: "button", onclick }, text);

function notify(text) {
  $("notice").textContent = text;
  $("notice").hidden = !text;
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
