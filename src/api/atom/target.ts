/** What an administration URL names. No queue or topic has `/Subscriptions` in its name, or begins with `$`. */

export type Target =
  | { readonly kind: "namespace" }
  | { readonly kind: "entities"; readonly of: "queue" | "topic" }
  | { readonly kind: "hybridConnections" }
  | { readonly kind: "subscriptions"; readonly topicName: string }
  | { readonly kind: "rules"; readonly subscriptionPath: string }
  | EntityTarget
  | RuleTarget;

export interface EntityTarget {
  readonly kind: "entity";
  readonly name: string;
  /** Set for a subscription. */
  readonly topicName?: string;
}

export interface RuleTarget {
  readonly kind: "rule";
  readonly subscriptionPath: string;
  readonly name: string;
}

const FIXED_TARGETS = new Map<string, Target>([
  ["$namespaceinfo", { kind: "namespace" }],
  ["$resources/queues", { kind: "entities", of: "queue" }],
  ["$resources/topics", { kind: "entities", of: "topic" }],
  ["$resources/hybridconnections", { kind: "hybridConnections" }],
]);

/** Takes a bare path. One that fits no other form is a queue's or topic's name, to be judged as such. */
export function parseTarget(path: string): Target {
  const fixed = FIXED_TARGETS.get(path.toLowerCase());
  if (fixed) return fixed;

  const segments = path.split("/");
  const at = segments.findIndex((segment, index) => index > 0 && segment.toLowerCase() === "subscriptions");
  if (at === -1) return { kind: "entity", name: path };

  const topicName = segments.slice(0, at).join("/");
  const [name, keyword, ...ruleName] = segments.slice(at + 1);
  if (name === undefined) return { kind: "subscriptions", topicName };
  if (keyword?.toLowerCase() !== "rules") {
    return { kind: "entity", topicName, name: segments.slice(at + 1).join("/") };
  }

  const subscriptionPath = segments.slice(0, at + 2).join("/");
  if (ruleName.length === 0) return { kind: "rules", subscriptionPath };
  return { kind: "rule", subscriptionPath, name: ruleName.join("/") };
}
