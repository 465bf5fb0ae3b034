import { type AmqpValue, asFields, asInteger, asItems, asText, isTagged } from "../../../amqp/values.ts";
import { messagingErrors } from "../../../errors/messaging.ts";

/** Of lock tokens, sequence numbers or messages in one request. */
const ITEMS_MAX = 10_000;

/** The map in a request's body. Any width of integer will do, and a list for an array. */
export class Arguments {
  readonly #fields: Map<string, AmqpValue>;

  constructor(body: AmqpValue | undefined) {
    this.#fields = asFields(body);
  }

  value(name: string): AmqpValue {
    return this.#fields.get(name) ?? null;
  }

  optionalText(name: string): string | undefined {
    return this.value(name) === null ? undefined : this.text(name);
  }

  text(name: string): string {
    return expect(asText(this.value(name)), name, "a string");
  }

  integer(name: string): number {
    return expect(asInteger(this.value(name)), name, "an integer");
  }

  /** From 1 up to `max`. */
  count(name: string, max: number): number {
    const count = this.integer(name);
    if (count < 1 || count > max) throw messagingErrors.outOfRange(name, max);
    return count;
  }

  binary(name: string): Buffer {
    const value = this.value(name);
    return expect(Buffer.isBuffer(value) ? value : undefined, name, "a binary");
  }

  items(name: string): readonly AmqpValue[] {
    const items = expect(asItems(this.value(name)), name, "an array");
    if (items.length > ITEMS_MAX)
      throw messagingErrors.badRequest(`'${name}' may hold at most ${ITEMS_MAX} items.`);
    return items;
  }

  integers(name: string): number[] {
    return this.items(name).map((item) => expect(asInteger(item), name, "an array of integers"));
  }

  uuids(name: string): string[] {
    const textOf = (item: AmqpValue) => (isTagged(item) && item.type === "uuid" ? item.value : undefined);
    return this.items(name).map((item) => expect(textOf(item), name, "an array of uuids"));
  }
}

function expect<Value>(value: Value | undefined, name: string, what: string): Value {
  if (value === undefined) throw messagingErrors.badRequest(`The request's '${name}' must be ${what}.`);
  return value;
}
