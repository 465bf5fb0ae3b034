/** A copy of a namespace's entities, rules and hybrid connections, which another node can read without waiting. */

import type { ManagedNamespace } from "../../../api/host/contract.ts";
import { checkCounts, type Holdings } from "../../../broker/catalog-quotas.ts";
import type { EntityInfo, Page, RuleInfo } from "../../../broker/contract.ts";
import { countedAs } from "../../../broker/entities.ts";
import { allEntities } from "../../../broker/refit.ts";
import { groupBy } from "../../../group-by.ts";
import type { HybridConnection } from "../../../resources/hybrid-connection.ts";
import { entityPath, pathKey } from "../../../resources/paths.ts";
import type { EntityReads, RelayReads } from "../../../templates/arm/estate.ts";

export interface Snapshot {
  readonly entities: readonly { readonly info: EntityInfo; readonly rules: readonly RuleInfo[] }[];
  readonly hybridConnections: readonly HybridConnection[];
}

export interface Contents {
  readonly broker: { readonly admin: EntityReads };
  readonly hybridConnections: RelayReads;
}

export const EMPTY_SNAPSHOT: Snapshot = { entities: [], hybridConnections: [] };

export function takeSnapshot({ broker: { admin }, hybridConnections }: ManagedNamespace): Snapshot {
  const entities = allEntities(admin).map((info) => {
    const hasRules = info.description.kind === "subscription";
    return {
      info,
      rules: hasRules ? admin.listRules(entityPath(info.description), { skip: 0, top: Infinity }) : [],
    };
  });
  return { entities, hybridConnections: hybridConnections.list() };
}

export function contentsOf({ entities, hybridConnections }: Snapshot): Contents {
  const byName = new Map(hybridConnections.map((connection) => [pathKey(connection.name), connection]));
  return {
    broker: { admin: entityReadsOf(entities) },
    hybridConnections: {
      size: byName.size,
      find: (name) => byName.get(pathKey(name)),
      list: () => [...hybridConnections],
    },
  };
}

/** The list in which an entity appears: its kind's, or its topic's. */
function listOf({ description }: EntityInfo): string {
  return description.kind === "subscription" ? `/${pathKey(description.topicName)}` : description.kind;
}

function entityReadsOf(entities: Snapshot["entities"]): EntityReads {
  const byPath = new Map(entities.map((entity) => [pathKey(entityPath(entity.info.description)), entity]));
  const groups = groupBy(
    entities.map(({ info }) => info),
    listOf,
  );
  const lists = new Map(groups.map((group) => [listOf(group[0] as EntityInfo), group]));
  const find = (path: string) => byPath.get(pathKey(path));
  const pageOf = <Item>(items: readonly Item[] | undefined, { skip, top }: Page) =>
    items?.slice(skip, skip + top) ?? [];

  const holdings: Holdings = {
    counts: { entities: 0, partitionedEntities: 0 },
    find(path) {
      const entity = find(path);
      if (!entity) return undefined;
      const {
        subscriptionCount: size,
        sqlFilterCount: sql,
        correlationFilterCount: correlation,
      } = entity.info;
      return { rules: entity.rules, fanout: { subscriptions: { size }, filterCounts: { sql, correlation } } };
    },
  };
  for (const quota of entities.flatMap(({ info }) => countedAs(info.description))) holdings.counts[quota]++;

  return {
    find: (path) => find(path)?.info,
    list: (kind, page) => pageOf(lists.get(kind), page),
    listSubscriptions: (topicName, page) => pageOf(lists.get(`/${pathKey(topicName)}`), page),
    findRule: (path, name) => find(path)?.rules.find(({ rule }) => pathKey(rule.name) === pathKey(name)),
    listRules: (path, page) => pageOf(find(path)?.rules, page),
    checkCounts: (declarations, quotas) => checkCounts(quotas, declarations, holdings),
  };
}
