/** Tells protocols apart by how they begin. */

import type { Socket } from "node:net";
import { PROXY_V1_SIGNATURE, PROXY_V2_SIGNATURE } from "./proxy-protocol.ts";

export type Opening = "amqp" | "amqpTlsUpgrade" | "tls" | "proxy" | "http";

/** Both asks for TLS inside an AMQP connection and agrees to it (AMQP 1.0, 5.2.1). */
export const AMQP_TLS_HEADER = Buffer.from("AMQP\x02\x01\x00\x00");

/** A signature comes before any shorter one that it begins with. */
const SIGNATURES: readonly (readonly [Buffer, Opening])[] = [
  [AMQP_TLS_HEADER, "amqpTlsUpgrade"],
  [Buffer.from("AMQP"), "amqp"],
  [Buffer.of(0x16), "tls"],
  [PROXY_V1_SIGNATURE, "proxy"],
  [PROXY_V2_SIGNATURE, "proxy"],
];

/** Gives `undefined` while the bytes could still be several things. The HTTP server refuses what is left over. */
export function recognize(bytes: Buffer): Opening | undefined {
  for (const [signature, opening] of SIGNATURES) {
    const sharedBytes = Math.min(bytes.length, signature.length);
    if (!bytes.subarray(0, sharedBytes).equals(signature.subarray(0, sharedBytes))) continue;
    return sharedBytes === signature.length ? opening : undefined;
  }
  return "http";
}

/**
 * Reads until `decide` has an answer, then leaves the socket paused with the bytes put back.
 * Resolves to `undefined` if the socket closes first. `decide` must answer within a bounded number of bytes.
 */
export function peek<Answer>(
  socket: Socket,
  decide: (bytes: Buffer) => Answer | undefined,
): Promise<Answer | undefined> {
  if (socket.destroyed) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    let bytes = Buffer.alloc(0);
    const onClose = () => resolve(undefined);
    const onData = (chunk: Buffer) => {
      bytes = Buffer.concat([bytes, chunk]);
      const answer = decide(bytes);
      if (answer === undefined) return;
      socket.off("data", onData).off("close", onClose).pause();
      socket.unshift(bytes);
      resolve(answer);
    };
    socket.on("data", onData).once("close", onClose).resume();
  });
}
