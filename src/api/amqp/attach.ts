import { IncomingLink } from "../../amqp/incoming-link.ts";
import type { AnyLink } from "../../amqp/session.ts";
import { addressOf, filtersOf } from "../../amqp/terminus.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { barePath, parseAddress } from "../../resources/paths.ts";
import { cbsNode } from "./cbs.ts";
import type { ConnectionQuotas } from "./connection-quotas.ts";
import { takeJmsLink, takeTemporary, takeUnsubscriber } from "./jms/attach-jms.ts";
import type { JmsContext } from "./jms/jms-client.ts";
import type { LinkRequest, TakesLink } from "./link-request.ts";
import { managementNode } from "./management/node.ts";
import { attachReceiver } from "./receive-link.ts";
import type { RequestLinks } from "./request-links.ts";
import { attachSender } from "./send-link.ts";

/** Longer than any entity's path with its longest suffix. */
const ADDRESS_LENGTH_MAX = 2048;
const TOKEN_NODE = "$cbs";

export interface AttachContext extends JmsContext {
  readonly quotas: ConnectionQuotas;
  readonly tokenLinks: RequestLinks;
  readonly managementLinks: RequestLinks;
}

/** Every kind of link. The first that takes a link has it. */
export const LINK_KINDS: Readonly<Record<string, TakesLink<AttachContext>>> = {
  token(client, { link, path }) {
    if (path.toLowerCase() !== TOKEN_NODE) return false;
    client.tokenLinks.attach(link, cbsNode(client, client.namespace.authenticator));
    return true;
  },

  // An SDK may declare a transaction before its first token. The rights are checked on what joins one.
  coordinator(client, { link, terminus }) {
    if (!(link instanceof IncomingLink) || terminus?.kind !== "coordinator") return false;
    client.transactions.attachCoordinator(link);
    return true;
  },

  temporary: takeTemporary,
  unsubscriber: takeUnsubscriber,

  management(client, { link, path, address }) {
    if (!address?.isManagement) return false;
    client.claims.guard(link, { path, rights: ["Send", "Listen"], isCheckedOnUse: true });
    client.managementLinks.attach(link, managementNode(client, path, address));
    return true;
  },

  jms: takeJmsLink,

  entity(client, { link, terminus, path, address }) {
    if (!address) return false;
    if (link instanceof IncomingLink) attachSender(client, link, path, address);
    else attachReceiver(client, link, path, address);
    // A session's link is held by its lock, which is renewed on another link.
    if (filtersOf(terminus).size === 0) client.quotas.closeWhenIdle(link);
    return true;
  },
};

/** Finds what a link's address names, and hands the link to it. A refusal is thrown. */
export function attachLink(client: AttachContext, link: AnyLink): void {
  const request = readRequest(client, link);
  client.quotas.checkLinkCount();
  if (request.path.toLowerCase() !== TOKEN_NODE) {
    const { anonymous } = client.namespace.authenticator;
    if (anonymous) client.claims.putIfNone("", anonymous);
    client.quotas.admitLink(link);
  }
  if (!Object.values(LINK_KINDS).some((takes) => takes(client, request))) throw addressRefusal();
}

function readRequest(client: AttachContext, link: AnyLink): LinkRequest {
  const terminus = link instanceof IncomingLink ? link.remote.target : link.remote.source;
  const written = addressOf(terminus);
  if (written === undefined) return { link, terminus, path: "", address: undefined };
  if (written.length > ADDRESS_LENGTH_MAX) throw addressRefusal();
  const text = client.respell(written);
  return { link, terminus, path: barePath(text), address: parseAddress(text) };
}

function addressRefusal() {
  return messagingErrors.badRequest(`A link needs an address of at most ${ADDRESS_LENGTH_MAX} characters.`);
}
