/** Queues, topics and subscriptions. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import type { EntityInfo, MessageCounts } from "../../broker/contract.ts";
import { hostErrors } from "../../errors/host.ts";
import type { EntityDescription } from "../../resources/descriptions.ts";
import { readEntityForm } from "../../resources/entity.ts";
import { readList, withChanges } from "../../resources/fields.ts";
import { entityPath, subscriptionPath } from "../../resources/paths.ts";
import type { EntityKind } from "../../resources/properties.ts";
import { ENTITY_KINDS } from "../../resources/properties.ts";
import { respellEntity } from "../../resources/respell.ts";
import { readRuleForm } from "../../resources/rule.ts";
import { bodyOf, findEntity, type HostAccess, namespaceIn, pageOf, parameter } from "./request.ts";

const COLLECTIONS: Record<EntityKind, string> = {
  queue: "/queues",
  topic: "/topics",
  subscription: "/topics/:topic/subscriptions",
};

/** Beside these it has the entity's properties, but for its keys, which have routes of their own. */
export interface EntityView {
  readonly name: string;
  readonly status: string;
  readonly counts: MessageCounts;
  readonly sizeInBytes: number;
  readonly subscriptionCount?: number;
  readonly createdAt: string;
  readonly updatedAt: string;
  readonly accessedAt: string | null;
}

export function entityRoutes(app: FastifyInstance, host: HostAccess): void {
  for (const kind of ENTITY_KINDS) addRoutes(app, host, kind);
}

function addRoutes(app: FastifyInstance, host: HostAccess, kind: EntityKind): void {
  const collection = COLLECTIONS[kind];
  const adminOf = (request: FastifyRequest) => namespaceIn(request, host).broker.admin;
  const topicNameIn = (request: FastifyRequest) =>
    findEntity(adminOf(request), ["topic"], parameter(request, "topic")).description.name;

  function entityIn(request: FastifyRequest): EntityInfo {
    const name = parameter(request, "name");
    const path = kind === "subscription" ? subscriptionPath(topicNameIn(request), name) : name;
    return findEntity(adminOf(request), [kind], path);
  }

  function describe(request: FastifyRequest, input: object): EntityDescription {
    const { description, respell } = namespaceIn(request, host);
    const { name, tier } = description;
    const parent = kind === "subscription" ? { topicName: topicNameIn(request) } : {};
    return readEntityForm(kind, { ...respellEntity(kind, { ...input }, respell), ...parent }, tier, {
      newKey: host.newKey,
      namespaceName: name,
    });
  }

  app.get(collection, async (request) => {
    const [admin, page] = [adminOf(request), pageOf(request)];
    if (kind === "subscription") return admin.listSubscriptions(topicNameIn(request), page).map(viewEntity);
    return admin.list(kind, page).map(viewEntity);
  });

  app.get(`/defaults${collection}`, async (request) => {
    const {
      name: _name,
      authorizationRules: _keys,
      ...defaults
    } = { authorizationRules: [], ...describe(request, { name: "new" }) };
    return defaults;
  });

  app.post(collection, async (request, reply) => {
    const { rules, ...properties } = bodyOf(request);
    const hasRules = kind === "subscription" && rules !== undefined;
    const created = await adminOf(request).create({
      description: describe(request, hasRules ? properties : bodyOf(request)),
      rules: hasRules ? readList("rules", rules, readRuleForm) : undefined,
    });
    return reply.code(201).send(viewEntity(created));
  });

  app.get(`${collection}/:name`, async (request) => viewEntity(entityIn(request)));

  app.patch(`${collection}/:name`, async (request) => {
    const previous = entityIn(request).description;
    const next = describe(request, withChanges(previous, bodyOf(request)));
    if (next.name !== previous.name) throw hostErrors.nameIsFixed(previous.name);
    return viewEntity(await adminOf(request).update(next));
  });

  app.delete(`${collection}/:name`, async (request) => {
    const path = entityPath(entityIn(request).description);
    await adminOf(request).delete(path);
    return { deleted: path };
  });
}

export function viewEntity(entity: EntityInfo): EntityView {
  const { description, counts, sizeInBytes, subscriptionCount, accessedAtMs } = entity;
  const { authorizationRules: _keys, ...properties } = { authorizationRules: [], ...description };
  return {
    ...properties,
    counts,
    sizeInBytes,
    ...(description.kind === "topic" && { subscriptionCount }),
    createdAt: new Date(entity.createdAtMs).toISOString(),
    updatedAt: new Date(entity.updatedAtMs).toISOString(),
    accessedAt: accessedAtMs === undefined ? null : new Date(accessedAtMs).toISOString(),
  };
}
