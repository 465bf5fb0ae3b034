import { RuleFailure } from "../errors/rules.ts";
import { parseRule } from "./check-rule.ts";
import { CorrelationIndex, type IndexNode } from "./correlation-index.ts";
import type { RuleDescription } from "./description.ts";
import type { MessageEdits, MessageFacts } from "./facts.ts";
import { type Field, Fields } from "./fields.ts";
import { MessageDraft } from "./message-draft.ts";
import { MessageReader } from "./message-reader.ts";
import { foldCase, type Property } from "./properties.ts";
import { type Action, compileAction } from "./sql/compile-action.ts";
import { ALWAYS, compileFilter, NEVER, type Test } from "./sql/compile-filter.ts";

export interface CopyFailure {
  readonly reason: "FilterException" | "RuleActionException";
  readonly description: string;
}

/** One copy of a message for one subscriber. */
export interface Copy<Subscriber> {
  readonly subscriber: Subscriber;
  /** Present when the rule has an action. After a failed one, these are its earlier statements' effects. */
  readonly edits?: MessageEdits;
  /** Present when the rule could not be evaluated: the copy is to be dead-lettered or dropped. */
  readonly failure?: CopyFailure;
}

interface Member<Subscriber> {
  /** The copy that all of its rules without an action share. */
  readonly plainCopy: Copy<Subscriber>;
  /** By folded name. */
  readonly rules: Map<string, Rule<Subscriber>>;
  /** The last round of `copiesFor` that gave out the plain copy. */
  servedInRound: number;
}

interface Rule<Subscriber> {
  readonly member: Member<Subscriber>;
  readonly name: string;
  readonly order: number;
  /** `NEVER` for a correlation filter, which the index finds instead. */
  readonly test: Test;
  readonly action: Action | undefined;
  readonly fields: readonly Field[];
  place: IndexNode<Rule<Subscriber>> | undefined;
}

/** What `route` needs of the rules as they stand. It is worked out again after a change. */
interface Plan<Subscriber> {
  readonly tested: readonly Rule<Subscriber>[];
  /** Present when the tested rules give these same copies for every message. */
  readonly fixedCopies: readonly Copy<Subscriber>[] | undefined;
}

type FilterFailures<Subscriber> = Map<Rule<Subscriber>, CopyFailure>;

const byOrder = (left: { order: number }, right: { order: number }) => left.order - right.order;

/** The rules of all of a topic's subscriptions. */
export class RuleSet<Subscriber> {
  private readonly newUuid: () => string;
  private readonly members = new Map<Subscriber, Member<Subscriber>>();
  private readonly fields = new Fields();
  private readonly correlated = new CorrelationIndex<Rule<Subscriber>>(this.fields);
  /** The rules whose filter is tried on each message, oldest first. */
  private readonly tested = new Set<Rule<Subscriber>>();
  private plan: Plan<Subscriber> | undefined;
  private nextOrder = 0;
  private round = 0;

  constructor({ newUuid }: { newUuid: () => string }) {
    this.newUuid = newUuid;
  }

  /** Replaces the subscriber's rule of that name, in any case. A rule that `checkRule` refuses changes nothing. */
  add(subscriber: Subscriber, description: RuleDescription): void {
    const { filter, statements } = parseRule(description);
    const { name } = description;
    this.remove(subscriber, name);
    const member = this.memberOf(subscriber);

    const fields: Field[] = [];
    const fieldOf = (property: Property) => {
      const field = this.fields.acquire(property);
      fields.push(field);
      return field;
    };
    let test = filter.kind === "true" ? ALWAYS : NEVER;
    if (filter.kind === "sql") test = compileFilter(filter.predicate, fieldOf);
    if (filter.kind === "selector") test = filter.selector;
    const action = statements && compileAction(statements, fieldOf);
    const order = this.nextOrder++;
    const rule: Rule<Subscriber> = { member, name, order, test, action, fields, place: undefined };

    member.rules.set(foldCase(name), rule);
    if (filter.kind === "correlation") {
      const steps = filter.conditions.map(({ property, key }) => ({ field: fieldOf(property), key }));
      rule.place = this.correlated.add(rule, steps);
    } else if (test !== NEVER) {
      this.tested.add(rule);
      this.plan = undefined;
    }
  }

