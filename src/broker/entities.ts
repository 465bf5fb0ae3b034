import type { BuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { EntityDescription } from "../resources/descriptions.ts";
import { NON_DURABLE_SUFFIX, pathKey } from "../resources/paths.ts";
import type { RuleDescription } from "../rules/description.ts";
import type { Context } from "./context.ts";
import type { RuleInfo } from "./contract.ts";
import type { Duplicates } from "./duplicates.ts";
import { Entity, type EntityRecord, SUBQUEUES, TABLES_PER_ENTITY } from "./entity.ts";
import { Forwarder } from "./forwarder.ts";
import { watchIdleness } from "./idle-watch.ts";
import { reap } from "./reaper.ts";
import { idOf, keys } from "./storage/keys.ts";
import type { View } from "./storage/view.ts";

const toJson = (value: unknown) => Buffer.from(JSON.stringify(value));
const fromJson = (bytes: Buffer) => JSON.parse(bytes.toString());

/** A namespace's entities and rules, in memory and in the store. The caller has checked each change. */
export class Entities {
  /** Rises when an entity comes or goes. */
  version = 0;
  readonly counts = { entities: 0, partitionedEntities: 0 };
  readonly #context: Context;
  readonly #duplicates: Duplicates;
  readonly #onKeysChanged: () => void;
  readonly #byPath = new Map<string, Entity>();
  readonly #byId = new Map<number, Entity>();
  /** How to stop what runs on each entity's behalf: its forwarders and its idle watch. */
  readonly #duties = new Map<Entity, (() => void)[]>();
  #nextId = 1;

  constructor(context: Context, duplicates: Duplicates, onKeysChanged: () => void) {
    this.#onKeysChanged = onKeysChanged;
    this.#context = context;
    this.#duplicates = duplicates;
  }

  get count(): number {
    return this.#byId.size;
  }

  find(path: string): Entity | undefined {
    return this.#byPath.get(pathKey(path));
  }

  get(path: string): Entity {
    const entity = this.find(path);
    if (!entity) throw messagingErrors.entityNotFound(path);
    return entity;
  }

  ofTable(tableId: number): Entity | undefined {
    return this.#byId.get(Math.floor(tableId / TABLES_PER_ENTITY));
  }

  all(): Entity[] {
    return [...this.#byId.values()];
  }

  async restore(view: View): Promise<void> {
    const [nextId] = await view.get([keys.nextEntityId]);
    if (nextId) this.#nextId = fromJson(nextId);
    const deleted: Entity[] = [];
    // Ids rise, so a topic comes before its subscriptions.
    for (const { key, value } of await view.all(keys.entities)) {
      const record: EntityRecord = fromJson(value);
      if (record.isDeleted) deleted.push(new Entity(this.#context, idOf(key), record, undefined));
      else this.#add(idOf(key), record);
    }
    for (const { key, value } of await view.all(keys.allCounts)) {
      const subqueue = SUBQUEUES[idOf(key) % TABLES_PER_ENTITY];
      if (subqueue) this.ofTable(idOf(key))?.queue(subqueue).table.restore(value);
    }
    for (const { key, value } of await view.all(keys.rules)) {
      const subscription = this.#byId.get(idOf(key));
      if (subscription) this.#addRule(subscription, fromJson(value));
    }
    for (const entity of this.all()) this.#startDuties(entity);
    for (const entity of deleted) this.#context.background.run(() => reap(this.#context, entity));
    for (const entity of this.all()) {
      if (entity.path.endsWith(NON_DURABLE_SUFFIX) && !entity.closedBy) this.delete(entity);
    }
  }

  create(description: EntityDescription): Entity {
    const { clock, journal } = this.#context;
    const record = { description, createdAtMs: clock.now(), updatedAtMs: clock.now(), revision: 1 };
    const entity = this.#add(this.#nextId++, record);
    entity.meter.noteChange();
    journal.put(keys.nextEntityId, toJson(this.#nextId));
    journal.put(keys.entity(entity.id), toJson(record));
    this.#startDuties(entity);
    return entity;
  }

  update(entity: Entity, description: EntityDescription): void {
    const { clock, journal } = this.#context;
    const { createdAtMs, revision, description: previous } = entity.record;
    this.#stopDuties(entity);
    entity.record = { description, createdAtMs, updatedAtMs: clock.now(), revision: revision + 1 };
    entity.refit();
    journal.put(keys.entity(entity.id), toJson(entity.record));
    for (const queue of entity.queues) {
      const refusal = entity.receiveRefusal(queue.subqueue);
      if (refusal) queue.closeReceivers(refusal);
    }
    this.#startDuties(entity);
    if (previous.kind !== "subscription" && previous.authorizationRules.length > 0) this.#onKeysChanged();
  }

  delete(entity: Entity): void {
    for (const subscription of [...(entity.fanout?.subscriptions.values() ?? [])]) this.delete(subscription);
    for (const { rule } of [...entity.rules.values()]) this.deleteRule(entity, rule.name);
    this.#byPath.delete(pathKey(entity.path));
    this.#byId.delete(entity.id);
    for (const quota of countedAs(entity.record.description)) this.counts[quota]--;
    entity.topic?.fanout?.subscriptions.delete(pathKey(entity.path));
    this.version++;
    entity.meter.noteDeletion();
    this.#close(entity, messagingErrors.entityNotFound(entity.path));
    this.#context.journal.put(keys.entity(entity.id), toJson({ ...entity.record, isDeleted: true }));
    this.#context.background.run(() => reap(this.#context, entity));
  }

  putRule(subscription: Entity, rule: RuleDescription): RuleInfo {
    const { clock, journal } = this.#context;
    const createdAtMs = subscription.rules.get(pathKey(rule.name))?.createdAtMs ?? clock.now();
    const info = { rule, createdAtMs };
    this.deleteRule(subscription, rule.name);
    this.#addRule(subscription, info);
    journal.put(keys.rule(subscription.id, pathKey(rule.name)), toJson(info));
    return info;
  }

  deleteRule(subscription: Entity, name: string): void {
    const info = subscription.rules.get(pathKey(name));
    const fanout = subscription.topic?.fanout;
    if (!info || !fanout) return;
    subscription.rules.delete(pathKey(name));
    fanout.rules.remove(subscription, info.rule.name);
    fanout.filterCounts[filterFamily(info.rule)]--;
    this.#context.journal.delete(keys.rule(subscription.id, pathKey(name)));
  }

  closeAll(error: BuswayError): void {
    for (const entity of this.all()) this.#close(entity, error);
  }

  #add(id: number, record: EntityRecord): Entity {
    const { description } = record;
    const topic = description.kind === "subscription" ? this.get(description.topicName) : undefined;
    const entity = new Entity(this.#context, id, record, topic);
    this.#byPath.set(pathKey(entity.path), entity);
    this.#byId.set(id, entity);
    for (const quota of countedAs(description)) this.counts[quota]++;
    topic?.fanout?.subscriptions.set(pathKey(entity.path), entity);
    topic?.fanout?.large.add(entity);
    this.version++;
    return entity;
  }

  #addRule(subscription: Entity, info: RuleInfo): void {
    const fanout = subscription.topic?.fanout;
    if (!fanout) return;
    fanout.rules.add(subscription, info.rule);
    fanout.filterCounts[filterFamily(info.rule)]++;
    subscription.rules.set(pathKey(info.rule.name), info);
  }

  #close(entity: Entity, error: BuswayError): void {
    this.#stopDuties(entity);
    entity.close(error);
  }

  #startDuties(entity: Entity): void {
    const context = this.#context;
    const duties: (() => void)[] = [];
    for (const subqueue of SUBQUEUES) {
      if (entity.forwardTargetOf(subqueue) === undefined) continue;
      const forwarder = new Forwarder({
        context,
        duplicates: this.#duplicates,
        source: entity,
        queue: entity.queue(subqueue),
        findEntity: (path) => this.find(path),
      });
      duties.push(() => forwarder.stop());
    }
    if (Number.isFinite(entity.settings.autoDeleteMs)) {
      const alarm = watchIdleness(context, entity, () => this.delete(entity));
      duties.push(() => alarm.cancel());
    }
    if (duties.length > 0) this.#duties.set(entity, duties);
  }

  #stopDuties(entity: Entity): void {
    for (const stop of this.#duties.get(entity) ?? []) stop();
    this.#duties.delete(entity);
  }
}

/** The namespace's quotas that the entity counts against. */
export function countedAs(description: EntityDescription): (keyof Entities["counts"])[] {
  if (description.kind === "subscription") return [];
  return description.enablePartitioning ? ["entities", "partitionedEntities"] : ["entities"];
}

/** Azure counts true and false filters as SQL filters. */
export function filterFamily({ filter }: RuleDescription): "sql" | "correlation" {
  return filter.kind === "correlation" ? "correlation" : "sql";
}
