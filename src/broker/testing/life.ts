/** What the history keeps of a message. Nothing is decoded until someone looks. */

import { Encoder } from "../../amqp/encoder.ts";
import { NO_CHUNKS, type Payload } from "../../amqp/payload.ts";
import { Property } from "../../message/message.ts";
import { identifierText } from "../../message/message-facts.ts";
import { writeOutgoing } from "../../message/outgoing-message.ts";
import { decodePlainMessage, type ReceivedPlainMessage } from "../../message/plain-message.ts";
import type { Stamp } from "../../message/stamp.ts";
import { readStored } from "../../message/stored-message.ts";

const NO_TAG = new Uint8Array(0);

export type Moment = Omit<Stamp, "tag" | "lockedUntilMs">;

/** One send of one message, which all of its copies and all of their events share. */
export class Life {
  /** Where its bytes are stored, which tells it from another message with the same id. */
  readonly place: string;
  /** A body that is stored in chunks is not kept. */
  hasBody = false;
  eventCount = 0;
  #stored: Payload | undefined;
  #messageId: string | undefined;

  constructor(place: string) {
    this.place = place;
  }

  get bytes(): number {
    return this.#stored?.end ?? 0;
  }

  get messageId(): string | undefined {
    if (!this.#stored) return undefined;
    this.#messageId ??= identifierText(readStored(this.#stored).property(Property.messageId)) ?? undefined;
    return this.#messageId;
  }

  /** A copy, since a part of a block or of Node's pool would keep all of it in memory. */
  keep(stored: Payload): void {
    this.hasBody = stored.chunks.length === 0;
    const end = this.hasBody ? stored.end : readStored(stored).bodyStart;
    const bytes = Buffer.allocUnsafeSlow(end - stored.start);
    stored.bytes.copy(bytes, 0, stored.start, end);
    this.#stored = { bytes, start: 0, end: bytes.length, chunks: NO_CHUNKS };
  }

  /** As a receiver would have seen it then. Undefined if it only ever changed on disk, unread. */
  contentAt(moment: Moment): ReceivedPlainMessage | undefined {
    if (!this.#stored) return undefined;
    const encoder = new Encoder(512);
    const stamp = { ...moment, tag: NO_TAG, lockedUntilMs: undefined };
    const { bytes, start, end } = writeOutgoing(encoder, this.#stored, stamp);
    return decodePlainMessage(Buffer.concat([encoder.view(), bytes.subarray(start, end)]));
  }
}
