/** The administration API: which operation a request asks for. Every one of them needs Manage. */

import { MANAGEMENT_CREDITS } from "../../capacity/units/credits.ts";
import { atomErrors, httpErrors } from "../../errors/http.ts";
import { barePath } from "../../resources/paths.ts";
import { type Answer, type Call, requireRight } from "../http/call.ts";
import { answerWithFaults } from "../http/http-faults.ts";
import { elements } from "../http/xml-writer.ts";
import { apiVersion, entityTag, entryAnswer, feedAnswer, xmlTime } from "./atom.ts";
import { deleteEntity, getEntity, putEntity } from "./entities.ts";
import { entityEntry } from "./entity-writer.ts";
import { administerHybridConnection, listHybridConnections } from "./hybrid-connections.ts";
import { deleteRule, getRule, listRules, putRule } from "./rules.ts";
import { parseTarget, type Target } from "./target.ts";

export async function administer(call: Call): Promise<Answer> {
  const path = barePath(call.namespace.respell(call.rawPath));
  requireRight(call.grant, path, "Manage");
  // A bad version must be refused before the change, not while its answer is written.
  apiVersion(call);
  call.namespace.budget.charge(MANAGEMENT_CREDITS);
  return answerWithFaults(call, "administer", path, () => perform(call, path));
}

async function perform(call: Call, path: string): Promise<Answer> {
  const target = parseTarget(path);
  if (target.kind === "entity" && call.namespace.description.kind === "Relay")
    return administerHybridConnection(call, path);
  if (call.method === "GET") return get(call, path, target);
  if (call.method === "PUT") {
    if (target.kind === "entity") return putEntity(call, path, target);
    if (target.kind === "rule") return putRule(call, path, target.subscriptionPath, target.name);
    if (target.kind === "rules") return putRule(call, path, target.subscriptionPath, undefined);
  }
  if (call.method === "DELETE") {
    if (target.kind === "entity") return deleteEntity(call, path);
    if (target.kind === "rule") return deleteRule(call, path, target);
  }
  throw httpErrors.unsupportedMethod(call.method, path);
}

function get(call: Call, path: string, target: Target): Answer {
  switch (target.kind) {
    case "namespace":
      return getNamespace(call);
    case "entities":
      return listEntities(call, target.of);
    case "hybridConnections":
      return listHybridConnections(call);
    case "entity":
      return getEntity(call, path, target);
    case "subscriptions":
      return listSubscriptions(call, target.topicName);
    case "rules":
      return listRules(call, target.subscriptionPath);
    case "rule":
      return getRule(call, path, target);
  }
}

function getNamespace(call: Call): Answer {
  const { description, createdAtMs, updatedAtMs } = call.namespace;
  const fields = elements({
    CreatedTime: xmlTime(createdAtMs),
    MessagingSKU: description.tier,
    MessagingUnits: description.units,
    ModifiedTime: xmlTime(updatedAtMs),
    Name: description.name,
    NamespaceType: description.kind ?? "Messaging",
  });
  const entry = { path: "$namespaceinfo", title: description.name, elementName: "NamespaceInfo", fields };
  return entryAnswer(call, 200, { ...entry, createdAtMs, updatedAtMs }, entityTag(fields));
}

function listEntities(call: Call, kind: "queue" | "topic"): Answer {
  const title = kind === "queue" ? "Queues" : "Topics";
  return feedAnswer(call, {
    path: `$Resources/${title}`,
    title,
    list: (page) => call.namespace.broker.admin.list(kind, page),
    toEntry: (info) => entityEntry(call, info),
  });
}

function listSubscriptions(call: Call, topicName: string): Answer {
  const { admin } = call.namespace.broker;
  if (admin.find(topicName)?.description.kind !== "topic") throw atomErrors.notFound(topicName);
  return feedAnswer(call, {
    path: `${topicName}/Subscriptions`,
    title: "Subscriptions",
    list: (page) => admin.listSubscriptions(topicName, page),
    toEntry: (info) => entityEntry(call, info),
  });
}
