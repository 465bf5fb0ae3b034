/** What JMS says through the standard fields of a source or target. */

import { filtersOf, type Terminus } from "../../../amqp/terminus.ts";
import { type AmqpValue, asItems, asText, isTagged } from "../../../amqp/values.ts";
import { jmsErrors } from "../../../errors/jms.ts";
import { messagingErrors } from "../../../errors/messaging.ts";

const SELECTOR_FILTER = "jms-selector";
const NO_LOCAL_FILTER = "no-local";

/** One capability may stand alone, outside an array. */
export function hasCapability(capabilities: AmqpValue | undefined, name: string): boolean {
  return (asItems(capabilities) ?? [capabilities]).some((item) => asText(item) === name);
}

/** Undefined for the Azure SDKs, which name no kind. */
export function destinationKindOf(terminus: Terminus | undefined): "queue" | "topic" | undefined {
  const has = (name: string) => hasCapability(terminus?.capabilities, name);
  return (["queue", "topic"] as const).find((kind) => has(kind) || has(`temporary-${kind}`));
}

export function isCopying(source: Terminus): boolean {
  return asText(source.distributionMode) === "copy";
}

export function isJmsSource(source: Terminus): boolean {
  return (
    destinationKindOf(source) !== undefined || isCopying(source) || filtersOf(source).has(SELECTOR_FILTER)
  );
}

/** Refuses every other filter, since ignoring one would hand out messages that were not asked for. */
export function selectorOf(source: Terminus): string | undefined {
  const filters = filtersOf(source);
  if (filters.has(NO_LOCAL_FILTER)) throw jmsErrors.noLocal();
  const unknown = [...filters.keys()].find((name) => name !== SELECTOR_FILTER);
  if (unknown !== undefined) throw messagingErrors.notSupported(`The filter '${unknown}' on a JMS consumer`);
  const filter = filters.get(SELECTOR_FILTER);
  if (filter === undefined) return undefined;
  const text = asText(isTagged(filter) && filter.type === "described" ? filter.value : filter);
  if (text === undefined) throw jmsErrors.invalidSelector("It must be a string.");
  return text.trim() === "" ? undefined : text;
}
