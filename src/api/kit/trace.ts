/** The history's events, as people read them. */

import { asText } from "../../amqp/values.ts";
import type { Broker } from "../../broker/broker.ts";
import { DESCRIPTION_PROPERTY, REASON_PROPERTY } from "../../broker/dead-letter-reasons.ts";
import type { History, HistoryEvent } from "../../broker/testing/history.ts";
import { testingErrors } from "../../errors/testing.ts";
import { decodeAmendments } from "../../message/amendments.ts";
import { MessageState } from "../../message/stamp.ts";
import { addressOf } from "./test-message.ts";
import type { EventKind, TraceEvent } from "./types.ts";

type Step = Omit<TraceEvent, "text">;

const SENTENCES: Record<EventKind, (step: Step, event: HistoryEvent) => string> = {
  sent: (_step, event) => (event.moment.state === MessageState.scheduled ? scheduledText(event) : "Sent."),
  duplicate: () => "Dropped: its id was seen within the duplicate detection window.",
  activated: () => "Its scheduled time came.",
  cancelled: () => "Its schedule was cancelled.",
  routed: ({ rules = [] }, { failure }) =>
    failure === undefined ? `Matched ${ruleNames(rules)}.` : `Failed ${ruleNames(rules)}: ${failure}`,
  unrouted: ({ rules }, { failure }) =>
    rules
      ? `Dropped, since it failed ${ruleNames(rules)}: ${failure}`
      : "Dropped: no subscription's rule matched.",
  forwarded: ({ from }) => `Forwarded from ${from}.`,
  delivered: ({ deliveryCount }) => `Delivered, attempt ${deliveryCount + 1}.`,
  lockRenewed: () => "Its lock was renewed.",
  lockExpired: () => "Its lock ran out.",
  completed: () => "Completed.",
  abandoned: () => "Abandoned.",
  released: () => "Given back, with no delivery counted.",
  deferred: () => "Deferred.",
  deadLettered: ({ reason = "no reason given", description }) =>
    description === undefined ? `Dead-lettered: ${reason}` : `Dead-lettered: ${reason} (${description})`,
  resubmitted: () => "Resubmitted from the dead-letter queue.",
  expired: () => "Its time to live ran out.",
  deleted: () => "Deleted without being received.",
  fault: ({ fault }) => `Struck by the fault ${fault}.`,
};

export function historyOf({ history }: Broker): History {
  if (!history) throw testingErrors.traceOff();
  return history;
}

/** Oldest first. With `countMax`, the latest so many. */
export function traceOf(broker: Broker, messageId: string | undefined, countMax = Infinity): TraceEvent[] {
  const events = historyOf(broker).since();
  const wanted = messageId === undefined ? events : events.filter(({ life }) => life.messageId === messageId);
  return wanted.slice(-countMax).map(viewEvent);
}

export function viewEvent(event: HistoryEvent): TraceEvent {
  const { kind, moment, rules, from, fault } = event;
  const step: Step = {
    time: new Date(event.timeMs).toISOString(),
    event: kind,
    entity: addressOf(event),
    messageId: event.life.messageId,
    sequenceNumber: moment.sequenceNumber,
    deliveryCount: moment.deliveryCount,
    ...(rules && { rules: [...rules] }),
    ...(from && { from: addressOf(from) }),
    ...(fault && { fault }),
    ...(kind === "deadLettered" && reasonOf(event)),
  };
  return { ...step, text: SENTENCES[kind](step, event) };
}

function reasonOf({ moment }: HistoryEvent) {
  const { user } = decodeAmendments(moment.amendments);
  return { reason: asText(user.get(REASON_PROPERTY)), description: asText(user.get(DESCRIPTION_PROPERTY)) };
}

function scheduledText({ life, moment }: HistoryEvent): string {
  const time = life.contentAt(moment)?.scheduledEnqueueTime?.toISOString() ?? "now";
  return `Sent, and scheduled for ${time}.`;
}

function ruleNames(rules: readonly string[]): string {
  return `the ${rules.length === 1 ? "rule" : "rules"} ${rules.join(", ")}`;
}
