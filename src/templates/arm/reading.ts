/** Resources as Resource Manager returns them. */

import { templateErrors } from "../../errors/templates.ts";
import { locationOf } from "../../resources/placement.ts";
import type { JsonObject } from "../language/values.ts";
import type { Draft } from "./draft.ts";
import { KEY_KINDS, type KeyKind } from "./kinds/authorization-rule.ts";
import type { ResourceBody, ResourceKind } from "./kinds/kind.ts";
import { findKind } from "./kinds/table.ts";
import { idOf, parseResourceId, type ResourceRef } from "./resource-id.ts";

/** A type rather than an interface, so that it counts as plain JSON. */
export type ArmResource = Omit<ResourceBody, "status"> & { readonly id: string; readonly type: string };

export type AccessKeys = {
  readonly keyName: string;
  readonly primaryKey: string;
  readonly secondaryKey: string;
  readonly primaryConnectionString: string;
  readonly secondaryConnectionString: string;
};

export interface Located {
  readonly kind: ResourceKind;
  /** With the type in its proper spelling. */
  readonly ref: ResourceRef;
}

/** `missingNames` is 1 for a collection. */
export function locate(id: string, missingNames = 0): Located {
  const ref = parseResourceId(id);
  const kind = findKind(ref.type);
  if (!kind) throw templateErrors.otherType(ref.type);
  if (ref.names.length + missingNames !== kind.type.split("/").length - 1) throw templateErrors.badId(id);
  return { kind, ref: { ...ref, type: kind.type } };
}

export function notFound({ type, names, resourceGroup }: ResourceRef) {
  return templateErrors.notFound(type, names.join("/"), resourceGroup);
}

/** Without what is undefined, at any depth, as it is once sent. */
export function plain<Value extends object>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

/** With `isSettableOnly`, it has what a PUT can change and no more. */
export function readResource(
  draft: Draft,
  { kind, ref }: Located,
  isSettableOnly = false,
): ArmResource | undefined {
  const body = kind.get(draft, ref);
  if (!body) return undefined;
  const { name, status, ...settable } = body;
  const identity = { id: idOf({ ...ref, names: ref.names.with(-1, name) }), name, type: kind.type };
  if (isSettableOnly) return plain({ ...identity, ...settable });

  const location = body.location ?? locationOf(draft.namespaceOf(ref)?.description ?? {});
  const properties: JsonObject = { ...body.properties, ...status };
  return plain({ ...identity, ...settable, location, properties });
}

export function keyKindOf({ kind }: Located): KeyKind {
  const keyKind = Object.values(KEY_KINDS).find((candidate) => candidate === kind);
  if (!keyKind) throw templateErrors.hasNoKeys(kind.type);
  return keyKind;
}

export function readKeys(draft: Draft, located: Located): AccessKeys {
  const { ref } = located;
  const { rule, entity } = keyKindOf(located).find(draft, ref) ?? {};
  if (!rule) throw notFound(ref);
  const { name: keyName, primaryKey, secondaryKey } = rule;
  const connectWith = (key: string) =>
    draft.estate.connectionStringOf(ref.names[0] ?? "", { keyName, key, entity });
  return {
    keyName,
    primaryKey,
    secondaryKey,
    primaryConnectionString: connectWith(primaryKey),
    secondaryConnectionString: connectWith(secondaryKey),
  };
}
