/** The resource types that Busway has. */

import { KEY_KINDS } from "./authorization-rule.ts";
import { autoscaleSettingKind } from "./autoscale-setting.ts";
import { queueKind, subscriptionKind, topicKind } from "./entity.ts";
import type { ResourceKind } from "./kind.ts";
import { namespaceKind } from "./namespace.ts";
import { ipFilterRuleKind, networkRuleSetKind } from "./network.ts";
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
];

const BY_TYPE = new Map(KINDS.map((kind) => [kind.type.toLowerCase(), kind]));

export function findKind(type: string): ResourceKind | undefined {
  return BY_TYPE.get(type.toLowerCase());
}
