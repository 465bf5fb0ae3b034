/** Reads, creates, replaces and deletes one queue, topic or subscription. */

import type { Grant } from "../../auth/authenticator.ts";
import { newKey } from "../../auth/secrets.ts";
import type { EntityInfo } from "../../broker/contract.ts";
import { atomErrors } from "../../errors/http.ts";
import { relayResourceErrors } from "../../errors/relay-resources.ts";
import type { EntityDescription } from "../../resources/descriptions.ts";
import { readEntityForm } from "../../resources/entity.ts";
import { respellEntity } from "../../resources/respell.ts";
import { DEFAULT_RULE, type RuleDescription } from "../../rules/description.ts";
import { type Answer, type Call, headerOf, requireRight } from "../http/call.ts";
import { absenceAnswer, entityTag, entryAnswer, readContent } from "./atom.ts";
import { descriptionName, findKind, readProperties } from "./entity-reader.ts";
import { entityEntry, knowsMessageSize } from "./entity-writer.ts";
import { HYBRID_DESCRIPTION } from "./hybrid-connections.ts";
import { checkDelete, checkPut } from "./preconditions.ts";
import { readRule } from "./rule-xml.ts";
import type { EntityTarget } from "./target.ts";
import type { XmlElement } from "./xml-reader.ts";

export function getEntity(call: Call, path: string, target: EntityTarget): Answer {
  const info = call.namespace.broker.admin.find(path);
  if (info) return entityAnswer(call, 200, info);
  if (target.topicName !== undefined) throw atomErrors.notFound(path);
  return absenceAnswer(call, path);
}

export async function putEntity(call: Call, path: string, target: EntityTarget): Promise<Answer> {
  const content = await readContent(call);
  if (content.optional(HYBRID_DESCRIPTION))
    throw relayResourceErrors.notRelay(call.namespace.description.name);
  const forwardGrant = await supplementaryGrant(call, "ServiceBusSupplementaryAuthorization");
  const deadLetterGrant = await supplementaryGrant(call, "ServiceBusDlqSupplementaryAuthorization");

  // Nothing waits from here to the change, so what is checked still holds when it is made.
  requireRight(call.grant, path, "Manage");
  const { admin } = call.namespace.broker;
  const previous = admin.find(path);
  checkPut(call, path, previous && tagOf(previous));

  const description = readDescription(call, content, target, previous?.description);
  if (description.kind !== "topic") {
    const { forwardTo, forwardDeadLetteredMessagesTo } = description;
    if (forwardTo) requireRight(forwardGrant, forwardTo, "Manage");
    if (forwardDeadLetteredMessagesTo) requireRight(deadLetterGrant, forwardDeadLetteredMessagesTo, "Manage");
  }

  if (previous) return entityAnswer(call, 200, await admin.update(description));
  return entityAnswer(call, 201, await admin.create({ description, rules: readFirstRules(content) }));
}

export async function deleteEntity(call: Call, path: string): Promise<Answer> {
  const { admin } = call.namespace.broker;
  const info = admin.find(path);
  checkDelete(call, path, info && tagOf(info));
  await admin.delete(path);
  return { status: 200 };
}

/** Forwarding needs Manage on its target too. The SDKs send a second token for that. */
async function supplementaryGrant(call: Call, header: string): Promise<Grant> {
  const token = headerOf(call, header);
  return token ? call.namespace.authenticator.token(token) : call.grant;
}

function readDescription(
  call: Call,
  content: XmlElement,
  { name, topicName }: EntityTarget,
  previous: EntityDescription | undefined,
): EntityDescription {
  const kind = findKind(content, topicName === undefined ? ["queue", "topic"] : ["subscription"]);
  const previousSender = previous?.kind === "subscription" ? undefined : previous;
  const previousRules = previousSender?.authorizationRules ?? [];
  const properties = readProperties(kind, content.required(descriptionName(kind)), previousRules);
  // A client that cannot see a property does not mean to reset it.
  if (previousSender && !knowsMessageSize(call)) {
    properties.maxMessageSizeInKilobytes ??= previousSender.maxMessageSizeInKilobytes;
  }

  const input = {
    ...respellEntity(kind, properties, call.namespace.respell),
    name,
    ...(topicName && { topicName }),
  };
  const { name: namespaceName, tier } = call.namespace.description;
  return readEntityForm(kind, input, tier, { namespaceName, newKey });
}

function readFirstRules(content: XmlElement): RuleDescription[] | undefined {
  const rule = content.optional(descriptionName("subscription"))?.optional("DefaultRuleDescription");
  return rule && [readRule(rule.optional("Name")?.text || DEFAULT_RULE.name, rule)];
}

function tagOf({ description, createdAtMs, revision }: EntityInfo): string {
  return entityTag([description, createdAtMs, revision]);
}

function entityAnswer(call: Call, status: number, info: EntityInfo): Answer {
  return entryAnswer(call, status, entityEntry(call, info), tagOf(info));
}
