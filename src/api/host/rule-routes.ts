/** A subscription's rules. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import type { RuleInfo } from "../../broker/contract.ts";
import { hostErrors } from "../../errors/host.ts";
import { withChanges } from "../../resources/fields.ts";
import { subscriptionPath } from "../../resources/paths.ts";
import { readRuleForm } from "../../resources/rule.ts";
import type { RuleDescription } from "../../rules/description.ts";
import { bodyOf, findEntity, type HostAccess, namespaceIn, pageOf, parameter } from "./request.ts";

const RULES = "/topics/:topic/subscriptions/:subscription/rules";

export interface RuleView extends RuleDescription {
  readonly createdAt: string;
}

export function ruleRoutes(app: FastifyInstance, host: HostAccess): void {
  function subscriptionIn(request: FastifyRequest) {
    const { admin } = namespaceIn(request, host).broker;
    const path = subscriptionPath(parameter(request, "topic"), parameter(request, "subscription"));
    findEntity(admin, ["subscription"], path);
    return { admin, path };
  }

  function ruleIn(request: FastifyRequest) {
    const { admin, path } = subscriptionIn(request);
    const name = parameter(request, "name");
    const found = admin.findRule(path, name);
    if (!found) throw hostErrors.ruleNotFound(path, name);
    return { admin, path, ...found };
  }

  app.get(RULES, async (request) => {
    const { admin, path } = subscriptionIn(request);
    return admin.listRules(path, pageOf(request)).map(viewRule);
  });

  app.post(RULES, async (request, reply) => {
    const { admin, path } = subscriptionIn(request);
    const created = await admin.createRule(path, readRuleForm(bodyOf(request)));
    return reply.code(201).send(viewRule(created));
  });

  app.get(`${RULES}/:name`, async (request) => viewRule(ruleIn(request)));

  app.patch(`${RULES}/:name`, async (request) => {
    const { admin, path, rule } = ruleIn(request);
    const next = readRuleForm(withChanges(rule, bodyOf(request)));
    if (next.name !== rule.name) throw hostErrors.nameIsFixed(rule.name);
    return viewRule(await admin.updateRule(path, next));
  });

  app.delete(`${RULES}/:name`, async (request) => {
    const { admin, path, rule } = ruleIn(request);
    await admin.deleteRule(path, rule.name);
    return { deleted: rule.name };
  });
}

function viewRule({ rule, createdAtMs }: RuleInfo): RuleView {
  return { ...rule, createdAt: new Date(createdAtMs).toISOString() };
}
