/** What the entities of a namespace are. Every description is plain JSON, with Resource Manager's names. */

import type { RuleDescription } from "../rules/description.ts";
import type { Placement } from "./placement.ts";

/** An ISO 8601 duration, such as `PT1M`. */
export type Duration = string;
export type Tier = "Basic" | "Standard" | "Premium";
export type NamespaceKind = "ServiceBus" | "Relay";
export type Right = "Send" | "Listen" | "Manage";
export type EntityStatus = "Active" | "Disabled" | "SendDisabled" | "ReceiveDisabled";

export interface AuthorizationRule {
  readonly name: string;
  readonly rights: readonly Right[];
  readonly primaryKey: string;
  readonly secondaryKey: string;
}

export type Tags = Readonly<Record<string, string>>;

export interface NamespaceDescription extends Placement {
  readonly name: string;
  /** A Relay namespace holds hybrid connections and nothing else. Left out, it is one of Service Bus. */
  readonly kind?: "Relay";
  readonly tier: Tier;
  /** Messaging units; only Premium has them. */
  readonly units?: number;
  /** Left out when there are none. Those that begin `busway.` hold what Azure has no field for. */
  readonly tags?: Tags;
  readonly authorizationRules: readonly AuthorizationRule[];
}

interface CommonProperties {
  readonly name: string;
  readonly status: EntityStatus;
  readonly defaultMessageTimeToLive: Duration;
  readonly autoDeleteOnIdle: Duration;
  readonly enableBatchedOperations: boolean;
  readonly userMetadata?: string;
}

/** Of the entities that take sends. */
interface SendProperties {
  readonly maxSizeInMegabytes: number;
  readonly maxMessageSizeInKilobytes: number;
  readonly requiresDuplicateDetection: boolean;
  readonly duplicateDetectionHistoryTimeWindow: Duration;
  readonly enablePartitioning: boolean;
  readonly enableExpress: boolean;
  readonly supportOrdering: boolean;
  readonly authorizationRules: readonly AuthorizationRule[];
}

/** Of the entities that are received from. */
interface ReceiveProperties {
  readonly lockDuration: Duration;
  readonly maxDeliveryCount: number;
  readonly requiresSession: boolean;
  readonly deadLetteringOnMessageExpiration: boolean;
  /** The name of a queue or topic in the same namespace, never a URL. */
  readonly forwardTo?: string;
  readonly forwardDeadLetteredMessagesTo?: string;
}

export interface QueueDescription extends CommonProperties, SendProperties, ReceiveProperties {
  readonly kind: "queue";
}

export interface TopicDescription extends CommonProperties, SendProperties {
  readonly kind: "topic";
}

export interface SubscriptionDescription extends CommonProperties, ReceiveProperties {
  readonly kind: "subscription";
  readonly topicName: string;
  readonly deadLetteringOnFilterEvaluationExceptions: boolean;
}

export type EntityDescription = QueueDescription | TopicDescription | SubscriptionDescription;

/** An entity as a file declares it. */
export interface EntityDeclaration {
  readonly description: EntityDescription;
  /** A subscription's whole set of rules. Left out, a new one gets `$Default` and an old one keeps its own. */
  readonly rules?: readonly RuleDescription[];
}
