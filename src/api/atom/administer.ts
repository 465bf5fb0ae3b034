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

type Handlers<Kind> = Record<string, (call: Call, path: string, target: Kind) => Answer | Promise<Answer>>;

/** By what the path names, and then by method. */
export const ATOM_ROUTES: { readonly [Kind in Target as Kind["kind"]]: Handlers<Kind> } = {
  namespace: { GET: getNamespace },
  entities: { GET: (call, _path, { of }) => listEntities(call, of) },
  hybridConnections: { GET: listHybridConnections },
  entity: { GET: getEntity, PUT: putEntity, DELETE: deleteEntity },
  subscriptions: { GET: (call, _path, { topicName }) => listSubscriptions(call, topicName) },
  rules: {
    GET: (call, _path, { subscriptionPath }) => listRules(call, subscriptionPath),
    PUT: (call, path, { subscriptionPath }) => putRule(call, path, subscriptionPath, undefined),
  },
  rule: {
    GET: getRule,
    PUT: (call, path, { subscriptionPath, name }) => putRule(call, path, subscriptionPath, name),
    DELETE: deleteRule,
  },
};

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
  const handler = (ATOM_ROUTES[target.kind] as Handlers<Target>)[call.method];
  if (!handler) throw httpErrors.unsupportedMethod(call.method, path);
  return handler(call, path, target);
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
