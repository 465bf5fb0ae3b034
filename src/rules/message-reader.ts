import { ruleFailures } from "../errors/rules.ts";
import type { MessageFacts } from "./facts.ts";
import type { Field } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { foldCase, readSystemProperty } from "./properties.ts";
import { fromAmqp } from "./values/amqp.ts";
import type { Result } from "./values/value.ts";

/** What an expression is evaluated against. */
export interface Scope {
  read(field: Field): Result;
  readUser(name: string): Result;
  newUuid(): string;
  /** Counts work on long text against the message's allowance, and throws a RuleFailure when that is used up. */
  spend(steps: number): void;
}

/** One message as rules see it. It keeps values in the shared fields, so it must be closed before the next. */
export class MessageReader implements Scope {
  readonly facts: MessageFacts;
  readonly newUuid: () => string;
  private readonly readFields: Field[] = [];
  private spellings: Map<string, string> | undefined;
  private stepsLeft: number = LIMITS.stepsPerMessage;

  constructor(facts: MessageFacts, newUuid: () => string) {
    this.facts = facts;
    this.newUuid = newUuid;
  }

  read(field: Field): Result {
    return field.isRead ? field.value : this.readFirst(field);
  }

  readUser(name: string, foldedName?: string): Result {
    const properties = this.facts.user();
    const exact = properties.get(name);
    if (exact !== undefined) return fromAmqp(exact);
    const spelling = this.userNames().get(foldedName ?? foldCase(name));
    return spelling === undefined ? undefined : fromAmqp(properties.get(spelling) ?? null);
  }

  /** The sender's name for a user property: the same spelling if it is there, else the first in another case. */
  spellingOf(name: string): string | undefined {
    return this.facts.user().has(name) ? name : this.userNames().get(foldCase(name));
  }

  /** The names of the user properties, by folded name. */
  userNames(): ReadonlyMap<string, string> {
    if (this.spellings !== undefined) return this.spellings;
    this.spellings = new Map();
    for (const name of this.facts.user().keys()) {
      const foldedName = foldCase(name);
      if (!this.spellings.has(foldedName)) this.spellings.set(foldedName, name);
    }
    return this.spellings;
  }

  spend(steps: number): void {
    if (steps <= LIMITS.freeSteps) return;
    if (steps > this.stepsLeft) throw ruleFailures.tooMuchWork();
    this.stepsLeft -= steps;
  }

  close(): void {
    for (const field of this.readFields) {
      field.isRead = false;
      field.value = undefined;
    }
  }

  private readFirst(field: Field): Result {
    const { scope, name } = field.property;
    field.value =
      scope === "sys" ? readSystemProperty(this.facts, name) : this.readUser(name, field.foldedName);
    field.isRead = true;
    this.readFields.push(field);
    return field.value;
  }
}
