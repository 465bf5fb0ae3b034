import { isDeepStrictEqual } from "node:util";
import { catalogErrors } from "../errors/catalog.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { EntityDeclaration, EntityDescription } from "../resources/descriptions.ts";
import { checkEntityChange } from "../resources/entity-change.ts";
import { entityPath, pathKey } from "../resources/paths.ts";
import { checkEntityQuotas, checkRuleQuotas } from "../resources/quotas/declaration-checks.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import { DEFAULT_RULE, type RuleDescription } from "../rules/description.ts";
import { checkCounts, Tally } from "./catalog-quotas.ts";
import type { Context } from "./context.ts";
import type { Administration, EntityInfo, Page, RuleInfo } from "./contract.ts";
import type { Entities } from "./entities.ts";
import type { Entity } from "./entity.ts";
import { infoOf } from "./entity-info.ts";

function sortedValues<Value>(entries: Iterable<readonly [string, Value]>): Value[] {
  return [...entries].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, value]) => value);
}

const pageOf = <Item>(items: readonly Item[], { skip, top }: Page) => items.slice(skip, skip + top);
const rulesOf = (entity: Entity | undefined) => [...(entity?.rules.values() ?? [])].map(({ rule }) => rule);

/** Checks each administrative change, makes it, and waits until it is durable. */
export class Catalog implements Administration {
  readonly #context: Context;
  readonly #entities: Entities;
  /** Kept between the pages of a listing. */
  #sorted: { version: number; entities: Entity[] } | undefined;

  constructor(context: Context, entities: Entities) {
    this.#context = context;
    this.#entities = entities;
  }

  find(path: string): EntityInfo | undefined {
    const entity = this.#entities.find(path);
    return entity && infoOf(entity);
  }

