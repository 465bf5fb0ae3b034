import type { Broker } from "../../broker/broker.ts";
import type { EntityInfo } from "../../broker/contract.ts";
import { allEntities } from "../../broker/refit.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { testingErrors } from "../../errors/testing.ts";
import { readText } from "../../resources/fields.ts";
import { entityPath } from "../../resources/paths.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import type { ServedNamespace } from "../served-namespace.ts";

export type KitNamespace = Pick<ServedNamespace, "broker" | "respell">;

/** A test names an entity as its clients do. */
export function readAddress({ respell }: KitNamespace, name: string, value: unknown): string {
  return respell(readText(name, value));
}

export function pathOf({ description }: EntityInfo): string {
  return entityPath(description);
}

export function unknownEntity(broker: Broker, path: string): BuswayError {
  return testingErrors.unknownEntity(path, closestChoice(path, allEntities(broker.admin).map(pathOf)));
}

export function requireEntity(broker: Broker, path: string): EntityInfo {
  const entity = broker.admin.find(path);
  if (!entity) throw unknownEntity(broker, path);
  return entity;
}
