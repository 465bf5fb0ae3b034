/** Lists, reads, creates, replaces and deletes a subscription's rules. */

import type { RuleInfo } from "../../broker/contract.ts";
import { atomErrors } from "../../errors/http.ts";
import { readRuleName } from "../../resources/names.ts";
import { entityPath } from "../../resources/paths.ts";
import { type Answer, type Call, requireRight } from "../http/call.ts";
import { entityTag, entryAnswer, feedAnswer, readContent } from "./atom.ts";
import { checkDelete, checkPut } from "./preconditions.ts";
import { readRule, ruleEntry } from "./rule-xml.ts";
import type { RuleTarget } from "./target.ts";

export function listRules(call: Call, subscriptionPath: string): Answer {
  const owner = findSubscription(call, subscriptionPath);
  return feedAnswer(call, {
    path: `${owner}/Rules`,
    title: "Rules",
    list: (page) => call.namespace.broker.admin.listRules(owner, page),
    toEntry: (info) => ruleEntry(owner, info),
  });
}

export function getRule(call: Call, path: string, target: RuleTarget): Answer {
  const { owner, info } = findRule(call, target);
  if (!info) throw atomErrors.notFound(path);
  return ruleAnswer(call, 200, owner, info);
}

/** Go names the default rule only in the body, and leaves it out of the URL. */
export async function putRule(
  call: Call,
  path: string,
  subscriptionPath: string,
  nameInUrl: string | undefined,
): Promise<Answer> {
  const description = (await readContent(call)).required("RuleDescription");
  const name = nameInUrl ?? readRuleName(description.optional("Name")?.text ?? "");

  // The key may have been revoked while the body arrived.
  requireRight(call.grant, path, "Manage");
  const { owner, info } = findRule(call, { kind: "rule", subscriptionPath, name });
  checkPut(call, path, info && entityTag(info));

  const rule = readRule(name, description);
  const { admin } = call.namespace.broker;
  if (info) return ruleAnswer(call, 200, owner, await admin.updateRule(owner, rule));
  return ruleAnswer(call, 201, owner, await admin.createRule(owner, rule));
}

export async function deleteRule(call: Call, path: string, target: RuleTarget): Promise<Answer> {
  const { owner, info } = findRule(call, target);
  checkDelete(call, path, info && entityTag(info));
  await call.namespace.broker.admin.deleteRule(owner, target.name);
  return { status: 200 };
}

/** Returns the path as it was spelt at creation. */
function findSubscription(call: Call, path: string): string {
  const info = call.namespace.broker.admin.find(path);
  if (!info) throw atomErrors.notFound(path);
  return entityPath(info.description);
}

function findRule(call: Call, target: RuleTarget): { owner: string; info: RuleInfo | undefined } {
  const owner = findSubscription(call, target.subscriptionPath);
  return { owner, info: call.namespace.broker.admin.findRule(owner, target.name) };
}

function ruleAnswer(call: Call, status: number, owner: string, info: RuleInfo): Answer {
  return entryAnswer(call, status, ruleEntry(owner, info), entityTag(info));
}
