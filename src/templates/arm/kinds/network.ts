/** A namespace's network rule set, and the IP filter rules that came before it. */

import { resourceErrors } from "../../../errors/resources.ts";
import { templateErrors } from "../../../errors/templates.ts";
import { readAt, readBoolean, readChoice, readList, readText } from "../../../resources/fields.ts";
import { readName } from "../../../resources/names.ts";
import {
  countNetworkRules,
  type IpFilterRule,
  isEnforced,
  type NetworkRuleSet,
  type NetworkRules,
  readIpMask,
} from "../../../resources/network.ts";
import { areEqual, member, sameText, toText } from "../../language/values.ts";
import type { Draft } from "../draft.ts";
import type { NamespaceDraft } from "../namespace-draft.ts";
import type { ResourceRef } from "../resource-id.ts";
import { Form, NAMESPACE_TYPE, type Notes, RELAY_TYPE, RESOURCE, type ResourceKind } from "./kind.ts";
import { readPublicAccess } from "./namespace.ts";

const RULE_SET_NAME = "default";
const RULE_SET = new Form(
  "a network rule set",
  ["defaultAction", "ipRules", "virtualNetworkRules", "publicNetworkAccess", "trustedServiceAccessEnabled"],
  ["provisioningState"],
);
const IP_RULE = new Form("an IP rule", ["ipMask", "action"]);
const IP_FILTER_RULE = new Form("an IP filter rule", ["ipMask", "action"], ["filterName"]);

const OPEN: NetworkRuleSet = {
  defaultAction: "Allow",
  ipMasks: [],
  subnetIds: [],
  publicNetworkAccess: "Enabled",
  trustedServiceAccessEnabled: false,
};

function readRuleSet(input: unknown, apiVersion: string, notes: Notes): NetworkRuleSet {
  const fields = RULE_SET.read(input, notes);
  const ipMasks = readList("ipRules", fields.ipRules, (rule) => {
    const { ipMask, action = "Allow" } = IP_RULE.read(rule, notes);
    readChoice("action", action, ["Allow"]);
    return readIpMask(ipMask);
  });
  const subnetIds = readList("virtualNetworkRules", fields.virtualNetworkRules, (rule) => {
    return readText("subnet", member(member(rule, "subnet"), "id"));
  });

  // Azure's default changed from Deny to Allow with this version.
  const usualAction = apiVersion < "2021-06" ? "Deny" : "Allow";
  return {
    defaultAction: readChoice("defaultAction", fields.defaultAction ?? usualAction, ["Allow", "Deny"]),
    ipMasks,
    subnetIds,
    publicNetworkAccess: readPublicAccess(fields.publicNetworkAccess, notes),
    trustedServiceAccessEnabled: readBoolean(
      "trustedServiceAccessEnabled",
      fields.trustedServiceAccessEnabled ?? false,
    ),
  };
}

function noteGaps(ruleSet: NetworkRuleSet, notes: Notes): void {
  const { defaultAction, ipMasks, subnetIds } = ruleSet;
  if (subnetIds.length > 0) {
    const effect = isEnforced(ruleSet) ? "Only the IP rules admit a client" : "Every address may connect";
    notes.unenforced(`virtualNetworkRules are set, but Busway knows no virtual networks. ${effect}.`);
  } else if (defaultAction === "Deny" && ipMasks.length === 0) {
    notes.unenforced("defaultAction is Deny, but with no IP rule every address may connect, as in Azure.");
  }
  if (defaultAction === "Allow" && ipMasks.length > 0) {
    notes.unenforced("The IP rules have no effect, as in Azure, until defaultAction is Deny.");
  }
}

function setNetwork(namespace: NamespaceDraft, changes: NetworkRules): void {
  const { description, quotas } = namespace;
  const use = countNetworkRules(description.network);
  const wanted = countNetworkRules({ ...description.network, ...changes });
  const limit = quotas.limits.networkRules;
  if (wanted > use && wanted > limit) {
    const error = resourceErrors.invalidValue("ipRules", wanted, `at most ${limit} rules`);
    throw quotas.refusal("networkRules", { use, wanted }, error);
  }
  namespace.revise(withNetwork(description, changes));
}

