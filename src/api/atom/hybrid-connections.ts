/** Lists, reads, creates, replaces and deletes a Relay namespace's hybrid connections. */

import { newKey } from "../../auth/secrets.ts";
import { httpErrors } from "../../errors/http.ts";
import { relayResourceErrors } from "../../errors/relay-resources.ts";
import { describeHybridConnection, type HybridConnection } from "../../resources/hybrid-connection.ts";
import { type Answer, type Call, requireRight } from "../http/call.ts";
import { elements } from "../http/xml-writer.ts";
import {
  absenceAnswer,
  type Entry,
  entityTag,
  entryAnswer,
  feedAnswer,
  readContent,
  xmlTime,
} from "./atom.ts";
import { readAuthorizationRule } from "./entity-reader.ts";
import { authorizationRule } from "./entity-writer.ts";
import { checkDelete, checkPut } from "./preconditions.ts";

export const HYBRID_DESCRIPTION = "HybridConnectionDescription";

export function listHybridConnections(call: Call): Answer {
  return feedAnswer(call, {
    path: "$Resources/HybridConnections",
    title: "HybridConnections",
    list: ({ skip, top }) => call.namespace.hybridConnections.list().slice(skip, skip + top),
    toEntry: (connection) => entryOf(call, connection),
  });
}

export async function administerHybridConnection(call: Call, path: string): Promise<Answer> {
  const { hybridConnections } = call.namespace;
  if (call.method === "PUT") return put(call, path);
  if (call.method === "GET") {
    const found = hybridConnections.find(path);
    return found ? answerWith(call, 200, found) : absenceAnswer(call, path);
  }
  if (call.method !== "DELETE") throw httpErrors.unsupportedMethod(call.method, path);
  await hybridConnections.delete(path, (current) => checkDelete(call, path, current && entityTag(current)));
  return { status: 200 };
}

async function put(call: Call, path: string): Promise<Answer> {
  const { hybridConnections, description: namespace } = call.namespace;
  const content = await readContent(call);
  if (content.optional("QueueDescription") ?? content.optional("TopicDescription")) {
    throw relayResourceErrors.notMessaging(namespace.name);
  }
  const sent = content.required(HYBRID_DESCRIPTION);

  let status = 201;
  const stored = await hybridConnections.revise(path, (current) => {
    requireRight(call.grant, path, "Manage");
    checkPut(call, path, current && entityTag(current));
    if (current) status = 200;
    const rules = sent.optional("AuthorizationRules")?.all("AuthorizationRule");
    const input = {
      name: path,
      requiresClientAuthorization: sent.optional("RequiresClientAuthorization")?.text,
      userMetadata: sent.optional("UserMetadata")?.text,
      authorizationRules: rules?.map((rule) =>
        readAuthorizationRule(rule, current?.authorizationRules ?? []),
      ),
    };
    return describeHybridConnection(input, newKey);
  });
  return answerWith(call, status, stored);
}

function answerWith(call: Call, status: number, connection: HybridConnection): Answer {
  return entryAnswer(call, status, entryOf(call, connection), entityTag(connection));
}

/** The .NET client reads the elements in this order only. */
function entryOf({ namespace }: Call, connection: HybridConnection): Entry {
  const { name, createdAtMs, updatedAtMs } = connection;
  const fields = elements({
    AuthorizationRules: connection.authorizationRules.map(authorizationRule),
    CreatedAt: xmlTime(createdAtMs),
    UpdatedAt: xmlTime(updatedAtMs),
    RequiresClientAuthorization: connection.requiresClientAuthorization,
    UserMetadata: connection.userMetadata,
    ListenerCount: namespace.relay.counts(name).listeners,
  });
  return { path: name, title: name, createdAtMs, updatedAtMs, elementName: HYBRID_DESCRIPTION, fields };
}
