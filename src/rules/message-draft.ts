import { type AmqpValue, long } from "../amqp/values.ts";
import { ruleFailures } from "../errors/rules.ts";
import type { MessageEdits, SettableSystemProperty } from "./facts.ts";
import type { Field } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import type { MessageReader, Scope } from "./message-reader.ts";
import { foldCase, isSettable, SETTABLE } from "./properties.ts";
import { toAmqp } from "./values/amqp.ts";
import { convert } from "./values/conversion.ts";
import { TICKS_PER_MS } from "./values/ticks.ts";
import { isTimeSpan, isTyped, type Result, type Value, valueType } from "./values/value.ts";

const RULE_NAME = "RuleName";

/** One copy of a message while an action changes it. Later statements read what earlier ones wrote. */
export class MessageDraft implements Scope {
  private readonly message: MessageReader;
  /** By exact name; undefined for a removed property. */
  private readonly user = new Map<string, Result>();
  private readonly system = new Map<SettableSystemProperty, Value>();
  /** The spelling of each property that the action added, by folded name. */
  private readonly addedNames = new Map<string, string>();
  private writtenBytes = 0;

  constructor(message: MessageReader, ruleName: string) {
    this.message = message;
    // Receivers look for this exact spelling, so it replaces the sender's.
    this.removeUser(RULE_NAME);
    this.addedNames.set(foldCase(RULE_NAME), RULE_NAME);
    this.write(this.user, RULE_NAME, ruleName);
  }

  read(field: Field): Result {
    const { scope, name } = field.property;
    if (scope === "user") return this.readUser(name);
    return (isSettable(name) ? this.system.get(name) : undefined) ?? this.message.read(field);
  }

  readUser(name: string): Result {
    const spelling = this.spellingOf(name);
    if (spelling === undefined) return undefined;
    return this.user.has(spelling) ? this.user.get(spelling) : this.message.readUser(spelling);
  }

  newUuid(): string {
    return this.message.newUuid();
  }

  spend(steps: number): void {
    this.message.spend(steps);
  }

  setUser(name: string, value: Value): void {
    const spelling = this.spellingOf(name);
    this.spend(byteLength(value));
    this.write(this.user, spelling ?? name, convert(value, valueType(this.readUser(name) ?? null)));
    if (spelling === undefined) this.addedNames.set(foldCase(name), name);
  }

  removeUser(name: string): void {
    const spelling = this.spellingOf(name);
    if (spelling !== undefined) this.write(this.user, spelling, undefined);
  }

  setSystem(name: SettableSystemProperty, given: Value): void {
    if (given === null) return;
    const { type, isId } = SETTABLE[name];
    this.spend(byteLength(given));
    const value = convert(given, type);
    if (isId && typeof value === "string" && value.length > LIMITS.idLength) {
      throw ruleFailures.tooLong(name, LIMITS.idLength);
    }
    if (isTimeSpan(value) && value.value <= 0n) throw ruleFailures.timeToLiveNotPositive();
    this.write(this.system, name, value);
    if (name === "SessionId") this.write(this.system, "PartitionKey", value);
  }

  edits(): MessageEdits {
    const { facts } = this.message;
    const user = new Map<string, AmqpValue | undefined>();
    for (const [name, value] of this.user) {
      if (value !== undefined) user.set(name, toAmqp(value));
      else if (facts.user().has(name)) user.set(name, undefined);
    }
    const system = new Map<SettableSystemProperty, AmqpValue>();
    for (const [name, value] of this.system) {
      if (SETTABLE[name].senderWins && facts.system(name) !== null) continue;
      system.set(name, isTimeSpan(value) ? wholeMs(value.value) : toAmqp(value));
    }
    return { user, system };
  }

  private spellingOf(name: string): string | undefined {
    return this.addedNames.get(foldCase(name)) ?? this.message.spellingOf(name);
  }

  private write<Name, Written extends Result>(values: Map<Name, Written>, name: Name, value: Written): void {
    const writtenBytes = this.writtenBytes - byteLength(values.get(name)) + byteLength(value);
    if (writtenBytes > LIMITS.editBytes) throw ruleFailures.editsTooLarge(LIMITS.editBytes);
    this.writtenBytes = writtenBytes;
    values.set(name, value);
  }
}

/** Of the values whose size is not fixed. */
function byteLength(value: Result): number {
  const content = isTyped(value) ? value.value : value;
  return typeof content === "string" || Buffer.isBuffer(content) ? Buffer.byteLength(content) : 0;
}

/** A lifetime of less than a millisecond must not become zero, which is no lifetime. */
function wholeMs(ticks: bigint): AmqpValue {
  return long(ticks < TICKS_PER_MS ? 1n : ticks / TICKS_PER_MS);
}