/** Leaves out what restricts nothing, so that an open namespace has no rules to consult. */
function withNetwork(
  { network: before, ...description }: NamespaceDraft["description"],
  changes: NetworkRules,
) {
  const { ruleSet = OPEN, ipFilterRules = [] } = { ...before, ...changes };
  const network = {
    ...(!areEqual(ruleSet, OPEN) && { ruleSet }),
    ...(ipFilterRules.length > 0 && { ipFilterRules }),
  };
  return Object.keys(network).length === 0 ? description : { ...description, network };
}

function storeNetwork(draft: Draft, ref: ResourceRef, changes: NetworkRules): Promise<unknown> {
  return draft.estate.update(draft.parentOf(ref).description.name, (current) =>
    withNetwork(current, changes),
  );
}

export const networkRuleSetKind: ResourceKind = {
  type: `${NAMESPACE_TYPE}/networkRuleSets`,

  get(draft, ref) {
    const description = draft.namespaceOf(ref)?.description;
    if (!description || !sameText(ref.names[1] ?? "", RULE_SET_NAME)) return undefined;
    const { ipMasks, subnetIds, ...others } = description.network?.ruleSet ?? OPEN;
    const ipRules = ipMasks.map((ipMask) => ({ ipMask, action: "Allow" }));
    const virtualNetworkRules = subnetIds.map((id) => ({ subnet: { id } }));
    return { name: RULE_SET_NAME, properties: { ...others, ipRules, virtualNetworkRules } };
  },

  list: (draft, collection) => draft.namespaceOf(collection) && [RULE_SET_NAME],

  put(draft, ref, body, notes) {
    const [, name = ""] = ref.names;
    if (!sameText(name, RULE_SET_NAME)) throw templateErrors.ruleSetName(name);
    const { properties = {}, apiVersion = "latest" } = RESOURCE.read(body, notes);
    const ruleSet = readAt(["properties"], () => readRuleSet(properties, toText(apiVersion), notes));
    noteGaps(ruleSet, notes);
    setNetwork(draft.parentOf(ref), { ruleSet });
  },

  delete: (draft, ref) => storeNetwork(draft, ref, { ruleSet: OPEN }),
};

export const relayRuleSetKind: ResourceKind = {
  ...networkRuleSetKind,
  type: `${RELAY_TYPE}/networkRuleSets`,
};

function filterRulesOf(draft: Draft, ref: ResourceRef): readonly IpFilterRule[] | undefined {
  const description = draft.namespaceOf(ref)?.description;
  return description && (description.network?.ipFilterRules ?? []);
}

const isNamedBy = (ref: ResourceRef) => (rule: IpFilterRule) => sameText(rule.name, ref.names[1] ?? "");

export const ipFilterRuleKind: ResourceKind = {
  type: `${NAMESPACE_TYPE}/ipFilterRules`,

  get(draft, ref) {
    const rule = filterRulesOf(draft, ref)?.find(isNamedBy(ref));
    return (
      rule && {
        name: rule.name,
        properties: { filterName: rule.name, ipMask: rule.ipMask, action: rule.action },
      }
    );
  },

  list: (draft, collection) => filterRulesOf(draft, collection)?.map(({ name }) => name),

  put(draft, ref, body, notes) {
    const namespace = draft.parentOf(ref);
    const { properties = {} } = RESOURCE.read(body, notes);
    const name = readName(ref.names[1]);
    const rule = readAt(["properties"], () => {
      const { ipMask, action } = IP_FILTER_RULE.read(properties, notes);
      return { name, ipMask: readIpMask(ipMask), action: readChoice("action", action, ["Accept", "Reject"]) };
    });
    const rules = filterRulesOf(draft, ref) ?? [];
    const index = rules.findIndex(isNamedBy(ref));
    const ipFilterRules = index < 0 ? [...rules, rule] : rules.with(index, rule);
    setNetwork(namespace, { ipFilterRules });
  },

  delete(draft, ref) {
    const ipFilterRules = filterRulesOf(draft, ref)?.filter((rule) => !isNamedBy(ref)(rule));
    return storeNetwork(draft, ref, { ipFilterRules });
  },
};
