/** An autoscale setting once it is read: Azure's schema, with its defaults filled in and its counts as numbers. */

import type { Duration } from "../../resources/descriptions.ts";

export const SETTING_TYPE = "Microsoft.Insights/autoscaleSettings";

/** Azure's limits. */
export const PROFILES_MAX = 20;
export const RULES_MAX = 10;

export const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"] as const;
export const STATISTICS = ["Average", "Min", "Max", "Sum", "Count"] as const;
export const AGGREGATIONS = ["Average", "Minimum", "Maximum", "Total", "Count", "Last"] as const;
export const OPERATORS = [
  "Equals",
  "NotEquals",
  "GreaterThan",
  "GreaterThanOrEqual",
  "LessThan",
  "LessThanOrEqual",
] as const;
export const DIMENSION_OPERATORS = ["Equals", "NotEquals"] as const;
export const DIRECTIONS = ["None", "Increase", "Decrease"] as const;
export const ACTION_TYPES = [
  "ChangeCount",
  "PercentChangeCount",
  "ExactCount",
  "ServiceAllowedNextValue",
] as const;
export const SCALE_MODES = ["Disabled", "ForecastOnly", "Enabled"] as const;

export type Day = (typeof DAYS)[number];
export type Statistic = (typeof STATISTICS)[number];
export type Aggregation = (typeof AGGREGATIONS)[number];
export type Operator = (typeof OPERATORS)[number];
export type Direction = (typeof DIRECTIONS)[number];
export type TextMap = Readonly<Record<string, string>>;

/** A setting with what Resource Manager keeps around it. A bare setting has no name. */
export interface SettingResource {
  readonly name?: string;
  readonly location?: string;
  readonly tags: TextMap;
  readonly setting: Setting;
}

export interface Setting {
  readonly name?: string;
  readonly enabled: boolean;
  readonly targetResourceUri?: string;
  readonly targetResourceLocation?: string;
  readonly profiles: readonly Profile[];
  readonly notifications: readonly Notification[];
  readonly predictiveAutoscalePolicy?: PredictivePolicy;
}

export interface Profile {
  readonly name: string;
  readonly capacity: Capacity;
  readonly rules: readonly Rule[];
  readonly fixedDate?: FixedDate;
  readonly recurrence?: Recurrence;
}

export interface Capacity {
  readonly minimum: number;
  readonly maximum: number;
  readonly default: number;
}

export interface FixedDate {
  /** A Windows id. With it, the digits of `start` and `end` are local time, whatever their suffix. */
  readonly timeZone?: string;
  readonly start: string;
  readonly end: string;
}

export interface Recurrence {
  readonly frequency: "Week";
  readonly schedule: Schedule;
}

export interface Schedule {
  readonly timeZone: string;
  readonly days: readonly Day[];
  readonly hours: readonly number[];
  readonly minutes: readonly number[];
}

export interface Rule {
  readonly metricTrigger: MetricTrigger;
  readonly scaleAction: ScaleAction;
}

export interface MetricTrigger {
  readonly metricName: string;
  readonly metricNamespace?: string;
  readonly metricResourceUri: string;
  readonly metricResourceLocation?: string;
  readonly timeGrain: Duration;
  readonly statistic: Statistic;
  readonly timeWindow: Duration;
  readonly timeAggregation: Aggregation;
  readonly operator: Operator;
  readonly threshold: number;
  readonly dimensions: readonly Dimension[];
  readonly dividePerInstance: boolean;
}

/** Azure capitalises these keys, and no others. */
export interface Dimension {
  readonly DimensionName: string;
  readonly Operator: (typeof DIMENSION_OPERATORS)[number];
  readonly Values: readonly string[];
}

export interface ScaleAction {
  readonly direction: Direction;
  readonly type: (typeof ACTION_TYPES)[number];
  readonly value: number;
  readonly cooldown: Duration;
}

export interface PredictivePolicy {
  readonly scaleMode: (typeof SCALE_MODES)[number];
  readonly scaleLookAheadTime?: Duration;
}

export interface Notification {
  readonly operation: "Scale";
  readonly email?: EmailNotification;
  readonly webhooks: readonly Webhook[];
}

export interface EmailNotification {
  readonly sendToSubscriptionAdministrator: boolean;
  readonly sendToSubscriptionCoAdministrators: boolean;
  readonly customEmails: readonly string[];
}

export interface Webhook {
  readonly serviceUri: string;
  readonly properties: TextMap;
}

/** For a setting that was given none. */
export function usualSettingName(namespaceName: string): string {
  return `${namespaceName}-autoscale`;
}
