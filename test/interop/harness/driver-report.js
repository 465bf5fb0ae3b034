/** Reads the lines that a driver prints, and holds it to its list of scenarios. */
export class DriverReport {
  sdk;
  outcomes = {};
  figures = {};
  #name;
  #ids;
  #tally;

  constructor(name, ids, tally) {
    this.#name = name;
    this.#ids = ids;
    this.#tally = tally;
  }

  read(line) {
    const [, word, subject, detail] = /^(\S+) (\S+) ?(.*)$/.exec(line) ?? [];
    if (word === "sdk") this.sdk = `${subject} ${detail}`;
    if (word === "figure") this.figures[subject] = Number(detail);
    if (word === "passed" || word === "failed" || word === "unoffered") this.#record(subject, word, detail);
  }

  finish() {
    for (const id of this.#ids) {
      if (!(id in this.outcomes)) this.#record(id, "failed", "the driver did not report it");
    }
  }

  #record(id, outcome, detail) {
    const name = `${this.#name} ${id}`;
    if (!this.#ids.includes(id)) return this.#tally.add("failed", name, "it was not asked for");
    if (id in this.outcomes) return this.#tally.add("failed", name, "it was reported twice");
    if (outcome === "unoffered" && !detail) return this.#record(id, "failed", "not offered, with no reason");
    this.outcomes[id] = { outcome, detail };
    this.#tally.add(outcome === "unoffered" ? "skipped" : outcome, name, detail);
  }
}
