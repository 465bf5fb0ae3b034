/** Tries a message against a topic's rules without sending it. */

import { payloadOf } from "../../amqp/payload.ts";
import { type IncomingMessage, readIncoming } from "../../message/incoming-message.ts";
import { FactsOfMessage } from "../../message/message-facts.ts";
import type { RuleDescription } from "../../rules/description.ts";
import { explainRule, type RuleExplanation } from "../../rules/explain.ts";
import type { Copy } from "../../rules/rule-set.ts";
import type { Context } from "../context.ts";
import type { Entity } from "../entity.ts";

/** A topic may have 100,000 rules. Every one counts for the outcome, and these many are explained. */
const SUBSCRIPTIONS_MAX = 100;
const RULES_EACH_MAX = 20;

export interface SubscriptionTrial {
  readonly name: string;
  /** Copies that receivers would get, and copies that would be dead-lettered. */
  readonly copies: number;
  readonly deadLetters: number;
  /** It requires sessions, and the message has no session id. */
  readonly lacksSession: boolean;
  readonly ruleCount: number;
  readonly rules: readonly (RuleExplanation & { readonly rule: RuleDescription })[];
}

export interface Trial {
  readonly subscriptionCount: number;
  readonly reachedCount: number;
  /** Those that a rule chose come first. */
  readonly subscriptions: readonly SubscriptionTrial[];
}

export function tryMessage(context: Context, topic: Entity, encoded: Buffer): Trial {
  const message = readIncoming(payloadOf(encoded), 0, context.quotas)[0] as IncomingMessage;
  const facts = new FactsOfMessage(message, {
    size: message.size,
    enqueuedAtMs: context.clock.now(),
    ttlMs: Math.min(message.ttlMs, topic.settings.ttlMs),
    enqueueSequence: topic.main.table.nextSequence,
    amendments: undefined,
  });
  const copiesOf = new Map(
    [...(topic.fanout?.subscriptions.values() ?? [])].map((it) => [it, [] as Copy<Entity>[]]),
  );
  for (const copy of topic.fanout?.rules.route(facts) ?? []) copiesOf.get(copy.subscriber)?.push(copy);

  const outcomes = [...copiesOf].map(([entity, copies]) => ({
    entity,
    isChosen: copies.length > 0,
    ...outcomeOf(entity, copies, message),
  }));
  outcomes.sort(
    (left, right) => Number(right.isChosen) - Number(left.isChosen) || (left.name < right.name ? -1 : 1),
  );
  const explain = ({ rule }: { rule: RuleDescription }) => ({
    rule,
    ...explainRule(rule, facts, () => context.randomness.uuid()),
  });
  return {
    subscriptionCount: outcomes.length,
    reachedCount: outcomes.filter(({ copies }) => copies > 0).length,
    subscriptions: outcomes.slice(0, SUBSCRIPTIONS_MAX).map(({ entity, isChosen, ...outcome }) => ({
      ...outcome,
      ruleCount: entity.rules.size,
      rules: [...entity.rules.values()].slice(0, RULES_EACH_MAX).map(explain),
    })),
  };
}

function outcomeOf({ settings, record }: Entity, copies: readonly Copy<Entity>[], message: IncomingMessage) {
  const sound = copies.filter(({ failure }) => !failure);
  const hasSession = ({ edits }: Copy<Entity>) =>
    (edits?.system.has("SessionId") ? edits.system.get("SessionId") : message.sessionId) != null;
  const delivered = settings.requiresSession ? sound.filter(hasSession) : sound;
  const kept = settings.deadLettersRuleFailures ? copies : sound;
  return {
    name: record.description.name,
    copies: delivered.length,
    deadLetters: kept.length - delivered.length,
    lacksSession: delivered.length < sound.length,
  };
}
