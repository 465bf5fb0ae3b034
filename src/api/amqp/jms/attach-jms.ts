import { IncomingLink } from "../../../amqp/incoming-link.ts";
import type { OutgoingLink } from "../../../amqp/outgoing-link.ts";
import type { AnyLink } from "../../../amqp/session.ts";
import type { Terminus } from "../../../amqp/terminus.ts";
import { array, symbol } from "../../../amqp/values.ts";
import type { Address } from "../../../resources/paths.ts";
import { compileSelector } from "../../../rules/selector/selector.ts";
import type { LinkRequest } from "../link-request.ts";
import { attachSender } from "../send-link.ts";
import { startConsumer } from "./consumer-link.ts";
import type { JmsContext } from "./jms-client.ts";
import { attachUnsubscriber, isDurableSource, subscribe } from "./subscriptions.ts";
import { attachTemporary } from "./temporary.ts";
import { destinationKindOf, isCopying, isJmsSource, selectorOf } from "./termini.ts";

/** Without `ANONYMOUS-RELAY`, Qpid's anonymous producers attach to each destination by themselves. */
export const JMS_CAPABILITIES = array("symbol", [symbol("DELAYED_DELIVERY"), symbol("SHARED-SUBS")]);

export function takeTemporary(client: JmsContext, { link, terminus }: LinkRequest): boolean {
  if (terminus?.dynamic !== true) return false;
  refuseOnFailure(client, link, attachTemporary(client, link, terminus));
  return true;
}

export function takeUnsubscriber(client: JmsContext, { link, terminus }: LinkRequest): boolean {
  if (terminus || link instanceof IncomingLink) return false;
  attachUnsubscriber(client, link);
  return true;
}

/** Takes a link to an entity if it asks for what only JMS does. */
export function takeJmsLink(client: JmsContext, { link, terminus, path, address }: LinkRequest): boolean {
  const isProducer = link instanceof IncomingLink;
  const kind = destinationKindOf(terminus);
  if (!terminus || !address || (isProducer ? kind === undefined : !isJmsSource(terminus))) return false;

  const attach = async () => {
    // A temporary destination that has gone must not come back as a lasting one.
    const created = kind && !path.includes("$") ? client.jms.createIfMissing(kind, path) : undefined;
    if (created) await created;
    if (link.state === "closed") return;
    if (isProducer) attachSender(client, link, path, address);
    else await attachConsumer(client, link, terminus, path, address);
  };
  refuseOnFailure(client, link, attach());
  return true;
}

async function attachConsumer(
  client: JmsContext,
  link: OutgoingLink,
  source: Terminus,
  path: string,
  address: Address,
): Promise<void> {
  const description = client.broker.admin.find(path)?.description;
  if (description?.kind === "topic" && destinationKindOf(source) === "topic") {
    return subscribe(client, link, source, path, description.name);
  }
  client.claims.guard(link, { path, rights: ["Listen"] });
  const text = selectorOf(source);
  startConsumer(client, link, address, {
    selector: text === undefined ? undefined : compileSelector(text),
    // A durable subscriber asks for copies too, and may give a subscription's own path as its topic.
    isBrowsing: isCopying(source) && !(isDurableSource(source) && destinationKindOf(source) === "topic"),
  });
}

function refuseOnFailure(client: JmsContext, link: AnyLink, attaching: Promise<void>): void {
  attaching.catch((error) => link.close(client.refusal(error)));
}
