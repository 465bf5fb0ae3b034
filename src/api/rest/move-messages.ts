/** The REST messaging API's operations. */

import type { BuswayError } from "../../errors/busway-error.ts";
import { restErrors } from "../../errors/http.ts";
import { decodePlainMessage, encodePlainMessage } from "../../message/plain-message.ts";
import { type Answer, type Call, type Header, readBody, readWholeNumber } from "../http/call.ts";
import { answerWithFaults } from "../http/http-faults.ts";
import { authorize, type Operation } from "./operation.ts";
import { readMessages } from "./request-messages.ts";
import { messageHeaders } from "./response-headers.ts";

const WAIT_SECONDS = 60;
const WAIT_SECONDS_MAX = 300;

const FAULT_OPERATIONS = {
  send: "send",
  peekLock: "receive",
  receiveAndDelete: "receive",
  complete: "complete",
  unlock: "abandon",
  renew: "renewLock",
} as const;

/** This API swaps the two statuses that the others use for a missing entity and a lost lock. */
export function restStatus(error: BuswayError): number {
  if (error.kind === "notFound") return 410;
  return error.kind === "messageLockLost" ? 404 : error.status;
}

export async function moveMessages(call: Call, operation: Operation): Promise<Answer> {
  authorize(call, operation);
  const { kind, address } = operation;
  return answerWithFaults(call, FAULT_OPERATIONS[kind], address.entity, () => perform(call, operation));
}

async function perform(call: Call, operation: Operation): Promise<Answer> {
  const { address, lockToken } = operation;
  switch (operation.kind) {
    case "send":
      return send(call, operation);
    case "peekLock":
    case "receiveAndDelete":
      return receive(call, operation);
    case "complete":
      await call.namespace.broker.messaging.settle(address, [lockToken], { kind: "complete" });
      return { status: 200 };
    case "unlock":
      await call.namespace.broker.messaging.settle(address, [lockToken], { kind: "abandon" });
      return { status: 200 };
    case "renew":
      call.namespace.broker.messaging.renewLocks(address, [lockToken]);
      return { status: 200 };
  }
}

async function send(call: Call, operation: Operation): Promise<Answer> {
  const { quotas } = call.namespace;
  const body = await readBody(call, quotas.limits.httpMessageSize, (bytesMax, size) =>
    quotas.refusal("httpMessageSize", size, restErrors.tooLarge(bytesMax)),
  );
  quotas.note("httpMessageSize", body.length);
  // The key may have been revoked while the body arrived.
  authorize(call, operation);
  const messages = readMessages(call, body).map(encodePlainMessage);
  const { broker, budget } = call.namespace;
  budget.admitSend(messages.length, broker.sender(operation.address).route.target.filterCount);
  await broker.messaging.send(operation.address, messages);
  return { status: 201 };
}

/** Both modes lock first, so that the message can go back if it cannot be handed over after all. */
async function receive(call: Call, operation: Operation): Promise<Answer> {
  const { address } = operation;
  const { budget } = call.namespace;
  const { messaging } = call.namespace.broker;
  budget.requireCredits();
  const waitMs = Math.min(readWholeNumber(call, "timeout", WAIT_SECONDS), WAIT_SECONDS_MAX) * 1000;
  // Node stops reading a socket whose request lies unread, and would not notice the caller going.
  call.request.resume();

  const [received] = await messaging.receive(address, {
    mode: "peekLock",
    count: 1,
    waitMs,
    signal: call.signal,
  });
  if (received?.lockToken === undefined) return { status: 204 };
  const { bytes, lockToken } = received;

  let answer: Answer;
  try {
    // A wait can outlast both the caller and its token.
    if (call.signal.aborted) throw restErrors.callerGone();
    authorize(call, operation);
    budget.charge(1);
    answer = messageAnswer(call, operation, bytes, lockToken);
  } catch (error) {
    await messaging.settle(address, [lockToken], { kind: "release" });
    throw error;
  }

  if (operation.kind === "receiveAndDelete")
    await messaging.settle(address, [lockToken], { kind: "complete" });
  return answer;
}

function messageAnswer(call: Call, { kind, path }: Operation, bytes: Buffer, lockToken: string): Answer {
  const message = decodePlainMessage(bytes);
  const { body, sequenceNumber } = message;
  if (kind === "receiveAndDelete") return { status: 200, headers: messageHeaders(message, undefined), body };

  const url = `${call.baseUrl}/${encodeURI(path)}/messages/${sequenceNumber}/${lockToken}`;
  const location: Header = ["Location", url];
  return { status: 201, headers: [...messageHeaders(message, lockToken), location], body };
}
