// Decisions by paper and result. Those that the run has stored come with the page; newer ones are in the browser.
const decisions = {
  byPaper: new Map(),
  storageKey: `sotakit-review-${data.run}`,

  keep(decision) {
    if (!this.byPaper.has(decision.paper)) this.byPaper.set(decision.paper, new Map());
    const known = this.byPaper.get(decision.paper);
    const earlier = known.get(decision.result);
    if (!earlier?.at || Date.parse(decision.at) >= Date.parse(earlier.at)) known.set(decision.result, decision);
  },

  load() {
    if (data.readOnly) return;
    const sources = new Map(data.papers.map((paper) => [paper.id, paper.sha256]));
    try {
      for (const decision of JSON.parse(localStorage.getItem(this.storageKey) ?? "[]")) {
        if (sources.get(decision.paper) === decision.sha256) this.keep(decision);
      }
    } catch {
      notify("This browser gives the page no storage. Download your decisions before you leave it.");
    }
  },

  all() {
    return [...this.byPaper.values()].flatMap((known) => [...known.values()]);
  },

  of(paper) {
    return [...(this.byPaper.get(paper.id)?.values() ?? [])].filter((decision) => decision.action !== "undo");
  },

  on(paper, result) {
    const decision = this.byPaper.get(paper.id)?.get(result);
    return decision?.action === "undo" ? undefined : decision;
  },

  make(paper, result, action, values = {}) {
    this.load(); // another tab may have added some
    const earlier = Date.parse(this.byPaper.get(paper.id)?.get(result)?.at) || 0;
    const at = new Date(Math.max(Date.now(), earlier + 1)).toISOString();
    this.keep({ ...values, paper: paper.id, sha256: paper.sha256, result, action, at });
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.all()));
    } catch {
      notify("The browser could not keep this decision. Download your decisions before you leave the page.");
    }
  },

  download() {
    const text = JSON.stringify({ format_version: data.formatVersion, decisions: this.all() }, null, 1);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    make("a", { href, download: `${data.name}.review.json` }).click();
  },
};
data.decisions.forEach((decision) => decisions.keep(decision));
decisions.load();
