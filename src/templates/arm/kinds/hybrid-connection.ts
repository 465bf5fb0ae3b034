import { templateErrors } from "../../../errors/templates.ts";
import { type Fields, readAt } from "../../../resources/fields.ts";
import { checkHybridConnection, describeHybridConnection } from "../../../resources/hybrid-connection.ts";
import type { Draft } from "../draft.ts";
import { fromEntityName, type ResourceRef, toEntityName } from "../resource-id.ts";
import { checkingProperties, Form, isoTime, RELAY_TYPE, RESOURCE, type ResourceKind } from "./kind.ts";

const PROPERTIES = new Form(
  "a hybrid connection",
  ["requiresClientAuthorization", "userMetadata"],
  ["createdAt", "updatedAt", "listenerCount", "path", "provisioningState"],
);

/** The ref may be that of one of its keys. */
const nameOf = ({ names }: ResourceRef) => toEntityName(names[1]);

export function findHybridConnection(draft: Draft, ref: ResourceRef) {
  return draft.namespaceOf(ref)?.hybridConnection(nameOf(ref));
}

export function parentHybridConnection(draft: Draft, ref: ResourceRef) {
  const parent = draft.parentOf(ref).hybridConnection(nameOf(ref));
  if (!parent) throw templateErrors.noParent("hybrid connection", nameOf(ref));
  return parent;
}

/** Checks the hybrid connection and puts it in the draft. */
export function planHybridConnection(draft: Draft, ref: ResourceRef, input: Fields): void {
  const namespace = draft.parentOf(ref);
  checkingProperties(() => {
    const description = describeHybridConnection(input, draft.estate.newKey);
    checkHybridConnection(namespace.quotas, description, namespace.hybridConnection(description.name));
    namespace.putHybridConnection(description);
  });
}

export const hybridConnectionKind: ResourceKind = {
  type: `${RELAY_TYPE}/hybridConnections`,

  get(draft, ref) {
    const description = findHybridConnection(draft, ref);
    if (!description) return undefined;
    const { name, requiresClientAuthorization, userMetadata } = description;
    const live = draft.namespaceOf(ref)?.live;
    const stored = live?.hybridConnections.find(name);
    return {
      name: fromEntityName(name),
      properties: { requiresClientAuthorization, userMetadata },
      status: {
        createdAt: isoTime(stored?.createdAtMs),
        updatedAt: isoTime(stored?.updatedAtMs),
        listenerCount: live?.relay.counts(name).listeners ?? 0,
      },
    };
  },

  list(draft, collection) {
    const stored = draft.namespaceOf(collection)?.live?.hybridConnections.list();
    return stored?.map(({ name }) => fromEntityName(name));
  },

  put(draft, ref, body, notes) {
    const current = findHybridConnection(draft, ref);
    const { properties = {} } = RESOURCE.read(body, notes);
    planHybridConnection(draft, ref, {
      ...readAt(["properties"], () => PROPERTIES.read(properties, notes)),
      name: current?.name ?? nameOf(ref),
      authorizationRules: current?.authorizationRules,
    });
  },

  delete: async (draft, ref) => draft.parentOf(ref).live?.hybridConnections.delete(nameOf(ref)),
};
