import type { Broker } from "../../broker/broker.ts";
import type { EntityInfo } from "../../broker/contract.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { testingErrors } from "../../errors/testing.ts";
import { entityPath } from "../../resources/paths.ts";
import { closestChoice } from "../../resources/suggestions.ts";

const ENTITY_KINDS = ["queue", "topic", "subscription"] as const;

export function allEntities({ inspector }: Broker): EntityInfo[] {
  const search = { order: "name", skip: 0, top: Infinity } as const;
  return ENTITY_KINDS.flatMap((kind) => inspector.findEntities({ ...search, kind }).entities);
}

export function pathOf({ description }: EntityInfo): string {
  return entityPath(description);
}

export function unknownEntity(broker: Broker, path: string): BuswayError {
  return testingErrors.unknownEntity(path, closestChoice(path, allEntities(broker).map(pathOf)));
}

export function requireEntity(broker: Broker, path: string): EntityInfo {
  const entity = broker.admin.find(path);
  if (!entity) throw unknownEntity(broker, path);
  return entity;
}
