/** The quotas on how many entities and rules a namespace holds. */

import { catalogErrors } from "../errors/catalog.ts";
import { quotaErrors } from "../errors/quotas.ts";
import type { EntityDeclaration, EntityDescription } from "../resources/descriptions.ts";
import { entityPath, pathKey } from "../resources/paths.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import { DEFAULT_RULE, type RuleDescription } from "../rules/description.ts";
import { countedAs, type Entities, filterFamily } from "./entities.ts";

const COUNTED = {
  entities: { what: "queues and topics", subCode: undefined },
  partitionedEntities: { what: "partitioned queues and topics", subCode: undefined },
  subscriptions: { what: "subscriptions", subCode: 40503 },
  sqlFilters: { what: "SQL filters", subCode: 40501 },
  correlationFilters: { what: "correlation filters", subCode: 40502 },
} as const;

type Counted = keyof typeof COUNTED;

/** What the counts are taken from: a broker's entities, or a copy of them. */
export interface Holdings {
  readonly counts: Entities["counts"];
  find(path: string): HeldEntity | undefined;
}

interface HeldEntity {
  readonly rules: { values(): Iterable<{ readonly rule: RuleDescription }> };
  readonly fanout?: {
    readonly subscriptions: { readonly size: number };
    readonly filterCounts: Readonly<Record<"sql" | "correlation", number>>;
  };
}

const NOTHING: Holdings = { counts: { entities: 0, partitionedEntities: 0 }, find: () => undefined };

interface Count {
  readonly quota: Counted;
  /** Undefined for a count of the whole namespace. */
  readonly topicName: string | undefined;
  readonly use: number;
  wanted: number;
}

/** What the namespace would hold after some changes, to be checked before any of them is made. */
export class Tally {
  readonly #quotas: Quotas;
  readonly #entities: Holdings;
  readonly #counts = new Map<string, Count>();

  constructor(quotas: Quotas, entities: Holdings) {
    this.#quotas = quotas;
    this.#entities = entities;
  }

  addEntity(description: EntityDescription): void {
    if (description.kind === "subscription") this.#countOf("subscriptions", description.topicName).wanted++;
    for (const quota of countedAs(description)) this.#countOf(quota, undefined).wanted++;
  }

  replaceRules(topicName: string, removed: readonly RuleDescription[], added: readonly RuleDescription[]) {
    for (const rule of removed) this.#countOf(`${filterFamily(rule)}Filters`, topicName).wanted--;
    for (const rule of added) this.#countOf(`${filterFamily(rule)}Filters`, topicName).wanted++;
  }

  /** Only growth is refused, so what is over a lowered quota can still be changed. */
  check(): void {
    const quotas = this.#quotas;
    const growing = [...this.#counts.values()].filter(({ use, wanted }) => wanted > use);
    for (const { quota, topicName, use, wanted } of growing) {
      const limit = quotas.limits[quota];
      if (wanted <= limit) continue;
      const { what, subCode } = COUNTED[quota];
      const error =
        topicName !== undefined && subCode
          ? catalogErrors.tooMany(what, topicName, limit, subCode)
          : quotaErrors.tooMany(what, `the namespace '${quotas.plan.name}'`);
      throw quotas.refusal(quota, { use, wanted, subject: topicName }, error);
    }
    for (const { quota, topicName, wanted } of growing) quotas.note(quota, wanted, topicName);
  }

  #countOf(quota: Counted, topicName: string | undefined): Count {
    const key = `${quota} ${pathKey(topicName ?? "")}`;
    let count = this.#counts.get(key);
    if (!count) {
      const use = this.#useOf(quota, topicName);
      count = { quota, topicName, use, wanted: use };
      this.#counts.set(key, count);
    }
    return count;
  }

  #useOf(quota: Counted, topicName = ""): number {
    if (quota === "entities" || quota === "partitionedEntities") return this.#entities.counts[quota];
    const fanout = this.#entities.find(topicName)?.fanout;
    if (quota === "subscriptions") return fanout?.subscriptions.size ?? 0;
    return fanout?.filterCounts[quota === "sqlFilters" ? "sql" : "correlation"] ?? 0;
  }
}

/** Refuses declarations that would take a count past its quota. Left out, the namespace holds nothing yet. */
export function checkCounts(
  quotas: Quotas,
  declarations: readonly EntityDeclaration[],
  entities = NOTHING,
): void {
  const tally = new Tally(quotas, entities);
  for (const { description, rules } of declarations) {
    const existing = entities.find(entityPath(description));
    if (!existing) tally.addEntity(description);
    if (description.kind !== "subscription" || (existing && !rules)) continue;
    const replaced = Array.from(existing?.rules.values() ?? [], ({ rule }) => rule);
    tally.replaceRules(description.topicName, replaced, rules ?? [DEFAULT_RULE]);
  }
  tally.check();
}
