/** The activity log's events: changes made through this API, and what autoscale did. */

import { STATUS_CODES } from "node:http";
import type { HistoryEntry } from "../../autoscale/contract.ts";
import { SETTING_TYPE } from "../../autoscale/setting/setting.ts";
import { groupOf } from "../../resources/placement.ts";
import { NAMESPACE_TYPE } from "../../templates/arm/kinds/kind.ts";
import { guid } from "../../templates/language/functions/hashes.ts";
import { groupId } from "../../templates/language/ids.ts";
import type { LoggedActivity } from "../../templates/management/activity-log.ts";
import type { ManagedNamespace } from "../host/contract.ts";
import { localized } from "./metric-routes.ts";

export interface Event {
  /** Orders the events of one instant. */
  readonly serial: number;
  readonly timeMs: number;
  readonly category: "Administrative" | "Autoscale";
  readonly eventName: string;
  readonly operationName: string;
  readonly level: "Informational" | "Warning" | "Error";
  readonly status: "Succeeded" | "Failed";
  readonly subStatus?: string;
  readonly caller: string;
  readonly correlationId: string;
  readonly description: string;
  readonly resourceGroup: string;
  readonly resourceType: string;
  readonly resourceId: string;
  /** The namespace that an autoscale event is about. */
  readonly targetId?: string;
  readonly properties: Readonly<Record<string, string | undefined>>;
}

export function administrativeEvent(subscriptionId: string, activity: LoggedActivity): Event {
  const { id, timeMs, caller, correlationId, resourceGroup, resourceType, errorCode, warnings } = activity;
  const statusCode = STATUS_CODES[activity.status]?.replaceAll(" ", "");
  const levelOfSuccess = warnings.length > 0 ? "Warning" : "Informational";
  return {
    serial: id,
    timeMs,
    category: "Administrative",
    eventName: "EndRequest",
    operationName: `${resourceType}/${activity.verb}`,
    level: errorCode ? "Error" : levelOfSuccess,
    status: errorCode ? "Failed" : "Succeeded",
    subStatus: statusCode,
    caller,
    correlationId,
    description: warnings.join(" "),
    resourceGroup,
    resourceType,
    resourceId: groupId({ subscriptionId, resourceGroup }) + activity.path,
    properties: { statusCode, errorCode },
  };
}

const lacksMetrics = (entry: HistoryEntry | undefined) =>
  entry?.rules?.some(({ observed }) => observed === null);

/** Each is an event's name and its operation. Most runs make none. */
function happenings(entry: HistoryEntry, previous: HistoryEntry | undefined): [string, string][] {
  const { outcome, reason, from, to, projection } = entry;
  const isAction = outcome === "scaled" || outcome === "failed";
  const found: [boolean | undefined, string, string][] = [
    [lacksMetrics(entry) && !lacksMetrics(previous), "MetricFailure", "MetricFailure"],
    [lacksMetrics(entry) === false && lacksMetrics(previous), "MetricRecovery", "MetricRecovery"],
    [reason === "flapping", "Flapping", "Flapping"],
    [isAction && projection !== undefined, "FlappingOccurred", "Flapping"],
    [isAction, "AutoscaleAction", to > from ? "Scaleup" : "Scaledown"],
  ];
  return found.filter(([isSo]) => isSo).map(([, eventName, operation]) => [eventName, operation]);
}

/** Once its setting is deleted, a namespace's events are shown as the namespace's own. */
function subjectOf(subscriptionId: string, { description, autoscale: { saved } }: ManagedNamespace) {
  const resource = (resourceGroup: string, resourceType: string, name: string) => {
    const resourceId = `${groupId({ subscriptionId, resourceGroup })}/providers/${resourceType}/${name}`;
    return { resourceGroup, resourceType, resourceId };
  };
  const target = resource(groupOf(description), NAMESPACE_TYPE, description.name);
  const subject = saved ? resource(saved.resourceGroup, SETTING_TYPE, saved.name) : target;
  return { ...subject, targetId: target.resourceId };
}

export async function autoscaleEvents(
  namespace: ManagedNamespace,
  subscriptionId: string,
  sinceMs: number,
): Promise<Event[]> {
  const { autoscale } = namespace;
  const outcomes = ["scaled", "failed", "stayed"] as const;
  const entries = await autoscale.history({ sinceMs, outcomes, top: Infinity });
  const oldest = entries.at(-1);
  if (!oldest) return [];
  const [before] = await autoscale.history({ beforeId: oldest.id, outcomes, top: 1 });
  const subject = subjectOf(subscriptionId, namespace);

  return entries.flatMap((entry, index) =>
    happenings(entry, entries[index + 1] ?? before).map(([eventName, operation], order): Event => {
      const isAction = eventName === "AutoscaleAction";
      const hasFailed = isAction && entry.outcome === "failed";
      const levelOfSuccess = isAction || eventName === "MetricRecovery" ? "Informational" : "Warning";
      return {
        serial: entry.id * 10 + order,
        timeMs: Date.parse(entry.since),
        category: "Autoscale",
        eventName,
        operationName: `Microsoft.Insights/AutoscaleSettings/${operation}/Action`,
        level: hasFailed ? "Error" : levelOfSuccess,
        status: hasFailed ? "Failed" : "Succeeded",
        caller: SETTING_TYPE,
        correlationId: guid([namespace.description.name, entry.since, String(entry.id)]),
        description: entry.sentence,
        ...subject,
        properties: {
          Description: entry.sentence,
          ResourceName: subject.targetId,
          OldInstancesCount: String(entry.from),
          NewInstancesCount: String(entry.to),
          ActiveAutoscaleProfile: entry.profile && JSON.stringify({ Name: entry.profile }),
        },
      };
    }),
  );
}

export function viewEvent(subscriptionId: string, event: Event) {
  const { correlationId, resourceId, resourceType, caller, description, level, properties } = event;
  const eventDataId = guid([correlationId, event.eventName]);
  const time = new Date(event.timeMs).toISOString();
  return {
    id: `${resourceId}/events/${eventDataId}`,
    eventDataId,
    correlationId,
    operationId: correlationId,
    channels: "Operation",
    caller,
    category: localized(event.category),
    eventName: localized(event.eventName),
    operationName: localized(event.operationName),
    level,
    status: localized(event.status),
    subStatus: localized(event.subStatus ?? ""),
    description,
    subscriptionId,
    resourceGroupName: event.resourceGroup,
    resourceProviderName: localized(resourceType.slice(0, resourceType.indexOf("/"))),
    resourceType: localized(resourceType),
    resourceId,
    properties,
    eventTimestamp: time,
    submissionTimestamp: time,
  };
}
