/** Makes the entities of a keyspace that has lost records whole again, with stand-ins for the lost ones. */

import { declareEntities } from "../../resources/declarations.ts";
import type { EntityDescription } from "../../resources/descriptions.ts";
import { entityPath, pathKey } from "../../resources/paths.ts";
import { type EntityRecord, TABLES_PER_ENTITY } from "../entity.ts";
import type { Journal } from "../storage/journal.ts";
import { after, idOf, keys } from "../storage/keys.ts";
import type { View } from "../storage/view.ts";

export interface MendedEntities {
  readonly records: ReadonlyMap<number, EntityRecord>;
  readonly notes: string[];
}

const RUNS = "r";
const toJson = (value: unknown) => Buffer.from(JSON.stringify(value));

/** One read for each table, however many runs it has. */
async function entitiesWithRuns(view: View): Promise<Set<number>> {
  const ids = new Set<number>();
  for (let from = RUNS; ; ) {
    const [run] = await view.range({ from, to: after(RUNS), limit: 1 });
    if (!run) return ids;
    ids.add(Math.floor(idOf(run.key) / TABLES_PER_ENTITY));
    from = after(keys.runs(idOf(run.key)));
  }
}

export async function mendEntities(journal: Journal, view: View, nowMs: number): Promise<MendedEntities> {
  const stored = await view.all(keys.entities);
  const records = new Map<number, EntityRecord>(
    stored.map(({ key, value }) => [idOf(key), JSON.parse(`${value}`)]),
  );
  const notes: string[] = [];
  const living = () => [...records].filter(([, { isDeleted }]) => !isDeleted);
  const paths = new Set(living().map(([, { description }]) => pathKey(entityPath(description))));

  function standIn(id: number, kind: "queues" | "topics", name: string): void {
    const description = declareEntities({ [kind]: [{ name }] }, "Standard")[0]
      ?.description as EntityDescription;
    const record = { description, createdAtMs: nowMs, updatedAtMs: nowMs, revision: 1 };
    records.set(id, record);
    paths.add(pathKey(name));
    journal.put(keys.entity(id), toJson(record));
  }

  const holders = await entitiesWithRuns(view);
  for (const [id, { description }] of living()) {
    if (description.kind !== "subscription" || paths.has(pathKey(description.topicName))) continue;
    // A topic is loaded before its subscriptions, so it needs a lower number. Its own is among the free ones.
    const free = Array.from({ length: id - 1 }, (_, at) => at + 1).filter((lower) => !records.has(lower));
    standIn(
      free.findLast((lower) => !holders.has(lower)) ?? free.at(-1) ?? 0,
      "topics",
      description.topicName,
    );
    notes.push(
      `The settings and keys of the topic '${description.topicName}' are lost. It has the defaults.`,
    );
  }
  for (const id of [...holders].filter((holder) => !records.has(holder))) {
    standIn(id, "queues", `recovered-${id}`);
    notes.push(`An entity's name and settings are lost. Its messages are in the queue 'recovered-${id}'.`);
  }

  // Ids are never reused, and a lost entity may have left rules or counts under its own.
  const [nextId] = await view.get([keys.nextEntityId]);
  const countIds = (await view.all(keys.allCounts)).map(({ key }) =>
    Math.floor(idOf(key) / TABLES_PER_ENTITY),
  );
  const ruleIds = (await view.all(keys.rules)).map(({ key }) => idOf(key));
  const highest = [...records.keys(), ...countIds, ...ruleIds].reduce((most, id) => Math.max(most, id), 0);
  journal.put(keys.nextEntityId, toJson(Math.max(highest + 1, Number(nextId?.toString() ?? 0))));
  return { records, notes };
}
