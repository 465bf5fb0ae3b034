/** The shared access keys of a namespace, queue, topic or hybrid connection. */

import { hostErrors } from "../../../errors/host.ts";
import { ResourceError } from "../../../errors/resources.ts";
import { RIGHTS, readAuthorizationRules } from "../../../resources/authorization-rules.ts";
import type { AuthorizationRule } from "../../../resources/descriptions.ts";
import { type Fields, readAt } from "../../../resources/fields.ts";
import { describeNamespace, ROOT_RULE_NAME } from "../../../resources/namespace.ts";
import { sameText } from "../../language/values.ts";
import type { Draft } from "../draft.ts";
import type { ResourceRef } from "../resource-id.ts";
import { ENTITY_TYPES, findEntity, parentEntity, planEntity } from "./entity.ts";
import {
  findHybridConnection,
  hybridConnectionKind,
  parentHybridConnection,
  planHybridConnection,
} from "./hybrid-connection.ts";
import { Form, NAMESPACE_TYPE, RELAY_TYPE, RESOURCE, type ResourceKind } from "./kind.ts";

// Resource Manager once took keys here, and now ignores them.
const PROPERTIES = new Form(
  "an authorization rule",
  ["rights"],
  [
    "keyName",
    "claimType",
    "claimValue",
    "primaryKey",
    "secondaryKey",
    "revision",
    "createdTime",
    "modifiedTime",
  ],
);

type Rules = readonly AuthorizationRule[];

/** One type of resource that has keys. A ref is that of one of the keys. */
interface Owner {
  readonly type: string;
  readonly isNamespace?: true;
  find(draft: Draft, ref: ResourceRef): { name: string; authorizationRules: Rules } | undefined;
  plan(draft: Draft, ref: ResourceRef, rules: Rules): void;
  /** Takes effect at once. */
  store(draft: Draft, ref: ResourceRef, revise: (rules: Rules) => Rules): Promise<unknown>;
}

export interface KeyKind extends ResourceKind {
  /** With the name of the entity that it opens. */
  find(draft: Draft, ref: ResourceRef): { rule: AuthorizationRule; entity: string | undefined } | undefined;
  /** Creates the rule, or changes it. A key of "" is made anew. */
  change(draft: Draft, ref: ResourceRef, changes: Fields<keyof AuthorizationRule>): void;
}

const isNamedBy = (ref: ResourceRef) => (rule: AuthorizationRule) =>
  sameText(rule.name, ref.names.at(-1) ?? "");

function namespaceOwner(type: string): Owner {
  return {
    type,
    isNamespace: true,
    find: (draft, ref) => draft.namespaceOf(ref)?.description,
    plan(draft, ref, authorizationRules) {
      const namespace = draft.parentOf(ref);
      const { description, quotas } = namespace;
      const input = { ...description, authorizationRules };
      namespace.revise(describeNamespace(input, draft.estate.newKey, description, quotas));
    },
    store: (draft, ref, revise) =>
      draft.estate.update(draft.parentOf(ref).description.name, (current) => ({
        ...current,
        authorizationRules: revise(current.authorizationRules),
      })),
  };
}

function entityOwner(kind: "queue" | "topic"): Owner {
  return {
    type: ENTITY_TYPES[kind],
    find(draft, ref) {
      const entity = findEntity(kind, draft, ref);
      return entity?.kind === "subscription" ? undefined : entity;
    },
    plan(draft, ref, authorizationRules) {
      planEntity(kind, { ...parentEntity(kind, draft, ref), authorizationRules }, draft.parentOf(ref));
    },
    async store(draft, ref, revise) {
      const entity = parentEntity(kind, draft, ref);
      if (entity.kind === "subscription") return;
      const authorizationRules = revise(entity.authorizationRules);
      await draft.parentOf(ref).live?.broker.admin.update({ ...entity, authorizationRules });
    },
  };
}

const hybridConnectionOwner: Owner = {
  type: hybridConnectionKind.type,
  find: findHybridConnection,
  plan(draft, ref, authorizationRules) {
    planHybridConnection(draft, ref, { ...parentHybridConnection(draft, ref), authorizationRules });
  },
  async store(draft, ref, revise) {
    const current = parentHybridConnection(draft, ref);
    const authorizationRules = revise(current.authorizationRules);
    await draft.parentOf(ref).live?.hybridConnections.put([{ ...current, authorizationRules }]);
  },
};

function keyKind(owner: Owner): KeyKind {
  const holderOf = owner.find;

  function plan(draft: Draft, ref: ResourceRef, revise: (rules: Rules) => Rules): void {
    owner.plan(draft, ref, revise(holderOf(draft, ref)?.authorizationRules ?? []));
  }

  function readRule(input: Fields, draft: Draft): AuthorizationRule[] {
    try {
      return readAuthorizationRules([input], draft.estate.newKey);
    } catch (error) {
      if (!(error instanceof ResourceError)) throw error;
      throw new ResourceError(error.reason, {
        path: error.path[2] === "name" ? ["name"] : ["properties", "rights"],
      });
    }
  }

  const kind: KeyKind = {
    type: `${owner.type}/authorizationRules`,

    find(draft, ref) {
      const holder = holderOf(draft, ref);
      const rule = holder?.authorizationRules.find(isNamedBy(ref));
      return rule && { rule, entity: owner.isNamespace ? undefined : holder?.name };
    },

    get(draft, ref) {
      const rule = kind.find(draft, ref)?.rule;
      return (
        rule && {
          name: rule.name,
          properties: { rights: RIGHTS.filter((right) => rule.rights.includes(right)) },
        }
      );
    },

    list: (draft, collection) => holderOf(draft, collection)?.authorizationRules.map(({ name }) => name),

    change(draft, ref, changes) {
      plan(draft, ref, (rules) => {
        const index = rules.findIndex(isNamedBy(ref));
        const read = readRule({ name: ref.names.at(-1), ...rules[index], ...changes }, draft);
        const changed = read.map((rule) => ({
          ...rule,
          rights: RIGHTS.filter((right) => rule.rights.includes(right)),
        }));
        return index < 0 ? [...rules, ...changed] : rules.toSpliced(index, 1, ...changed);
      });
    },

    put(draft, ref, body, notes) {
      const { properties = {} } = RESOURCE.read(body, notes);
      const { rights } = readAt(["properties"], () => PROPERTIES.read(properties, notes));
      kind.change(draft, ref, { rights });
    },

    async delete(draft, ref) {
      if (owner.isNamespace && sameText(ref.names.at(-1) ?? "", ROOT_RULE_NAME)) {
        throw hostErrors.rootKeyStays(ROOT_RULE_NAME);
      }
      await owner.store(draft, ref, (rules) => rules.filter((rule) => !isNamedBy(ref)(rule)));
    },
  };
  return kind;
}

export const KEY_KINDS = {
  namespace: keyKind(namespaceOwner(NAMESPACE_TYPE)),
  queue: keyKind(entityOwner("queue")),
  topic: keyKind(entityOwner("topic")),
  relayNamespace: keyKind(namespaceOwner(RELAY_TYPE)),
  hybridConnection: keyKind(hybridConnectionOwner),
};