  /** Does nothing if there is no such rule. A subscriber is forgotten with its last rule. */
  remove(subscriber: Subscriber, ruleName: string): void {
    const rules = this.members.get(subscriber)?.rules;
    const rule = rules?.get(foldCase(ruleName));
    if (rules === undefined || rule === undefined) return;
    rules.delete(foldCase(ruleName));
    if (rules.size === 0) this.members.delete(subscriber);
    if (rule.place !== undefined) this.correlated.remove(rule, rule.place);
    if (this.tested.delete(rule)) this.plan = undefined;
    for (const field of rule.fields) this.fields.release(field);
  }

  /**
   * The copies come in the order in which their rules were added. The array may be shared between calls.
   * `matched` is given the names of each subscriber's rules that matched or failed.
   */
  route(facts: MessageFacts, matched?: Map<Subscriber, string[]>): readonly Copy<Subscriber>[] {
    this.plan ??= this.makePlan();
    const { tested, fixedCopies } = this.plan;
    if (fixedCopies !== undefined && this.correlated.isEmpty && !matched) return fixedCopies;

    const message = new MessageReader(facts, this.newUuid);
    try {
      const matching: Rule<Subscriber>[] = [];
      const failures = testEach(tested, message, matching);
      const testedCount = matching.length;
      if (!this.correlated.isEmpty) this.correlated.collect(message, matching);
      if (matching.length > testedCount && matching.length > 1) matching.sort(byOrder);
      if (matched) noteMatches(matching, matched);
      return this.copiesFor(matching, message, failures);
    } finally {
      message.close();
    }
  }

  private memberOf(subscriber: Subscriber): Member<Subscriber> {
    let member = this.members.get(subscriber);
    if (member === undefined) {
      member = { plainCopy: { subscriber }, rules: new Map(), servedInRound: 0 };
      this.members.set(subscriber, member);
    }
    return member;
  }

  private makePlan(): Plan<Subscriber> {
    const tested = [...this.tested];
    const isFixed = tested.every((rule) => rule.test === ALWAYS && rule.action === undefined);
    const fixedCopies = isFixed ? [...new Set(tested.map((rule) => rule.member.plainCopy))] : undefined;
    return { tested, fixedCopies };
  }

  private copiesFor(
    rules: readonly Rule<Subscriber>[],
    message: MessageReader,
    failures: FilterFailures<Subscriber> | undefined,
  ): Copy<Subscriber>[] {
    const round = ++this.round;
    const copies: Copy<Subscriber>[] = [];
    for (const rule of rules) {
      const { member, action } = rule;
      const { subscriber } = member.plainCopy;
      const failure = failures?.get(rule);
      if (failure !== undefined) {
        copies.push({ subscriber, failure });
      } else if (action !== undefined) {
        copies.push(editedCopy(subscriber, action, new MessageDraft(message, rule.name)));
      } else if (member.servedInRound !== round) {
        member.servedInRound = round;
        copies.push(member.plainCopy);
      }
    }
    return copies;
  }
}

/** Appends the rules that match or fail, and tells why each of the latter did. */
function testEach<Subscriber>(
  rules: readonly Rule<Subscriber>[],
  message: MessageReader,
  matching: Rule<Subscriber>[],
): FilterFailures<Subscriber> | undefined {
  let failures: FilterFailures<Subscriber> | undefined;
  for (const rule of rules) {
    try {
      if (rule.test(message) === true) matching.push(rule);
    } catch (error) {
      failures ??= new Map();
      failures.set(rule, toFailure("FilterException", error));
      matching.push(rule);
    }
  }
  return failures;
}

function noteMatches<Subscriber>(
  rules: readonly Rule<Subscriber>[],
  matched: Map<Subscriber, string[]>,
): void {
  for (const { member, name } of rules) {
    const { subscriber } = member.plainCopy;
    const names = matched.get(subscriber) ?? [];
    names.push(name);
    matched.set(subscriber, names);
  }
}

function editedCopy<Subscriber>(
  subscriber: Subscriber,
  action: Action,
  draft: MessageDraft,
): Copy<Subscriber> {
  try {
    action(draft);
    return { subscriber, edits: draft.edits() };
  } catch (error) {
    const failure = toFailure("RuleActionException", error);
    return { subscriber, edits: draft.edits(), failure };
  }
}

/** Any other error is not the rule's fault, and goes to the caller. */
function toFailure(reason: CopyFailure["reason"], error: unknown): CopyFailure {
  if (error instanceof RuleFailure) return { reason, description: error.description };
  throw error;
}
