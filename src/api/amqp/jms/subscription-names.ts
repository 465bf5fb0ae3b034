/** A JMS subscription is known by its link's name, and stored under Azure's `name$clientId$D` or `...$ND`. */

import { jmsErrors } from "../../../errors/jms.ts";
import { DURABLE_SUFFIX, NON_DURABLE_SUFFIX } from "../../../resources/paths.ts";

const PART_LENGTH_MAX = 256;
/** So that the whole path stays within what a link's address or a route's parameter may hold. */
const ESCAPED_LENGTH_MAX = 3 * PART_LENGTH_MAX;

export interface SubscriptionIdentity {
  readonly name: string;
  /** Undefined for a subscription that all clients share. */
  readonly clientId: string | undefined;
  readonly isDurable: boolean;
}

/** After a `|`, Qpid adds what tells apart the links of one shared subscription. */
export function subscriptionNameOf(linkName: string): string {
  return linkName.split("|", 1)[0] ?? "";
}

export function storedNameOf({ name, clientId, isDurable }: SubscriptionIdentity): string {
  const scope = clientId === undefined ? "" : escaped("client id", clientId);
  return `${escaped("subscription name", name)}$${scope}${isDurable ? DURABLE_SUFFIX : NON_DURABLE_SUFFIX}`;
}

/** JMS allows characters that would break a path, or pass for our delimiter. */
function escaped(what: string, text: string): string {
  if (text.length === 0 || text.length > PART_LENGTH_MAX) throw jmsErrors.invalidName(what, PART_LENGTH_MAX);
  const stored = text.replace(/[^\w.:-]/gu, (character) => `~${Buffer.from(character).toString("hex")}`);
  if (stored.length > ESCAPED_LENGTH_MAX) throw jmsErrors.nameTooLongToStore(what, ESCAPED_LENGTH_MAX);
  return stored;
}
