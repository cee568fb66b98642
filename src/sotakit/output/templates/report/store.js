// Where papers come from and decisions go: the server, or this file and the browser's storage.
const isServed = data.mode === "served";
const RETRY_MS = 2000;

async function ask(path, body) {
  const posting = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(data.api + path, posting).catch(() => {
    throw new Error("The server does not answer. Start `sotakit serve` again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const fetched = {};
const part = (name) => (fetched[name] ??= isServed ? ask(name) : unpack(data[name]));

// As `ReviewedTable` in runs/decisions.py has it.
const cellLine = ([row, col, rows, cols, flags, text]) => `${row} ${col} ${rows} ${cols} ${Number(flags.includes("h"))} ${text.replaceAll("\n", " ")}\n`;

const store = {
  local: new Map(), // by paper and id: what was decided in this browser, and did not come with the paper
  unsaved: [],
  history: [], // the decisions of each action, for undo
  prefix: `sotakit-review-${data.run}-`,

  keep(decision) {
    if (!this.local.has(decision.paper)) this.local.set(decision.paper, new Map());
    this.local.get(decision.paper).set(decision.id, decision);
  },

  // Those in force, the oldest first.
  of(paper) {
    const all = new Map(this.local.get(paper.id));
    for (const decision of (paper.detail ?? paper).decisions) all.set(decision.id, decision);
    const undone = new Set([...all.values()].flatMap((decision) => decision.undoes ?? []));
    const kept = [...all.values()].filter((decision) => decision.action !== "undo" && !undone.has(decision.id));
    return kept.sort((one, other) => (Date.parse(one.at) || 0) - (Date.parse(other.at) || 0));
  },

  // A served paper is read anew each time, since another tab or an extraction may have changed it.
  async load(paper) {
    if (paper.detail && !isServed) return;
    const saved = [...(this.local.get(paper.id)?.values() ?? [])].filter((decision) => !this.unsaved.includes(decision));
    const isAnswered = paper.status === "results" || paper.status === "unanswerable";
    const found = isServed ? isAnswered && (await ask(`paper?${new URLSearchParams({ id: paper.id })}`)) : await unpack(paper.packed);
    paper.detail = { tables: [], singles: [], queue: [], keys: [], decisions: [], terms: [], warnings: [], ...found };
    paper.queue = paper.detail.queue;
    if (isServed) saved.forEach((decision) => this.local.get(paper.id).delete(decision.id));
  },

  // One action, of one or more pairs of a paper and what is decided on it.
  make(pairs, isUndo = false) {
    const decisions = pairs.map(([paper, values]) => {
      const latest = Date.parse(this.of(paper).at(-1)?.at) || 0;
      const id = [...crypto.getRandomValues(new Uint32Array(2))].map((word) => word.toString(16).padStart(8, "0")).join("");
      const at = new Date(Math.max(Date.now(), latest + 1)).toISOString();
      const decision = { id, paper: paper.id, sha256: paper.detail?.sha256, at, ...values };
      this.keep(decision);
      return decision;
    });
    if (!isUndo) this.history.push(decisions);
    this.unsaved.push(...decisions);
    this.save();
  },

  async save() {
    if (this.isSaving) return;
    this.isSaving = true;
    try {
      $("saved").textContent = "Saving…";
      while (this.unsaved.length) {
        const batch = [...this.unsaved];
        if (isServed) showNewMisfits(batch, (await ask("decisions", { format_version: data.formatVersion, decisions: batch })).misfits);
        // A key for each decision, so that two tabs never write over each other.
        else batch.forEach((decision) => localStorage.setItem(this.prefix + decision.id, JSON.stringify(decision)));
        this.unsaved.splice(0, batch.length);
      }
      $("saved").textContent = isServed ? "Saved" : "Kept in this browser";
      if (this.hasFailed) notify();
      this.hasFailed = false;
    } catch (error) {
      this.hasFailed = true;
      $("saved").textContent = "Not saved";
      $("download").hidden = false;
      notify(`${counted(this.unsaved.length, "decision")} not saved. ${error.message} Download them before you leave, and store them with \`sotakit review\`.`);
      if (isServed) this.retry ??= setInterval(() => this.unsaved.length && this.save(), RETRY_MS);
    }
    this.isSaving = false;
  },

  readBrowser() {
    if (data.mode !== "file") return;
    try {
      for (const [key, text] of Object.entries(localStorage)) if (key.startsWith(this.prefix)) this.keep(JSON.parse(text));
      this.older = JSON.parse(localStorage.getItem(this.prefix.slice(0, -1)) ?? "[]");
    } catch {
      notify("This browser gives the page no storage. Download your decisions before you leave it.");
    }
  },

  async download() {
    this.readBrowser();
    const review = isServed ? { decisions: [], tables: {} } : await unpack(data.review);
    const stored = new Set(review.decisions.map((decision) => decision.id));
    review.decisions.push(...(this.older ?? []));
    for (const paper of data.papers.filter((each) => this.local.has(each.id))) {
      if (!isServed) await this.load(paper);
      for (const decision of this.local.get(paper.id).values()) {
        const table = paper.detail?.tables.find((each) => each.key === decision.table);
        if (!stored.has(decision.id)) review.decisions.push(decision);
        if (table) review.tables[table.key] ??= { name: table.name, cells: table.cells.map(cellLine).join("") };
      }
    }
    const text = JSON.stringify({ ...review, format_version: data.formatVersion });
    make("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: `${data.name}.review.json` }).click();
    notify(`Store the file with: sotakit review RUN ${data.name}.review.json `, button("Close", () => notify(), { className: "link" }));
  },
};
