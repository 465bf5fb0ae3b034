import { check } from "./violation.ts";

/** A value that concurrent operations write, some with no known outcome: a session's state, a rule, an entity. */
export class Register {
  readonly #name: string;
  readonly #writes = [];

  constructor(name: string, value) {
    this.#name = name;
    this.#know(value, 0);
  }

  write(operation, value) {
    this.#writes.push({ operation, value });
  }

  /** Every value that it may have had between two moments. */
  during(from: number, to = Infinity) {
    return new Set(this.#writesDuring(from, to).map(({ value }) => value));
  }

  read(value, since: number) {
    const possible = this.during(since);
    check(possible.has(value), "state", this.#name, `is ${value}, and not one of [${[...possible]}]`);
  }

  /** With nothing under way, a read settles every doubt, and may tell whether an operation took effect. */
  settle(value, moment: number) {
    this.read(value, moment);
    const writes = this.#writesDuring(moment, moment);
    const [source, ...otherSources] = writes.filter((write) => write.value === value);
    for (const { operation } of otherSources.length === 0 ? writes : []) {
      if (operation === source.operation) operation.evidence?.add("done");
      else if (operation.startedAt > source.operation.endedAt) operation.evidence?.add("undone");
    }
    if (writes.length > 1) this.#know(value, moment);
  }

  #know(value, moment: number) {
    this.write({ startedAt: moment, endedAt: moment, outcome: "done" }, value);
  }

  #writesDuring(from: number, to: number) {
    let overwrittenBefore = 0;
    for (const { operation } of this.#writes) {
      if (operation.outcome !== "done" || operation.endedAt >= from) continue;
      overwrittenBefore = Math.max(overwrittenBefore, operation.startedAt);
    }
    return this.#writes.filter(
      ({ operation }) =>
        operation.outcome !== "refused" &&
        operation.startedAt <= to &&
        operation.endedAt >= overwrittenBefore,
    );
  }
}
