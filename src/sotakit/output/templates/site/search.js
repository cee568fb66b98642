// The search. Only the first page has its index; the others lead there.

const searchBox = document.getElementById("search");
const MOST_FOUND = 12;
const MOST_LISTED = 500;

// "CIFAR-10" is cifar and 10, and "SciBERT" is sci and bert.
const wordsOf = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().match(/\p{L}+|\p{N}+|\+/gu) ?? [];

// A name without its spaces and signs, from each of its words on. So "ner" finds no "Generation".
const tailsOf = (name) => wordsOf(name).map((_, start, words) => words.slice(start).join(""));

// 0 is an exact spelling, and Infinity no match.
function distance(entry, whole, parts) {
  entry.tails ??= [entry[1], ...entry.slice(3)].map(tailsOf);
  const has = (tails, part) => tails.some((tail) => tail.startsWith(part));
  if (entry.tails[0][0] === whole) return 0;
  if (entry.tails.some((tails) => tails[0] === whole)) return 1;
  if (has(entry.tails[0], whole)) return 2;
  return parts.every((part) => entry.tails.some((tails) => has(tails, part))) ? 3 : Infinity;
}

function foundGroups(query) {
  const parts = query.split(/\s+/).map((part) => wordsOf(part).join("")).filter(Boolean);
  if (!parts.length) return [];
  return Object.entries(searchIndex)
    .map(([kind, entries]) => {
      const scored = entries.map((entry) => [distance(entry, parts.join(""), parts), entry]);
      return [kind, scored.filter(([far]) => far < Infinity).sort((a, b) => a[0] - b[0])];
    })
    .filter(([, matches]) => matches.length)
    .sort((a, b) => a[1][0][0] - b[1][0][0]);
}

function showFound() {
  const query = (chosen().get("q") ?? "").trim();
  const found = document.getElementById("found");
  document.getElementById("everything").hidden = Boolean(query);
  found.hidden = !query;
  const groups = foundGroups(query);
  found.replaceChildren(element("h1", {}, groups.length ? `Found for “${query}”` : `Nothing is found for “${query}”`));
  if (!groups.length) found.append(element("p", { className: "lead" }, "Try fewer words, or the start of a name."));
  for (const [kind, matches] of groups) {
    const items = matches.slice(0, MOST_LISTED).map(([, [href, name, about]]) =>
      element("li", {}, element("a", { href }, name), element("span", { className: "under" }, about)));
    const tally = element("span", { className: "faint tally" }, `${matches.length} found`);
    found.append(element("h2", {}, `${kind} `, tally), element("ul", { className: "found" }, ...items), showFirst(items, MOST_FOUND));
  }
}

if (document.getElementById("found")) {
  const follow = () => {
    searchBox.value = chosen().get("q") ?? "";
    showFound();
  };
  searchBox.oninput = () => {
    choose({ q: searchBox.value || null });
    showFound();
  };
  searchBox.form.onsubmit = (event) => {
    event.preventDefault();
    document.querySelector("#found a")?.focus();
  };
  addEventListener("hashchange", follow);
  follow();
} else {
  searchBox.form.onsubmit = (event) => {
    event.preventDefault();
    location.href = `index.html#${new URLSearchParams({ q: searchBox.value })}`;
  };
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, select")) return;
  event.preventDefault();
  searchBox.focus();
});
