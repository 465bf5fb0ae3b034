/** The shared access keys of a namespace, queue or topic. */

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
import { Form, NAMESPACE_TYPE, RESOURCE, type ResourceKind } from "./kind.ts";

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

type Owner = "namespace" | "queue" | "topic";
type Rules = readonly AuthorizationRule[];

export interface KeyKind extends ResourceKind {
  /** With the name of the queue or topic that it opens. */
  find(draft: Draft, ref: ResourceRef): { rule: AuthorizationRule; entity: string | undefined } | undefined;
  /** Creates the rule, or changes it. A key of "" is made anew. */
  change(draft: Draft, ref: ResourceRef, changes: Fields<keyof AuthorizationRule>): void;
}

const isNamedBy = (ref: ResourceRef) => (rule: AuthorizationRule) =>
  sameText(rule.name, ref.names.at(-1) ?? "");

function keyKind(owner: Owner): KeyKind {
  function holderOf(draft: Draft, ref: ResourceRef) {
    const holder =
      owner === "namespace" ? draft.namespaceOf(ref)?.description : findEntity(owner, draft, ref);
    return holder && "authorizationRules" in holder ? holder : undefined;
  }

  function plan(draft: Draft, ref: ResourceRef, revise: (rules: Rules) => Rules): void {
    const namespace = draft.parentOf(ref);
    const { description } = namespace;
    const holder = owner === "namespace" ? description : parentEntity(owner, draft, ref);
    const input = { ...holder, authorizationRules: revise(holderOf(draft, ref)?.authorizationRules ?? []) };
    if (owner !== "namespace") planEntity(owner, input, namespace);
    else namespace.revise(describeNamespace(input, draft.estate.newKey, description, namespace.quotas));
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
    type: `${owner === "namespace" ? NAMESPACE_TYPE : ENTITY_TYPES[owner]}/authorizationRules`,

    find(draft, ref) {
      const holder = holderOf(draft, ref);
      const rule = holder?.authorizationRules.find(isNamedBy(ref));
      return rule && { rule, entity: owner === "namespace" ? undefined : holder?.name };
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
      const without = (rules: Rules) => rules.filter((rule) => !isNamedBy(ref)(rule));
      const { description, live } = draft.parentOf(ref);
      if (owner === "namespace") {
        if (sameText(ref.names.at(-1) ?? "", ROOT_RULE_NAME)) throw hostErrors.rootKeyStays(ROOT_RULE_NAME);
        return draft.estate.update(description.name, (current) => ({
          ...current,
          authorizationRules: without(current.authorizationRules),
        }));
      }
      const entity = parentEntity(owner, draft, ref);
      if (entity.kind === "subscription") return;
      return live?.broker.admin.update({ ...entity, authorizationRules: without(entity.authorizationRules) });
    },
  };
  return kind;
}

export const KEY_KINDS = {
  namespace: keyKind("namespace"),
  queue: keyKind("queue"),
  topic: keyKind("topic"),
};
