/** Azure Monitor's activity log. */

import { segmentsOf } from "../../templates/language/ids.ts";
import { sameText } from "../../templates/language/values.ts";
import { readTime, splitAtCommas } from "../host/metric-query.ts";
import { administrativeEvent, autoscaleEvents, type Event, viewEvent } from "./activity-events.ts";
import { type Answer, type Call, type Route, SUBSCRIPTION } from "./call.ts";
import { matcherOf, readFilter, type Tests } from "./filter.ts";
import { newestFirst, pageOf } from "./paging.ts";

const PAGE_SIZE = 1000;

const isAmong = (value: string, list: string) => splitAtCommas(list).some((one) => sameText(one, value));
const withoutSubscription = (id: string) => segmentsOf(id).slice(2).join("/");

function isAbout({ resourceId, targetId = resourceId }: Event, id: string): boolean {
  return [resourceId, targetId].some((own) => sameText(withoutSubscription(own), withoutSubscription(id)));
}

const TESTS: Tests<Event> = {
  "resourceGroupName eq": (event, name) => sameText(event.resourceGroup, name),
  "resourceUri eq": isAbout,
  "resourceId eq": isAbout,
  "resourceProvider eq": (event, name) => sameText(segmentsOf(event.resourceType)[0] ?? "", name),
  "correlationId eq": (event, id) => sameText(event.correlationId, id),
  "caller eq": (event, caller) => sameText(event.caller, caller),
  "status eq": (event, statuses) => isAmong(event.status, statuses),
  "levels eq": (event, levels) => isAmong(event.level, levels),
  "categories eq": (event, categories) => isAmong(event.category, categories),
  "eventChannels eq": (_event, channels) => isAmong("Operation", channels),
};

function readSelection(call: Call) {
  const nowMs = call.management.clock.now();
  const clauses = readFilter(call.query("$filter"));
  const timesAt = (bound: string) =>
    clauses
      .filter(({ name, operator }) => sameText(name, "eventTimestamp") && operator === bound)
      .flatMap(({ values }) => values.map((value) => readTime("eventTimestamp", value, nowMs)));
  const sinceMs = Math.max(0, ...timesAt("ge"));
  const untilMs = Math.min(...timesAt("le"));
  const isWanted = matcherOf<Event>(clauses, {
    "eventTimestamp ge": ({ timeMs }) => timeMs >= sinceMs,
    "eventTimestamp le": ({ timeMs }) => timeMs <= untilMs,
    ...TESTS,
  });
  return { sinceMs, isWanted };
}

async function listEvents(call: Call): Promise<Answer> {
  const { subscriptionId, management, host } = call;
  const { sinceMs, isWanted } = readSelection(call);
  const changes = await management.activity.since(sinceMs);
  const scalings = await Promise.all(
    host.namespaces
      .list()
      .map((namespace) => host.namespaces.atOwner(namespace, autoscaleEvents, subscriptionId, sinceMs)),
  );
  const events = [
    ...changes.map((change) => administrativeEvent(subscriptionId, change)),
    ...scalings.flat(),
  ];

  const selected = call.query("$select");
  return pageOf(call, events.filter(isWanted), {
    pageSize: PAGE_SIZE,
    keyOf: ({ timeMs, serial, correlationId }) => newestFirst(timeMs) + newestFirst(serial) + correlationId,
    view(event) {
      const fields = Object.entries(viewEvent(subscriptionId, event));
      return Object.fromEntries(fields.filter(([name]) => selected === undefined || isAmong(name, selected)));
    },
  });
}

export const ACTIVITY_ROUTES: readonly Route[] = [
  {
    method: "GET",
    pattern: `${SUBSCRIPTION}/providers/Microsoft.Insights/eventtypes/management/values`,
    answer: listEvents,
  },
];
