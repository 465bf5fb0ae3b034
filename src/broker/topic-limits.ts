import { catalogErrors } from "../errors/catalog.ts";
import type { RuleDescription } from "../rules/description.ts";
import { filterFamily } from "./entities.ts";
import type { Entity } from "./entity.ts";

const LIMITS = {
  subscriptions: { what: "subscriptions", max: 2000, subCode: 40503 },
  sql: { what: "SQL filters", max: 2000, subCode: 40501 },
  correlation: { what: "correlation filters", max: 100_000, subCode: 40502 },
} as const;

/** What a topic would hold after some changes, to be checked before any of them is made. */
export class TopicTally {
  readonly #topicName: string;
  readonly #counts: Record<keyof typeof LIMITS, number>;

  constructor(topicName: string, topic: Entity | undefined) {
    this.#topicName = topicName;
    const subscriptions = topic?.fanout?.subscriptions.size ?? 0;
    this.#counts = { subscriptions, sql: 0, correlation: 0, ...topic?.fanout?.filterCounts };
  }

  addSubscription(): void {
    this.#counts.subscriptions++;
  }

  replaceRules(removed: readonly RuleDescription[], added: readonly RuleDescription[]): void {
    for (const rule of removed) this.#counts[filterFamily(rule)]--;
    for (const rule of added) this.#counts[filterFamily(rule)]++;
  }

  check(): void {
    for (const name of ["subscriptions", "sql", "correlation"] as const) {
      const { what, max, subCode } = LIMITS[name];
      if (this.#counts[name] > max) throw catalogErrors.tooMany(what, this.#topicName, max, subCode);
    }
  }
}
