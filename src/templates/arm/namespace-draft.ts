/** One namespace as it will be: the changes so far, laid over what it holds. */

import type { SavedSetting } from "../../autoscale/contract.ts";
import type { EntityInfo } from "../../broker/contract.ts";
import type {
  EntityDeclaration,
  EntityDescription,
  NamespaceDescription,
} from "../../resources/descriptions.ts";
import { type HybridConnectionDescription, withoutTimes } from "../../resources/hybrid-connection.ts";
import { entityPath, pathKey } from "../../resources/paths.ts";
import { Quotas } from "../../resources/quotas/quotas.ts";
import { retier } from "../../resources/retier.ts";
import { DEFAULT_RULE, type RuleDescription } from "../../rules/description.ts";
import type { LiveNamespace } from "./estate.ts";

export const WHOLE_LIST = { skip: 0, top: Infinity };

const byName = (rules: readonly RuleDescription[]) =>
  new Map(rules.map((rule) => [pathKey(rule.name), rule]));

export class NamespaceDraft {
  /** Undefined for a namespace that is to be created. */
  readonly live: LiveNamespace | undefined;
  /** These two are as they were when the draft began. */
  readonly original: NamespaceDescription | undefined;
  readonly originalSetting: SavedSetting | undefined;
  description: NamespaceDescription;
  setting: SavedSetting | undefined;
  /** The subscriptions whose `$Default` was asked for, by path in lower case. */
  readonly declaredDefaults = new Set<string>();
  readonly #entities = new Map<string, EntityDescription>();
  readonly #rules = new Map<string, Map<string, RuleDescription>>();
  readonly #hybridConnections = new Map<string, HybridConnectionDescription>();
  #quotas: { of: NamespaceDescription; quotas: Quotas } | undefined;

  constructor(description: NamespaceDescription, live?: LiveNamespace) {
    this.live = live;
    this.original = live?.description;
    this.description = description;
    this.originalSetting = live?.autoscale.saved;
    this.setting = this.originalSetting;
  }

  get quotas(): Quotas {
    const { description } = this;
    if (this.#quotas?.of !== description) {
      const quotas = this.live?.quotas.forPlan(description) ?? new Quotas(description);
      this.#quotas = { of: description, quotas };
    }
    return this.#quotas.quotas;
  }

  /** What is to be created or updated. */
  get declarations(): EntityDeclaration[] {
    return Array.from(this.#entities, ([key, description]) => {
      const rules = this.#rules.get(key);
      return { description, rules: rules && [...rules.values()] };
    });
  }

  info(path: string): EntityInfo | undefined {
    return this.live?.broker.admin.find(path);
  }

  entity(path: string): EntityDescription | undefined {
    const planned = this.#entities.get(pathKey(path));
    const stored = planned ? undefined : this.info(path)?.description;
    return (
      planned ?? (stored && retier(stored, this.original?.tier ?? this.description.tier, this.description))
    );
  }

  putEntity(description: EntityDescription): void {
    this.#entities.set(pathKey(entityPath(description)), description);
  }

  declare(declarations: readonly EntityDeclaration[]): void {
    for (const { description, rules } of declarations) {
      this.putEntity(description);
      if (rules) this.#rules.set(pathKey(entityPath(description)), byName(rules));
    }
  }

  /** Those to be created or updated. */
  get hybridConnections(): HybridConnectionDescription[] {
    return [...this.#hybridConnections.values()];
  }

  hybridConnection(name: string): HybridConnectionDescription | undefined {
    const stored = this.live?.hybridConnections.find(name);
    return this.#hybridConnections.get(pathKey(name)) ?? (stored && withoutTimes(stored));
  }

  putHybridConnection(description: HybridConnectionDescription): void {
    this.#hybridConnections.set(pathKey(description.name), description);
  }

  /** Takes the place of the description, and fits what is planned to its tier. */
  revise(description: NamespaceDescription): void {
    const { tier } = this.description;
    this.description = description;
    for (const entity of this.#entities.values()) this.putEntity(retier(entity, tier, description));
  }

  rule(subscriptionPath: string, name: string): RuleDescription | undefined {
    const planned = this.#rules.get(pathKey(subscriptionPath));
    if (planned) return planned.get(pathKey(name));
    if (this.info(subscriptionPath)) return this.live?.broker.admin.findRule(subscriptionPath, name)?.rule;
    const isDefault = pathKey(name) === pathKey(DEFAULT_RULE.name);
    return isDefault && this.entity(subscriptionPath) ? DEFAULT_RULE : undefined;
  }

  /** The subscription's whole set of rules, by name in lower case, for the caller to change. */
  editRules(subscription: EntityDescription): Map<string, RuleDescription> {
    const path = entityPath(subscription);
    const planned = this.#rules.get(pathKey(path));
    if (planned) return planned;

    const stored =
      this.info(path) && this.live?.broker.admin.listRules(path, WHOLE_LIST).map(({ rule }) => rule);
    const rules = byName(stored ?? [DEFAULT_RULE]);
    this.putEntity(subscription);
    this.#rules.set(pathKey(path), rules);
    return rules;
  }
}
