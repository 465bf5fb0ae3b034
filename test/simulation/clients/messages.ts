/** The messages that clients make up, and how they read what they are shown. */

import { payloadOf } from "../../../src/amqp/payload.ts";
import { readIncoming } from "../../../src/message/incoming-message.ts";
import { tokenOfTag } from "../../../src/message/lock-token.ts";
import { decodePlainMessage, encodePlainMessage } from "../../../src/message/plain-message.ts";
import { bodyOf } from "../../durability/rig.ts";
import { DOOMED_SESSION, SESSION_IDS } from "../topology.ts";

/** Three chunks. */
export const LARGE_BYTES = 2_200_000;
const REMEMBERED_MAX = 12;

/** Tells the model of a batch, and returns it as the broker takes it. */
export function compose(world, send, fields) {
  const { random, model } = world;
  return Array.from({ length: random.pick([1, 1, 1, 2, 7]) }, () => {
    const n = model.messages.length;
    const sessionId = random.pick(SESSION_IDS);
    const message = model.adds(send, {
      n,
      sessionId,
      size: random.below(2500) === 0 ? LARGE_BYTES : random.pick([20, 20, 20, 300, 3000, 9000]),
      ttlMs: sessionId === DOOMED_SESSION && random.below(2) === 0 ? 1 + random.below(40_000) : undefined,
      ...identityOf(world, n, fields),
      ...fields,
    });
    const bytes = encodePlainMessage({
      messageId: message.messageId,
      body: bodyOf(n, message.size),
      sessionId,
      timeToLiveMs: message.ttlMs,
      scheduledEnqueueTime: message.atMs === undefined ? undefined : new Date(message.atMs),
      applicationProperties: new Map([["n", n]]),
    });
    world.note(`#${send.startedAt} brings message ${n}, due ${message.atMs}, for ${message.ttlMs} ms`);
    message.encodedBytes = bytes.length;
    return readIncoming(payloadOf(bytes))[0];
  });
}

/** Where duplicates are detected, some ids are used again. */
function identityOf({ random, remembered }, n, { target }) {
  const identity = { messageId: `id-${n}`, twins: [] };
  if (!["unique", "toUnique"].includes(target)) return identity;
  if (remembered.length > 0 && random.below(3) === 0) return random.pick(remembered);
  if (remembered.push(identity) > REMEMBERED_MAX) remembered.shift();
  return identity;
}

export function shownIn({ bytes, lockToken = undefined }) {
  const message = decodePlainMessage(bytes);
  const { body, applicationProperties } = message;
  const n = Number(applicationProperties.get("n"));
  return {
    n,
    messageId: message.messageId,
    sessionId: message.sessionId,
    size: body.length,
    isBodyIntact: body.equals(bodyOf(n, body.length)),
    isMarked: applicationProperties.has("isMarked"),
    reason: applicationProperties.get("DeadLetterReason"),
    isDeferred: message.state === "deferred",
    deliveryCount: message.deliveryCount,
    sequenceNumber: Number(message.sequenceNumber),
    lockedUntilMs: lockToken && message.lockedUntil.getTime(),
    lockToken,
  };
}

export function shownBy(delivery) {
  return shownIn({
    bytes: Buffer.concat(delivery.pieces()),
    lockToken: delivery.lock && tokenOfTag(delivery.tag),
  });
}
