/** What a draft would change, in the terms of Azure's what-if. */

import { isObject } from "../../resources/fields.ts";
import { areEqual } from "../language/values.ts";
import { Draft } from "./draft.ts";
import { type ArmResource, type Located, readResource } from "./reading.ts";

export interface PropertyChange {
  /** As in `properties.lockDuration`. */
  readonly path: string;
  readonly propertyChangeType: "Create" | "Delete" | "Modify";
  readonly before?: unknown;
  readonly after?: unknown;
}

export interface Change {
  readonly resourceId: string;
  readonly type: string;
  /** With those of its parents, as in `namespace/queue`. */
  readonly name: string;
  /** Only a subscription's `$Default` rule is ever deleted. */
  readonly changeType: "Create" | "Modify" | "NoChange" | "Delete";
  readonly before?: ArmResource;
  readonly after?: ArmResource;
  readonly delta: readonly PropertyChange[];
}

/** Goes into lists that keep their length, so that one changed threshold is one line. */
function deltaOf(before: unknown, after: unknown, path: string): PropertyChange[] {
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return before.flatMap((item, index) => deltaOf(item, after[index], `${path}[${index}]`));
  }
  if (isObject(before) && isObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return keys.flatMap((key) => deltaOf(before[key], after[key], path ? `${path}.${key}` : key));
  }
  if (areEqual(before, after)) return [];
  if (before === undefined) return [{ path, propertyChangeType: "Create", after }];
  return [{ path, propertyChangeType: after === undefined ? "Delete" : "Modify", before, after }];
}

export function changesOf(draft: Draft, touched: Iterable<Located>): Change[] {
  const present = new Draft(draft.estate);
  return [...touched].flatMap((located) => {
    const before = readResource(present, located, true);
    const after = readResource(draft, located, true);
    const resource = after ?? before;
    if (!resource) return [];

    const delta = before && after ? deltaOf(before, after, "") : [];
    let changeType: Change["changeType"] = delta.length > 0 ? "Modify" : "NoChange";
    if (!before || !after) changeType = after ? "Create" : "Delete";
    const name = located.ref.names.join("/");
    return { resourceId: resource.id, type: resource.type, name, changeType, before, after, delta };
  });
}
