/** Consumers on a topic, each of which reads a subscription that JMS names or makes for itself. */

import { randomUUID } from "node:crypto";
import type { OutgoingLink } from "../../../amqp/outgoing-link.ts";
import type { Terminus } from "../../../amqp/terminus.ts";
import { asInteger } from "../../../amqp/values.ts";
import { jmsErrors } from "../../../errors/jms.ts";
import { messagingErrors } from "../../../errors/messaging.ts";
import { subscriptionPath } from "../../../resources/paths.ts";
import { checkRule } from "../../../rules/check-rule.ts";
import { DEFAULT_RULE, type RuleDescription } from "../../../rules/description.ts";
import { startConsumer } from "./consumer-link.ts";
import { discard } from "./discard.ts";
import type { JmsContext } from "./jms-client.ts";
import { Subscribers } from "./subscribers.ts";
import { type SubscriptionIdentity, storedNameOf, subscriptionNameOf } from "./subscription-names.ts";
import { hasCapability, selectorOf } from "./termini.ts";

const SELECTOR_RULE_NAME = "JmsSelector";
const ALL = { skip: 0, top: Number.POSITIVE_INFINITY };

export function isDurableSource(source: Terminus): boolean {
  return (asInteger(source.durable) ?? 0) > 0;
}

export async function subscribe(
  client: JmsContext,
  link: OutgoingLink,
  source: Terminus,
  writtenPath: string,
  topicName: string,
): Promise<void> {
  const { broker, claims } = client;
  const selector = selectorOf(source);
  const isShared = hasCapability(source.capabilities, "shared");
  const isDurable = isDurableSource(source);
  const identity: SubscriptionIdentity = {
    name: isShared || isDurable ? subscriptionNameOf(link.remote.name) : randomUUID(),
    clientId: hasCapability(source.capabilities, "global") ? undefined : client.jms.clientId,
    isDurable,
  };
  const path = subscriptionPath(topicName, storedNameOf(identity));
  const managedPath = subscriptionPath(topicName, identity.name);
  const isManaged = isDurable && !identity.name.includes("$") && broker.admin.find(managedPath) !== undefined;
  const entity = isManaged && !broker.admin.find(path) ? managedPath : path;
  const need = { path: entity, rights: ["Listen"] } as const;
  // In the words used for a missing entity, so that a stranger cannot probe for topics and subscriptions.
  if (!claims.allows(need)) throw messagingErrors.missingClaim("Listen", writtenPath);
  claims.guard(link, need);

  if (entity === path) {
    Subscribers.of(broker).join(link, path, { isShared, selector }, () => {
      if (!isDurable) discard(client, broker, path);
    });
    await ensureSubscription(client, topicName, identity, selector);
  } else if (selector !== undefined) {
    throw jmsErrors.selectorOnManagedSubscription(managedPath);
  }
  const address = { entity, subqueue: "main", isManagement: false } as const;
  startConsumer(client, link, address, { selector: undefined, isBrowsing: false });
}

/** JMS takes another selector to mean a new subscription, in place of the old one and its messages. */
function ensureSubscription(
  client: JmsContext,
  topicName: string,
  identity: SubscriptionIdentity,
  selector: string | undefined,
): Promise<unknown> {
  const { broker, jms } = client;
  const name = storedNameOf(identity);
  const path = subscriptionPath(topicName, name);
  const exists = broker.admin.find(path) !== undefined;
  const stored = broker.admin.findRule(path, SELECTOR_RULE_NAME)?.rule.filter;
  if (exists && (stored?.kind === "sql" ? stored.expression : undefined) === selector) {
    // Another consumer may have created it a moment ago.
    return new Promise((resolve) => broker.afterCommit(resolve));
  }

  const rule = ruleOf(selector);
  checkRule(rule);
  jms.checkCreation(path);
  // Our names are not among those that users may give, so the rest is described under others.
  const settings = {
    topicName: "jms",
    name: "jms",
    ...(identity.isDurable && jms.idleSetting("subscription")),
  };
  const description = { ...jms.describe("subscription", settings), name, topicName };
  return Promise.all([exists && broker.admin.delete(path), jms.create(path, description, [rule])]);
}

function ruleOf(selector: string | undefined): RuleDescription {
  if (selector === undefined) return DEFAULT_RULE;
  return { name: SELECTOR_RULE_NAME, filter: { kind: "sql", expression: selector, isSelector: true } };
}

/** To unsubscribe, JMS attaches under the subscription's name with no source, and then closes the link. */
export function attachUnsubscriber(client: JmsContext, link: OutgoingLink): void {
  const { broker, claims } = client;
  if (!claims.hasHadGrant) throw messagingErrors.missingClaim("Manage", link.remote.name);
  const isGlobal = hasCapability(link.remote.desiredCapabilities, "global");
  const name = storedNameOf({
    name: subscriptionNameOf(link.remote.name),
    clientId: isGlobal ? undefined : client.jms.clientId,
    isDurable: true,
  });
  const topicNames = broker.admin.list("topic", ALL).map(({ description }) => description.name);
  const [topicName, other] = topicNames.filter((candidate) => {
    const path = subscriptionPath(candidate, name);
    return broker.admin.find(path) && claims.allows({ path, rights: ["Listen", "Manage"] });
  });
  if (topicName === undefined) throw messagingErrors.entityNotFound(name);
  if (other !== undefined) throw jmsErrors.ambiguousSubscription(name);

  const path = subscriptionPath(topicName, name);
  claims.guard(link, { path, rights: ["Manage"] });
  Subscribers.of(broker).join(link, path, { isShared: false, selector: undefined }, () => {});
  link.whenClosed((byPeer) => {
    if (byPeer?.isClosing) discard(client, broker, path);
  });
  link.accept({ source: { kind: "source", address: topicName }, onReady: () => link.finishDrain() });
}
