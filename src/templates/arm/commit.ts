/** Checks a draft as a whole, and then makes it so. */

import { isDeepStrictEqual } from "node:util";
import { checkCounts } from "../../broker/catalog-quotas.ts";
import { entitiesForTier } from "../../broker/refit.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { checkEntityChange } from "../../resources/entity-change.ts";
import { readAt } from "../../resources/fields.ts";
import { checkHybridConnectionCount } from "../../resources/hybrid-connection.ts";
import { entityPath } from "../../resources/paths.ts";
import type { Draft } from "./draft.ts";
import { entityKindOf, pathOf } from "./kinds/entity.ts";
import type { NamespaceDraft } from "./namespace-draft.ts";
import { type Located, plain } from "./reading.ts";

const isSame = (left: object | undefined, right: object | undefined) =>
  isDeepStrictEqual(left && plain(left), right && plain(right));

/** What a resource needs of the others, once all are in the draft. So a queue may forward to a later one. */
export function checkResource(draft: Draft, { kind, ref }: Located): void {
  const entityKind = entityKindOf(kind);
  const namespace = draft.namespaceOf(ref);
  const entity = entityKind && namespace?.entity(pathOf(entityKind, ref));
  if (!entity || !namespace) return;
  const previous = namespace.info(entityPath(entity))?.description;
  readAt(["properties"], () =>
    checkEntityChange(entity, { previous, find: (path) => namespace.entity(path) }),
  );
}

/** Those that give up units come first, so that the others can have them. */
function changedNamespaces(draft: Draft): NamespaceDraft[] {
  const growth = ({ description, original }: NamespaceDraft) =>
    Math.min(0, (description.units ?? 0) - (original?.units ?? 0));
  const changed = draft.opened.filter(({ original, description }) => !isSame(original, description));
  return changed.sort((left, right) => growth(left) - growth(right));
}

/** What only the whole can exceed: the host's units and namespaces, and each namespace's counts. */
export function checkRoom(draft: Draft): void {
  draft.estate.check(changedNamespaces(draft).map(({ description }) => description));
  for (const { live, declarations, hybridConnections, quotas } of draft.opened) {
    if (!live) checkCounts(quotas, declarations);
    else if (declarations.length > 0) live.broker.admin.checkCounts(declarations, quotas);
    if (hybridConnections.length === 0) continue;
    const held = live?.hybridConnections.size ?? 0;
    const added = hybridConnections.filter(({ name }) => !live?.hybridConnections.find(name));
    checkHybridConnectionCount(quotas, held, held + added.length);
  }
}

/** An update refuses this too, but a template must be refused before its first change. */
export function checkTiers(draft: Draft): void {
  for (const { live, original, description } of draft.opened) {
    if (live && original && original.tier !== description.tier)
      entitiesForTier(live, original.tier, description);
  }
}

/** Lays only what the draft changed over the namespace as it is now, which autoscale may have resized meanwhile. */
function revision(from: NamespaceDescription, to: NamespaceDescription) {
  const [before, after] = [new Map(Object.entries(from)), new Map(Object.entries(to))];
  const keys = [...before.keys(), ...after.keys()].filter(
    (key) => !isDeepStrictEqual(before.get(key), after.get(key)),
  );
  const changes = Object.fromEntries(keys.map((key) => [key, after.get(key)]));
  return (current: NamespaceDescription) => ({ ...current, ...changes });
}

/** Returns how to take it back. */
async function commitDescription(draft: Draft, namespace: NamespaceDraft): Promise<() => Promise<unknown>> {
  const { estate } = draft;
  const { description, original } = namespace;
  if (!original) {
    await estate.create(description, namespace.declarations);
    return () => estate.delete(description.name);
  }
  await estate.update(description.name, revision(original, description));
  return () => estate.update(description.name, revision(description, original));
}

/**
 * The host may still refuse a namespace, as for want of a port. So the namespaces go first, and are
 * taken back if one fails. What follows has been checked, and only the store can fail it.
 */
export async function commitDraft(draft: Draft): Promise<void> {
  const namespaces = draft.opened;
  const undoes: (() => Promise<unknown>)[] = [];
  try {
    for (const namespace of changedNamespaces(draft))
      undoes.unshift(await commitDescription(draft, namespace));
  } catch (error) {
    for (const undo of undoes) await undo();
    throw error;
  }

  await Promise.all(
    namespaces.map(
      ({ live, declarations }) => declarations.length > 0 && live?.broker.admin.apply(declarations),
    ),
  );
  for (const { description, hybridConnections, setting, originalSetting } of namespaces) {
    const live = draft.estate.find(description.name);
    if (hybridConnections.length > 0) await live?.hybridConnections.put(hybridConnections);
    if (setting && !isSame(setting, originalSetting)) await live?.autoscale.put(setting);
  }
}
