import { IncomingLink } from "../../amqp/incoming-link.ts";
import type { AnyLink } from "../../amqp/session.ts";
import { addressOf, filtersOf } from "../../amqp/terminus.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { barePath, parseAddress } from "../../resources/paths.ts";
import { cbsNode } from "./cbs.ts";
import type { ConnectionQuotas } from "./connection-quotas.ts";
import { attachJms, attachUnaddressed } from "./jms/attach-jms.ts";
import type { JmsContext } from "./jms/jms-client.ts";
import { managementNode } from "./management/node.ts";
import { attachReceiver } from "./receive-link.ts";
import type { RequestLinks } from "./request-links.ts";
import { attachSender } from "./send-link.ts";

/** Longer than any entity's path with its longest suffix. */
const ADDRESS_LENGTH_MAX = 2048;

export interface AttachContext extends JmsContext {
  readonly quotas: ConnectionQuotas;
  readonly tokenLinks: RequestLinks;
  readonly managementLinks: RequestLinks;
}

/** Finds what a link's address names, and hands the link to it. A refusal is thrown. */
export function attachLink(client: AttachContext, link: AnyLink): void {
  const terminus = link instanceof IncomingLink ? link.remote.target : link.remote.source;
  const written = addressOf(terminus);
  if (written !== undefined && written.length > ADDRESS_LENGTH_MAX) throw addressRefusal();
  const text = written && client.respell(written);
  const path = barePath(text ?? "");
  client.quotas.checkLinkCount();
  if (path.toLowerCase() === "$cbs") {
    client.tokenLinks.attach(link, cbsNode(client, client.namespace.authenticator));
    return;
  }
  const { anonymous } = client.namespace.authenticator;
  if (anonymous) client.claims.putIfNone("", anonymous);
  client.quotas.admitLink(link);
  if (link instanceof IncomingLink && terminus?.kind === "coordinator") {
    client.transactions.attachCoordinator(link);
    return;
  }
  if (attachUnaddressed(client, link, terminus)) return;
  if (text === undefined) throw addressRefusal();

  const address = parseAddress(text);
  if (address.isManagement) {
    client.claims.guard(link, { path, rights: ["Send", "Listen"], isCheckedOnUse: true });
    client.managementLinks.attach(link, managementNode(client, path, address));
  } else if (!attachJms(client, link, path, address)) {
    if (link instanceof IncomingLink) attachSender(client, link, path, address);
    else attachReceiver(client, link, path, address);
    // A session's link is held by its lock, which is renewed on another link.
    if (filtersOf(terminus).size === 0) client.quotas.closeWhenIdle(link);
  }
}

function addressRefusal() {
  return messagingErrors.badRequest(`A link needs an address of at most ${ADDRESS_LENGTH_MAX} characters.`);
}
