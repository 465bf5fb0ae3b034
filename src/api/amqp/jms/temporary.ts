import { randomUUID } from "node:crypto";
import { IncomingLink } from "../../../amqp/incoming-link.ts";
import type { AnyLink } from "../../../amqp/session.ts";
import type { Terminus } from "../../../amqp/terminus.ts";
import { NON_DURABLE_SUFFIX, parseAddress } from "../../../resources/paths.ts";
import { compileSelector } from "../../../rules/selector/selector.ts";
import { attachSender } from "../send-link.ts";
import { startConsumer } from "./consumer-link.ts";
import { discard } from "./discard.ts";
import type { JmsContext } from "./jms-client.ts";
import { destinationKindOf, selectorOf } from "./termini.ts";

/** Makes a queue or topic for a dynamic terminus. It lasts as long as this link. */
export async function attachTemporary(client: JmsContext, link: AnyLink, terminus: Terminus): Promise<void> {
  const { broker, jms } = client;
  const kind = destinationKindOf(terminus) ?? "queue";
  const plainName = `temporary-${kind}-${randomUUID()}`;
  const name = plainName + NON_DURABLE_SUFFIX;
  const created = jms.create(name, { ...jms.describe(kind, { name: plainName }), name });
  link.whenClosed(() => discard(client, broker, name));
  await created;
  if (link.state === "closed") return;

  const named = { ...terminus, address: name };
  if (link instanceof IncomingLink) {
    attachSender(client, link, name, parseAddress(name), { target: named });
    return;
  }
  client.claims.guard(link, { path: name, rights: ["Listen"] });
  const text = selectorOf(terminus);
  const selector = text === undefined ? undefined : compileSelector(text);
  startConsumer(client, link, parseAddress(name), { selector, isBrowsing: false }, { source: named });
}
