/** Queues, topics and subscriptions. */

import type { EntityInfo } from "../../../broker/contract.ts";
import { resourceErrors } from "../../../errors/resources.ts";
import { templateErrors } from "../../../errors/templates.ts";
import type { EntityDescription } from "../../../resources/descriptions.ts";
import { readEntityForm } from "../../../resources/entity.ts";
import { type Fields, readAt, readBoolean } from "../../../resources/fields.ts";
import { entityPath, subscriptionPath } from "../../../resources/paths.ts";
import { ENTITY_KINDS, type EntityKind, propertyNames } from "../../../resources/properties.ts";
import { checkEntityQuotas } from "../../../resources/quotas/declaration-checks.ts";
import type { Draft } from "../draft.ts";
import { type NamespaceDraft, WHOLE_LIST } from "../namespace-draft.ts";
import { fromEntityName, type ResourceRef, toEntityName } from "../resource-id.ts";
import {
  checkingProperties,
  Form,
  isoTime,
  NAMESPACE_TYPE,
  type Notes,
  RESOURCE,
  type ResourceKind,
} from "./kind.ts";

export const ENTITY_TYPES = {
  queue: `${NAMESPACE_TYPE}/queues`,
  topic: `${NAMESPACE_TYPE}/topics`,
  subscription: `${NAMESPACE_TYPE}/topics/subscriptions`,
};

const PASSED_OVER = [
  ...[
    "createdAt",
    "updatedAt",
    "accessedAt",
    "sizeInBytes",
    "messageCount",
    "subscriptionCount",
    "countDetails",
  ],
  ...[
    "path",
    "name",
    "entityAvailabilityStatus",
    "isAnonymousAccessible",
    "isExpress",
    "clientAffineProperties",
  ],
  ...["enableSubscriptionPartitioning", "filteringMessagesBeforePublishing", "provisioningState"],
  // Templates often give one kind of entity the properties of another.
  ...propertyNames("queue"),
  ...propertyNames("subscription"),
];

/** The ref may be that of one of the entity's children. */
export function pathOf(kind: EntityKind, { names: [, outer, inner = ""] }: ResourceRef): string {
  return kind === "subscription" ? subscriptionPath(toEntityName(outer), inner) : toEntityName(outer);
}

export function findEntity(kind: EntityKind, draft: Draft, ref: ResourceRef): EntityDescription | undefined {
  const entity = draft.namespaceOf(ref)?.entity(pathOf(kind, ref));
  return entity?.kind === kind ? entity : undefined;
}

/** The entity that a change to one of its children needs. */
export function parentEntity(kind: EntityKind, draft: Draft, ref: ResourceRef): EntityDescription {
  draft.parentOf(ref);
  const entity = findEntity(kind, draft, ref);
  if (!entity) throw templateErrors.noParent(kind, pathOf(kind, ref));
  return entity;
}

function statusOf(kind: EntityKind, info: EntityInfo | undefined) {
  const { active = 0, deadLetter = 0, scheduled = 0, transferDeadLetter = 0, total = 0 } = info?.counts ?? {};
  return {
    createdAt: isoTime(info?.createdAtMs),
    updatedAt: isoTime(info?.updatedAtMs),
    accessedAt: isoTime(info?.accessedAtMs),
    ...(kind === "topic" ? { subscriptionCount: info?.subscriptionCount ?? 0 } : { messageCount: total }),
    ...(kind === "subscription" ? { isClientAffine: false } : { sizeInBytes: info?.sizeInBytes ?? 0 }),
    countDetails: {
      activeMessageCount: active,
      deadLetterMessageCount: deadLetter,
      scheduledMessageCount: scheduled,
      transferMessageCount: 0,
      transferDeadLetterMessageCount: transferDeadLetter,
    },
  };
}

function readSettings(fields: Fields, notes: Notes): Fields {
  const { isClientAffine = false, ...settings } = fields;
  if (readBoolean("isClientAffine", isClientAffine)) {
    notes.unenforced("isClientAffine is true, but every client may receive from the subscription.");
  }
  // Terraform sends 0 for a size that was not given.
  return Object.fromEntries(
    Object.entries(settings).filter(([key, value]) => value !== 0 || !/Size/.test(key)),
  );
}

/** Checks the entity and puts it in the draft. What it has already stays, whatever the quotas have become. */
export function planEntity(kind: EntityKind, input: Fields, namespace: NamespaceDraft): void {
  const { tier, name } = namespace.description;
  checkingProperties(() => {
    const entity = readEntityForm(kind, input, tier, { namespaceName: name });
    checkEntityQuotas(namespace.quotas, entity, namespace.entity(entityPath(entity)));
    namespace.putEntity(entity);
  });
}

/** Undefined for a resource that is no queue, topic or subscription. */
export function entityKindOf({ type }: ResourceKind): EntityKind | undefined {
  return ENTITY_KINDS.find((kind) => ENTITY_TYPES[kind] === type);
}

function entityKind(kind: EntityKind): ResourceKind {
  const settable = propertyNames(kind).filter((name) => name !== "authorizationRules");
  const form = new Form(`a ${kind}`, [...settable, "isClientAffine"], PASSED_OVER);

  return {
    type: ENTITY_TYPES[kind],

    get(draft, ref) {
      const entity = findEntity(kind, draft, ref);
      if (!entity) return undefined;
      const values: Fields = { ...entity };
      return {
        name: fromEntityName(entity.name),
        properties: Object.fromEntries(settable.map((name) => [name, values[name]])),
        status: statusOf(kind, draft.namespaceOf(ref)?.info(pathOf(kind, ref))),
      };
    },

    list(draft, collection) {
      const admin = draft.namespaceOf(collection)?.live?.broker.admin;
      const topic = kind === "subscription" ? findEntity("topic", draft, collection) : undefined;
      const entities =
        kind === "subscription"
          ? topic && admin?.listSubscriptions(topic.name, WHOLE_LIST)
          : admin?.list(kind, WHOLE_LIST);
      return entities?.map(({ description }) => fromEntityName(description.name));
    },

    put(draft, ref, body, notes) {
      const namespace = draft.parentOf(ref);
      const topicName = kind === "subscription" ? parentEntity("topic", draft, ref).name : undefined;
      const current = namespace.entity(pathOf(kind, ref));
      if (current && current.kind !== kind) throw resourceErrors.otherKindExists(current.name, current.kind);

      const { properties = {} } = RESOURCE.read(body, notes);
      const input = {
        // Most versions of Resource Manager's API lack this property, so leaving it out does not erase it.
        userMetadata: current?.userMetadata,
        ...readAt(["properties"], () => readSettings(form.read(properties, notes), notes)),
        name: current?.name ?? toEntityName(ref.names.at(-1)),
        topicName,
        authorizationRules: current?.kind === "subscription" ? undefined : current?.authorizationRules,
      };
      planEntity(kind, input, namespace);
    },

    delete: async (draft, ref) => draft.parentOf(ref).live?.broker.admin.delete(pathOf(kind, ref)),
  };
}

export const queueKind = entityKind("queue");
export const topicKind = entityKind("topic");
export const subscriptionKind = entityKind("subscription");
