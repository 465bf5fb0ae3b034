import { decode } from "../amqp/decoder.ts";
import { encode } from "../amqp/encoder.ts";
import { type AmqpValue, asFields, asItems, asText, list, type MapEntry, map } from "../amqp/values.ts";
import type { SystemProperty } from "../rules/facts.ts";

/**
 * How one copy of a message differs from its stored bytes, after a rule's action or a settlement.
 * Keeping these apart lets every copy share one body.
 */
export interface Amendments {
  /** `undefined` removes the property. */
  readonly user?: ReadonlyMap<string, AmqpValue | undefined> | undefined;
  readonly system?: ReadonlyMap<SystemProperty, AmqpValue> | undefined;
}

export function decodeAmendments(bytes: Buffer | undefined) {
  const [set, removed, system] = (bytes && asItems(decode(bytes))) ?? [];
  const user: Map<string, AmqpValue | undefined> = asFields(set);
  for (const name of asItems(removed) ?? []) user.set(asText(name) ?? "", undefined);
  return { user, system: asFields(system) as Map<SystemProperty, AmqpValue> };
}

/** The encoded result of making further changes after the earlier ones. */
export function amend(earlier: Buffer | undefined, changes: Amendments): Buffer | undefined {
  if (!changes.user?.size && !changes.system?.size) return earlier;
  const { user, system } = decodeAmendments(earlier);
  for (const [name, value] of changes.user ?? []) user.set(name, value);
  for (const [name, value] of changes.system ?? []) system.set(name, value);
  const set: MapEntry[] = [];
  const removed: string[] = [];
  for (const [name, value] of user) {
    if (value === undefined) removed.push(name);
    else set.push([name, value]);
  }
  return encode(list([map(set), list(removed), map([...system])]));
}
