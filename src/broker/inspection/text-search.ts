/** Looks for a text, in any case, in a message's body and properties as the host API shows them. */

import { Descriptor } from "../../amqp/codes.ts";
import { type Message, Property } from "../../message/message.ts";
import { FactsOfMessage, identifierText } from "../../message/message-facts.ts";
import type { ReceivedPlainMessage } from "../../message/plain-message.ts";
import { plainText, toPlainValue } from "../../message/plain-value.ts";
import { storedMessage } from "../delivery.ts";
import type { Envelope } from "../storage/entry.ts";

export class TextSearch {
  readonly #pattern: RegExp;
  /** ASCII is the same in both, and Latin-1 needs no decoding. */
  readonly #encoding: "latin1" | "utf8";

  constructor(text: string) {
    this.#pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
    this.#encoding = Buffer.byteLength(text) === text.length ? "latin1" : "utf8";
  }

  /**
   * Rules out most messages at a tenth of the cost of decoding them. Text is stored as it reads, so only
   * what is stored in another form needs a look of its own. The block must be in memory.
   */
  mayBeIn(envelope: Envelope): boolean {
    const message = storedMessage(envelope);
    const { bytes, start, end, chunks } = message.payload;
    if (chunks.length > 0 || !hasOneDataSection(message)) return true;
    if (this.#has(bytes.toString(this.#encoding, start, end)) || this.#has(envelope.amendments?.toString()))
      return true;
    const ids = [Property.messageId, Property.correlationId].map((position) =>
      identifierText(message.property(position)),
    );
    const values = [...new FactsOfMessage(message, envelope).user().values()];
    return ids.some(this.#has) || values.some((value) => this.#has(plainText(toPlainValue(value))));
  }

  isIn({ body, applicationProperties, state, bodyType, ...system }: ReceivedPlainMessage): boolean {
    if (Object.values(system).some(this.#has) || this.#has(body.toString(this.#encoding))) return true;
    return [...applicationProperties].some(([name, value]) => this.#has(name) || this.#has(plainText(value)));
  }

  readonly #has = (value: unknown) => typeof value === "string" && this.#pattern.test(value);
}

function hasOneDataSection(message: Message): boolean {
  const decoder = message.decoderAt(message.bodyStart);
  if (decoder.atEnd || decoder.descriptor() !== Descriptor.data) return false;
  decoder.skip();
  return decoder.atEnd;
}