  list(kind: "queue" | "topic", page: Page): EntityInfo[] {
    const { version } = this.#entities;
    if (this.#sorted?.version !== version) {
      const entities = sortedValues(this.#entities.all().map((entity) => [pathKey(entity.path), entity]));
      this.#sorted = { version, entities };
    }
    const ofKind = this.#sorted.entities.filter(({ record }) => record.description.kind === kind);
    return pageOf(ofKind, page).map(infoOf);
  }

  listSubscriptions(topicName: string, page: Page): EntityInfo[] {
    const { fanout } = this.#entities.get(topicName);
    if (!fanout) throw messagingErrors.entityNotFound(topicName);
    return pageOf(sortedValues(fanout.subscriptions), page).map(infoOf);
  }

  async create(declaration: EntityDeclaration): Promise<EntityInfo> {
    const path = entityPath(declaration.description);
    if (this.#entities.find(path)) throw catalogErrors.alreadyExists(path);
    this.#check([declaration]);
    return this.#durable(infoOf(this.#put(declaration)));
  }

  async update(description: EntityDescription): Promise<EntityInfo> {
    const entity = this.#entities.get(entityPath(description));
    this.#check([{ description }]);
    this.#entities.update(entity, withNamesOf(entity, description));
    return this.#durable(infoOf(entity));
  }

  async delete(path: string): Promise<void> {
    this.#context.journal.checkRunning();
    this.#entities.delete(this.#entities.get(path));
    await this.#context.journal.committed();
  }

  async apply(declarations: readonly EntityDeclaration[]): Promise<void> {
    this.#check(declarations);
    const isSubscription = ({ description }: EntityDeclaration) =>
      Number(description.kind === "subscription");
    const parentsFirst = declarations.toSorted((left, right) => isSubscription(left) - isSubscription(right));
    for (const declaration of parentsFirst) this.#put(declaration);
    await this.#context.journal.committed();
  }

  checkCounts(declarations: readonly EntityDeclaration[], quotas: Quotas): void {
    checkCounts(quotas, declarations, this.#entities);
  }

  findRule(subscriptionPath: string, name: string): RuleInfo | undefined {
    return this.#entities.find(subscriptionPath)?.rules.get(pathKey(name));
  }

  listRules(subscriptionPath: string, page: Page): RuleInfo[] {
    return pageOf(sortedValues(this.#subscription(subscriptionPath).rules), page);
  }

  async createRule(subscriptionPath: string, rule: RuleDescription): Promise<RuleInfo> {
    const subscription = this.#subscription(subscriptionPath);
    if (subscription.rules.has(pathKey(rule.name)))
      throw catalogErrors.alreadyExists(rulePath(subscription, rule.name));
    return this.#putRule(subscription, [], rule);
  }

  async updateRule(subscriptionPath: string, rule: RuleDescription): Promise<RuleInfo> {
    const subscription = this.#subscription(subscriptionPath);
    const previous = existingRule(subscription, rule.name);
    return this.#putRule(subscription, [previous], { ...rule, name: previous.name });
  }

  async deleteRule(subscriptionPath: string, name: string): Promise<void> {
    const subscription = this.#subscription(subscriptionPath);
    this.#entities.deleteRule(subscription, existingRule(subscription, name).name);
    await this.#context.journal.committed();
  }

  #subscription(path: string): Entity {
    const entity = this.#entities.get(path);
    entity.checkOpen();
    if (!entity.topic) throw messagingErrors.notSubscription(path);
    return entity;
  }

  #putRule(subscription: Entity, replaced: RuleDescription[], rule: RuleDescription): Promise<RuleInfo> {
    const { quotas } = this.#context;
    checkRuleQuotas(quotas, rule, replaced[0]);
    const tally = new Tally(quotas, this.#entities);
    tally.replaceRules(subscription.topLevel.path, replaced, [rule]);
    tally.check();
    subscription.touch(this.#context.clock.now());
    return this.#durable(this.#entities.putRule(subscription, rule));
  }

  async #durable<Result>(result: Result): Promise<Result> {
    await this.#context.journal.committed();
    return result;
  }

  #check(declarations: readonly EntityDeclaration[]): void {
    this.#context.journal.checkRunning();
    const declared = new Map(
      declarations.map(({ description }) => [pathKey(entityPath(description)), description]),
    );
    const find = (path: string) =>
      declared.get(pathKey(path)) ?? this.#entities.find(path)?.record.description;
    const { quotas } = this.#context;
    for (const { description, rules } of declarations) {
      const existing = this.#entities.find(entityPath(description));
      const previous = existing?.record.description;
      checkEntityChange(description, { previous, find });
      checkEntityQuotas(quotas, description, previous);
      for (const rule of rules ?? []) {
        const stored = existing?.rules.get(pathKey(rule.name))?.rule;
        if (!stored || !isSameJson(rule, stored)) checkRuleQuotas(quotas, rule, stored);
      }
    }
    this.checkCounts(declarations, quotas);
  }

  /** Creates or updates, and writes nothing for what is as declared already. */
  #put({ description, rules }: EntityDeclaration): Entity {
    const existing = this.#entities.find(entityPath(description));
    const entity = existing ?? this.#entities.create(description);
    const wanted = withKeysOf(entity, withNamesOf(entity, description));
    if (!isSameJson(wanted, entity.record.description)) this.#entities.update(entity, wanted);
    if (!entity.topic || (existing && !rules)) return entity;

    const wantedRules = new Map((rules ?? [DEFAULT_RULE]).map((rule) => [pathKey(rule.name), rule]));
    for (const { name } of rulesOf(entity)) {
      if (!wantedRules.has(pathKey(name))) this.#entities.deleteRule(entity, name);
    }
    for (const [key, rule] of wantedRules) {
      const stored = entity.rules.get(key)?.rule;
      if (!stored || !isSameJson(rule, stored)) this.#entities.putRule(entity, rule);
    }
    return entity;
  }
}

/** What was read from the store lacks the properties that were undefined. */
function isSameJson(left: object, right: object): boolean {
  return (
    left === right || isDeepStrictEqual(JSON.parse(JSON.stringify(left)), JSON.parse(JSON.stringify(right)))
  );
}

/** An entity keeps the letter case that it was created with. */
function withNamesOf({ record }: Entity, description: EntityDescription): EntityDescription {
  const stored = record.description;
  if (description === stored) return stored;
  return {
    ...description,
    name: stored.name,
    ...(stored.kind === "subscription" && { topicName: stored.topicName }),
  };
}

/** A file that names no keys leaves alone those that were made since. */
function withKeysOf({ record }: Entity, description: EntityDescription): EntityDescription {
  const stored = record.description;
  if (description === stored || description.kind === "subscription" || stored.kind === "subscription")
    return description;
  if (description.authorizationRules.length > 0) return description;
  return { ...description, authorizationRules: stored.authorizationRules };
}

function rulePath(subscription: Entity, name: string): string {
  return `${subscription.path}/Rules/${name}`;
}

function existingRule(subscription: Entity, name: string): RuleDescription {
  const info = subscription.rules.get(pathKey(name));
  if (!info) throw messagingErrors.entityNotFound(rulePath(subscription, name));
  return info.rule;
}
