/** What a program may pass to declare resources. Whatever is left out takes Azure's default. */

import type { CorrelationFilter, RuleValue } from "../rules/description.ts";
import type {
  AuthorizationRule,
  NamespaceKind,
  QueueDescription,
  SubscriptionDescription,
  Tier,
  TopicDescription,
} from "./descriptions.ts";
import type { QuotaPreset } from "./quotas/packs.ts";

type Settings<Description> = { readonly name: string } & Partial<
  Omit<Description, "kind" | "name" | "topicName" | "authorizationRules">
>;

export type AuthorizationRuleInput = Pick<AuthorizationRule, "name" | "rights"> & Partial<AuthorizationRule>;

export interface NamespaceInput {
  readonly name: string;
  /** Left out, it is Relay if the namespace is given hybrid connections, and otherwise Service Bus. */
  readonly kind?: NamespaceKind | Lowercase<NamespaceKind>;
  readonly tier?: Tier | Lowercase<Tier>;
  readonly units?: number;
  readonly tags?: Readonly<Record<string, string | number>>;
  readonly authorizationRules?: readonly AuthorizationRuleInput[];
}

/** Short forms of a namespace's tags. */
export interface ConnectionSettingsInput {
  readonly connectionQuota?: number | "unlimited";
  readonly connectionPack?: number | "none";
  readonly quotaPreset?: QuotaPreset;
}

export type RuleValuesInput = Readonly<Record<string, string | number | bigint | boolean | Date | RuleValue>>;

/** The expression alone, or with parameters under our names or the JavaScript SDK's. */
export type SqlInput =
  | string
  | { readonly kind?: "sql"; readonly expression: string; readonly parameters?: RuleValuesInput }
  | { readonly sqlExpression: string; readonly sqlParameters?: RuleValuesInput };

export interface CorrelationFilterInput extends Partial<Omit<CorrelationFilter, "properties">> {
  readonly properties?: RuleValuesInput;
  /** The JavaScript SDK's name for `label`. */
  readonly subject?: string;
  /** The JavaScript SDK's name for `properties`. */
  readonly applicationProperties?: RuleValuesInput;
}

export interface RuleInput {
  readonly name: string;
  /** Left out, the rule matches every message. */
  readonly filter?: SqlInput | CorrelationFilterInput | { readonly kind: "true" | "false" };
  readonly action?: SqlInput;
}

export interface QueueInput extends Settings<QueueDescription> {
  readonly authorizationRules?: readonly AuthorizationRuleInput[];
}

export interface SubscriptionInput extends Settings<SubscriptionDescription> {
  /** The whole set, so an empty list matches nothing. Left out, a new subscription gets `$Default`. */
  readonly rules?: readonly RuleInput[];
}

export interface TopicInput extends Settings<TopicDescription> {
  readonly authorizationRules?: readonly AuthorizationRuleInput[];
  readonly subscriptions?: readonly SubscriptionInput[];
}

export interface HybridConnectionInput {
  readonly name: string;
  /** False lets anyone send. Left out, it is true. */
  readonly requiresClientAuthorization?: boolean;
  readonly userMetadata?: string;
  readonly authorizationRules?: readonly AuthorizationRuleInput[];
}

export interface EntitiesInput {
  readonly queues?: readonly QueueInput[];
  readonly topics?: readonly TopicInput[];
}
