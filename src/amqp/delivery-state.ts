/** The states of a delivery (3.4 and 4.5), and the error that some of them carry. */

import { Descriptor } from "./codes.ts";
import type { Encoder } from "./encoder.ts";
import { FieldReader } from "./field-reader.ts";
import { type AmqpError, decodeError, required } from "./protocol-error.ts";
import type { AmqpValue } from "./values.ts";

export type Outcome =
  | { readonly kind: "accepted" }
  | { readonly kind: "released" }
  | { readonly kind: "rejected"; readonly error: AmqpError | undefined }
  | {
      readonly kind: "modified";
      readonly deliveryFailed: boolean;
      readonly undeliverableHere: boolean;
      readonly annotations: AmqpValue;
    }
  | { readonly kind: "declared"; readonly transactionId: Buffer };

export type DeliveryState =
  | Outcome
  | { readonly kind: "transactional"; readonly transactionId: Buffer; readonly outcome: Outcome | undefined };

export const ACCEPTED: Outcome = { kind: "accepted" };
export const RELEASED: Outcome = { kind: "released" };

export function rejected(error?: AmqpError): Outcome {
  return { kind: "rejected", error };
}

function readError(outer: FieldReader): AmqpError | undefined {
  if (!outer.next()) return undefined;
  if (outer.decoder.descriptor() !== Descriptor.error) throw decodeError("Expected an error.");
  const fields = new FieldReader(outer.decoder);
  const condition = required(fields.text(), "condition");
  const error = { condition, message: fields.text() ?? "", info: fields.value() };
  fields.finish();
  return error;
}

/** A description may quote what the peer sent, so it is cut, and further still to fit a small frame. */
const DESCRIPTION_BYTES_MAX = 1024;
const REST_OF_FRAME_BYTES = 192;

export function writeError(encoder: Encoder, error: AmqpError | undefined, frameBytesMax: number): void {
  if (!error) {
    encoder.null();
    return;
  }
  const mark = encoder.beginCompound(Descriptor.error);
  encoder.symbol(error.condition);
  const description = Buffer.allocUnsafe(
    Math.min(DESCRIPTION_BYTES_MAX, frameBytesMax - REST_OF_FRAME_BYTES),
  );
  encoder.string(description.toString("utf8", 0, description.write(error.message)));
  encoder.value(error.info ?? null);
  encoder.endCompound(mark, 3);
}

/** `received` tells only how much has arrived, so it reads as no state. */
export function readDeliveryState(outer: FieldReader): DeliveryState | undefined {
  if (!outer.next()) return undefined;
  const descriptor = outer.decoder.descriptor();
  if (descriptor !== Descriptor.transactionalState) return readOutcome(descriptor, outer);
  const fields = new FieldReader(outer.decoder);
  const transactionId = required(fields.binary(), "txn-id");
  const outcome = fields.next() ? readOutcome(fields.decoder.descriptor(), fields) : undefined;
  fields.finish();
  return { kind: "transactional", transactionId, outcome };
}

function readOutcome(descriptor: number, outer: FieldReader): Outcome | undefined {
  const fields = new FieldReader(outer.decoder);
  const outcome = readOutcomeFields(descriptor, fields);
  fields.finish();
  return outcome;
}

function readOutcomeFields(descriptor: number, fields: FieldReader): Outcome | undefined {
  switch (descriptor) {
    case Descriptor.accepted:
      return ACCEPTED;
    case Descriptor.released:
      return RELEASED;
    case Descriptor.rejected:
      return rejected(readError(fields));
    case Descriptor.modified:
      return {
        kind: "modified",
        deliveryFailed: fields.flag(),
        undeliverableHere: fields.flag(),
        annotations: fields.value(),
      };
    case Descriptor.declared:
      return { kind: "declared", transactionId: required(fields.binary(), "txn-id") };
    case Descriptor.received:
      return undefined;
    default:
      throw decodeError("Expected a delivery state.");
  }
}

export function writeDeliveryState(
  encoder: Encoder,
  state: DeliveryState | undefined,
  frameBytesMax: number,
): void {
  if (!state) {
    encoder.null();
    return;
  }
  const descriptor = state.kind === "transactional" ? Descriptor.transactionalState : Descriptor[state.kind];
  const mark = encoder.beginCompound(descriptor);
  encoder.endCompound(mark, writeStateFields(encoder, state, frameBytesMax));
}

/** Returns how many fields it wrote. */
function writeStateFields(encoder: Encoder, state: DeliveryState, frameBytesMax: number): number {
  switch (state.kind) {
    case "accepted":
    case "released":
      return 0;
    case "rejected":
      writeError(encoder, state.error, frameBytesMax);
      return 1;
    case "modified":
      encoder.boolean(state.deliveryFailed);
      encoder.boolean(state.undeliverableHere);
      encoder.value(state.annotations);
      return 3;
    case "declared":
      encoder.binary(state.transactionId);
      return 1;
    case "transactional":
      encoder.binary(state.transactionId);
      writeDeliveryState(encoder, state.outcome, frameBytesMax);
      return 2;
  }
}
