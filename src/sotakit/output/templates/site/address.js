"use strict";
// What a reader has chosen lives after the # of the address, so that it can be shared and survives Back.

const chosen = () => new URLSearchParams(location.hash.slice(1));

function choose(changes) {
  const now = chosen();
  for (const [name, value] of Object.entries(changes)) value === null ? now.delete(name) : now.set(name, value);
  history.replaceState(null, "", `#${now}`);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Hides all but the first `most` items and those to be kept, and returns a button that shows the rest.
function showFirst(items, most, isKept = () => false) {
  items.forEach((item, place) => (item.hidden = place >= most && !isKept(item)));
  const button = element("button", { type: "button", className: "more", hidden: !items.some((item) => item.hidden) }, `Show all ${items.length.toLocaleString("en")}`);
  button.onclick = () => {
    for (const item of items) item.hidden = false;
    button.hidden = true;
  };
  return button;
}

for (const table of document.querySelectorAll("table.list")) table.parentNode.after(showFirst([...table.tBodies[0].rows], 200));
