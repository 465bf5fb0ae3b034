import { Code, Descriptor } from "../../../amqp/codes.ts";
import { Encoder } from "../../../amqp/encoder.ts";
import { uuid } from "../../../amqp/values.ts";
import type { Delivery } from "../../../broker/delivery.ts";
import { tokenOfTag } from "../../../message/lock-token.ts";

const sizeOf = (pieces: readonly Buffer[]) => pieces.reduce((sum, piece) => sum + piece.length, 0);

/** A list or map around items that are encoded already. */
function compound(code: number, itemCount: number, items: readonly Buffer[]): Buffer[] {
  const start = new Encoder(9);
  start.byte(code);
  start.uint32(sizeOf(items) + 4);
  start.uint32(itemCount);
  return [start.view(), ...items];
}

function messageMap(delivery: Delivery): Buffer[] {
  const pieces = delivery.pieces();
  const front = new Encoder(64);
  if (delivery.lock) {
    front.string("lock-token");
    front.value(uuid(tokenOfTag(delivery.tag)));
  }
  front.string("message");
  front.byte(Code.binary32);
  front.uint32(sizeOf(pieces));
  return compound(Code.map32, delivery.lock ? 4 : 2, [front.view(), ...pieces]);
}

/** The body `{ messages: [{ message, lock-token }] }`, in pieces, so that a large message is never joined. */
export function messagesBody(deliveries: readonly Delivery[]): Buffer[] {
  const section = new Encoder(16);
  section.descriptor(Descriptor.amqpValue);
  const descriptor = section.take();
  section.string("messages");
  const messages = compound(Code.list32, deliveries.length, deliveries.flatMap(messageMap));
  return [descriptor, ...compound(Code.map32, 2, [section.take(), ...messages])];
}
