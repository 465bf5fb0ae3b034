/** The shared access keys of a namespace or, with `?entity=`, of a queue, topic or hybrid connection. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import { hostErrors } from "../../errors/host.ts";
import type { AuthorizationRule, QueueDescription, TopicDescription } from "../../resources/descriptions.ts";
import { readEntityForm } from "../../resources/entity.ts";
import { readChoice, readText, Shape } from "../../resources/fields.ts";
import { describeHybridConnection } from "../../resources/hybrid-connection.ts";
import { ROOT_RULE_NAME } from "../../resources/namespace.ts";
import { pathKey } from "../../resources/paths.ts";
import { bodyOf, findEntity, type HostAccess, namespaceIn, parameter } from "./request.ts";

const QUERY = new Shape("the query", ["entity"]);
const ROTATION = new Shape("a rotation", ["key"]);

export interface KeyView extends AuthorizationRule {
  readonly primaryConnectionString: string;
  readonly secondaryConnectionString: string;
}

type Rules = readonly AuthorizationRule[];

interface KeyOwner {
  readonly entity?: string;
  readonly rules: Rules;
  /** Validates and stores the new rules, and fills in the keys that they leave out. */
  change(revise: (rules: Rules) => readonly unknown[]): Promise<unknown>;
}

export function keyRoutes(app: FastifyInstance, host: HostAccess): void {
  function viewKeys(request: FastifyRequest): KeyView[] {
    const namespace = namespaceIn(request, host);
    const { entity, rules } = ownerIn(request, host);
    return rules.map((rule) => {
      const connectWith = (key: string) =>
        host.addressesFor(request).connectionStringOf(namespace, { keyName: rule.name, key, entity });
      return {
        ...rule,
        primaryConnectionString: connectWith(rule.primaryKey),
        secondaryConnectionString: connectWith(rule.secondaryKey),
      };
    });
  }

  app.get("/keys", async (request) => viewKeys(request));

  app.post("/keys", async (request, reply) => {
    await ownerIn(request, host).change((rules) => [...rules, bodyOf(request)]);
    return reply.code(201).send(viewKeys(request).at(-1));
  });

  app.get("/keys/:name", async (request) => findRule(viewKeys(request), parameter(request, "name")));

  app.post("/keys/:name/rotate", async (request) => {
    const name = parameter(request, "name");
    const key = readChoice("key", ROTATION.read(bodyOf(request)).key ?? "primary", ["primary", "secondary"]);
    await ownerIn(request, host).change((rules) => {
      const rotated = findRule(rules, name);
      return rules.map((rule) => (rule === rotated ? { ...rule, [`${key}Key`]: host.newKey() } : rule));
    });
    return findRule(viewKeys(request), name);
  });

  app.delete("/keys/:name", async (request) => {
    const owner = ownerIn(request, host);
    const { name } = findRule(owner.rules, parameter(request, "name"));
    if (!owner.entity && pathKey(name) === pathKey(ROOT_RULE_NAME)) throw hostErrors.rootKeyStays(name);
    await owner.change((rules) => rules.filter((rule) => rule.name !== name));
    return { deleted: name };
  });
}

function findRule<Rule extends AuthorizationRule>(rules: readonly Rule[], name: string): Rule {
  const rule = rules.find((candidate) => pathKey(candidate.name) === pathKey(name));
  if (!rule) throw hostErrors.keyNotFound(name);
  return rule;
}

function ownerIn(request: FastifyRequest, host: HostAccess): KeyOwner {
  const namespace = namespaceIn(request, host);
  const { name, tier, authorizationRules } = namespace.description;
  const { entity: path } = QUERY.read(request.query);
  if (path === undefined) {
    return {
      rules: authorizationRules,
      change: (revise) =>
        host.namespaces.update(name, {
          revise: (current) => ({ ...current, authorizationRules: revise(current.authorizationRules) }),
        }),
    };
  }

  if (namespace.description.kind === "Relay") {
    const { hybridConnections } = namespace;
    const connection = hybridConnections.get(readText("entity", path));
    return {
      entity: connection.name,
      rules: connection.authorizationRules,
      change: (revise) =>
        hybridConnections.change(connection.name, (current) => {
          const input = { ...current, authorizationRules: revise(current.authorizationRules) };
          return describeHybridConnection(input, host.newKey);
        }),
    };
  }

  const { admin } = namespace.broker;
  const found = findEntity(admin, ["queue", "topic"], readText("entity", path));
  const entity = found.description as QueueDescription | TopicDescription;
  return {
    entity: entity.name,
    rules: entity.authorizationRules,
    change(revise) {
      const input = { ...entity, authorizationRules: revise(entity.authorizationRules) };
      return admin.update(readEntityForm(entity.kind, input, tier, { newKey: host.newKey }));
    },
  };
}
