/** The resource types that Busway has. */

import { KEY_KINDS } from "./authorization-rule.ts";
import { autoscaleSettingKind } from "./autoscale-setting.ts";
import { queueKind, subscriptionKind, topicKind } from "./entity.ts";
import { hybridConnectionKind } from "./hybrid-connection.ts";
import type { ResourceKind } from "./kind.ts";
import { namespaceKind, relayNamespaceKind } from "./namespace.ts";
import { ipFilterRuleKind, networkRuleSetKind, relayRuleSetKind } from "./network.ts";
import { ruleKind } from "./rule.ts";

/** Each before its children. */
export const KINDS: readonly ResourceKind[] = [
  namespaceKind,
  KEY_KINDS.namespace,
  networkRuleSetKind,
  ipFilterRuleKind,
  queueKind,
  KEY_KINDS.queue,
  topicKind,
  KEY_KINDS.topic,
  subscriptionKind,
  ruleKind,
  autoscaleSettingKind,
  relayNamespaceKind,
  KEY_KINDS.relayNamespace,
  relayRuleSetKind,
  hybridConnectionKind,
  KEY_KINDS.hybridConnection,
];

const BY_TYPE = new Map(KINDS.map((kind) => [kind.type.toLowerCase(), kind]));

export function findKind(type: string): ResourceKind | undefined {
  return BY_TYPE.get(type.toLowerCase());
}
