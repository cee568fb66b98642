// Offers to repeat a correction wherever the same header occurs.
const READ_UNASKED = 12; // other papers; more are read only on request

const differs = (score, changes) => changes.skip || Object.entries(changes).some(([facet, name]) => score.names[facet] !== name);

const repeating = {
  here: [],

  // Each place under this header where the correction would change a score. Accepted tables are left alone.
  placesIn(paper, changes) {
    const same = (cell) => cell.name.toLowerCase() === this.header.toLowerCase();
    const views = paper.detail.tables.filter((table) => gridOf(table).cells.some(same)).map((table) => viewOf(paper, table));
    return views.filter((view) => !view.isAccepted).flatMap((view) => {
      const regions = view.grid.cells.filter(same).map((cell) => regionOf(view, cell)).filter((region) => region !== WHOLE).map((region) => ({ ...region, part: this.part }));
      const wrong = regions.filter((region) => view.scores.some((score) => covers(region, score) && differs(score, changes)));
      return wrong.length ? [{ view, labels: wrong.map((region) => ({ ...region, ...changes })) }] : [];
    });
  },

  // Whose a system is, and what "Ours" is called, differ from paper to paper.
  changesElsewhere() {
    const { role, ...changes } = this.changes;
    if (/\b(ours?|proposed)\b/i.test(this.header)) delete changes.system;
    return changes;
  },

  // What is wrong with one number is nearly always wrong with its whole column, or with its system's row.
  offerLine(changes) {
    const { view, selection } = state;
    const axis = "system" in changes ? view.systemAxis : view.benchmarkAxis;
    const earlier = this.selection === selection && this.axis === axis ? this.changes : {};
    const [all, region] = [{ ...earlier, ...changes }, { [`${axis}s`]: selection.region[`${axis}s`], part: selection.region.part }];
    if (changes.skip || changes.role || !view.scores.some((score) => covers(region, score) && differs(score, all))) return this.close();
    Object.assign(this, { selection, axis, header: null, changes: all, here: [{ view, labels: [{ ...region, ...all }] }], elsewhere: [], unread: [] });
    this.draw();
  },

  async offer(changes) {
    const { header, region } = state.selection;
    if (region.rows?.length === 1 && region.cols?.length === 1) return this.offerLine(changes);
    if (!header || Object.values(changes).some((name) => /\{[rc]\d/.test(name))) return this.close();
    const earlier = this.selection === state.selection ? this.changes : {};
    Object.assign(this, { selection: state.selection, paper: state.paper, header, part: region.part, changes: { ...earlier, ...changes }, elsewhere: [], unread: [] });
    this.here = this.placesIn(this.paper, this.changes);
    this.draw();
    if (!Object.keys(this.changesElsewhere()).length) return;
    const [asked, words] = [this.changes, await part("words").catch(() => ({}))];
    if (asked !== this.changes) return;
    this.unread = data.papers.filter((paper) => paper !== this.paper && words[paper.id]?.includes(`\n${header.toLowerCase()}\n`));
    if (this.unread.length <= READ_UNASKED) await this.read();
    this.draw();
  },

  async read() {
    const [asked, papers] = [this.changes, this.unread.splice(0)];
    for (const paper of papers) if (!paper.detail) await store.load(paper).catch(() => {});
    if (asked === this.changes) this.elsewhere = papers.filter((paper) => paper.detail).flatMap((paper) => this.placesIn(paper, this.changesElsewhere()));
  },

  // A table may have been accepted since the offer was made, and stays as it was accepted.
  apply(offered = []) {
    const now = offered.map(({ view, labels }) => ({ view: viewOf(view.paper, view.table), labels }));
    const places = now.filter(({ view }) => !view.isAccepted || view.table === state.view?.table);
    if (!places.length) return this.close();
    store.make(places.map(({ view, labels }) => onTable(view, { action: "label", labels, repeated: view.table !== state.view?.table })));
    this.close();
    draw();
  },

  everywhere() {
    return this.changes ? [...this.here, ...this.elsewhere] : [];
  },

  close() {
    Object.assign(this, { selection: null, changes: null, here: [] });
    this.draw();
  },

  draw() {
    $("offer").hidden = !this.changes || !(this.everywhere().length || this.unread.length);
    if ($("offer").hidden) return;
    const offer = (text, key, places) => button(withKey(text, key), () => this.apply(places), { title: places.map(({ view }) => `${view.paper.id}, ${view.table.name}`).join("\n") });
    const papers = distinct(this.everywhere().map(({ view }) => view.paper));
    const here = this.header ? `In ${counted(this.here.length, "table")} of this paper` : `In its whole ${this.axis === "row" ? "row" : "column"}`;
    fill($("offer"),
      make("span", {}, this.header ? `“${this.header}” also stands elsewhere.` : "That changed one number.", " Repeat ", make("b", {}, saidBy(this.changes)), "?"),
      this.here.length && offer(here, "p", this.here),
      this.elsewhere.length && offer(`In ${counted(this.everywhere().length, "table")} of ${this.here.length ? counted(papers.length, "paper") : counted(papers.length, "other paper")}`, "P", this.everywhere()),
      this.unread.length && button(`Look in ${this.unread.length} other papers`, () => this.read().then(() => this.draw())),
      button("No", () => this.close()));
  },
};

function saidBy({ rows, cols, part, skip, role, ...names }) {
  const said = Object.entries(names).map(([facet, name]) => `${facet}: ${name ?? "none"}`);
  return [...said, ROLE_NAMES[role], skip != null && (skip ? "no score" : "scores")].filter(Boolean).join(", ");
}
