/** Sending, looking at and removing messages. An address is an entity's path, perhaps with a subqueue. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import { hostErrors } from "../../errors/host.ts";
import { resourceErrors } from "../../errors/resources.ts";
import {
  readBetween,
  readChoice,
  readList,
  readOptionalText,
  readText,
  Shape,
} from "../../resources/fields.ts";
import { parseAddress } from "../../resources/paths.ts";
import { readMessage, viewMessage } from "./message-json.ts";
import { bodyOf, checkAdminToken, goneSignal, type HostAccess, namespaceIn, parameter } from "./request.ts";
import { MESSAGES_MAX, WAIT_MS_MAX } from "./terms.ts";

const PEEK = new Shape("a peek", ["count", "fromSequenceNumber", "sessionId"]);
const RECEIVE = new Shape("a receive", ["count", "waitMs", "sessionId"]);
const SETTLE = new Shape("a settlement", ["kind", "lockTokens"]);
const RESUBMIT = new Shape("a resubmission", ["count"]);

export function messageRoutes(app: FastifyInstance, host: HostAccess): void {
  function targetOf(request: FastifyRequest) {
    const { messaging, admin } = namespaceIn(request, host).broker;
    const address = parseAddress(parameter(request, "address"));
    const entity = address.isManagement ? undefined : admin.find(address.entity);
    if (!entity) throw hostErrors.entityNotFound("entity", parameter(request, "address"));
    return { messaging, address, counts: entity.counts, kind: entity.description.kind };
  }

  app.post("/messages/:address/send", async (request, reply) => {
    const { messaging, address } = targetOf(request);
    await messaging.send(address, [readMessage(bodyOf(request))]);
    return reply.code(201).send({ sent: 1 });
  });

  app.post("/messages/:address/peek", async (request) => {
    const { messaging, address } = targetOf(request);
    const { count = 1, fromSequenceNumber = 0, sessionId } = PEEK.read(bodyOf(request));
    const messages = await messaging.peek(address, {
      count: readBetween("count", count, 1, MESSAGES_MAX),
      fromSequenceNumber: readSequenceNumber(fromSequenceNumber),
      sessionId: readOptionalText("sessionId", sessionId),
    });
    return messages.map((bytes) => viewMessage(bytes));
  });

  // Always under a lock: the caller settles a message once it is safe with them.
  app.post("/messages/:address/receive", async (request, reply) => {
    const { messaging, address } = targetOf(request);
    const { count = 1, waitMs = 0, sessionId } = RECEIVE.read(bodyOf(request));
    const messages = await messaging.receive(address, {
      mode: "peekLock",
      count: readBetween("count", count, 1, MESSAGES_MAX),
      waitMs: readBetween("waitMs", waitMs, 0, WAIT_MS_MAX),
      sessionId: readOptionalText("sessionId", sessionId),
      signal: goneSignal(reply),
    });
    await checkAdminToken(request, host).catch(async (error) => {
      const lockTokens = messages.flatMap(({ lockToken }) => lockToken ?? []);
      await messaging.settle(address, lockTokens, { kind: "release" });
      throw error;
    });
    return messages.map(({ bytes, lockToken }) => viewMessage(bytes, lockToken));
  });

  app.post("/messages/:address/settle", async (request) => {
    const { messaging, address } = targetOf(request);
    const fields = SETTLE.read(bodyOf(request));
    const kind = readChoice("kind", fields.kind, ["complete", "abandon", "release", "deadLetter"]);
    const lockTokens = readList("lockTokens", fields.lockTokens, (token) => readText("lockTokens", token));
    await messaging.settle(address, lockTokens, { kind });
    return { settled: lockTokens.length };
  });

  app.post("/messages/:address/purge", async (request) => {
    const { messaging, address, counts, kind } = targetOf(request);
    // A topic holds no waiting messages, and "none purged" would pass for its subscriptions being empty.
    if (kind === "topic") throw hostErrors.purgeOfTopic(address.entity);
    // No more than are there now, so that messages which keep coming cannot keep the purge going.
    const count = address.subqueue === "main" ? counts.active : counts[address.subqueue];
    return { purged: await messaging.deleteMessages(address, { count, enqueuedBeforeMs: Infinity }) };
  });

  app.post("/messages/:address/resubmit", async (request) => {
    const { messaging, address } = targetOf(request);
    if (address.subqueue === "transferDeadLetter") throw hostErrors.transfersStay();
    const { count = Number.MAX_SAFE_INTEGER } = RESUBMIT.read(bodyOf(request));
    return {
      resubmitted: await messaging.resubmitDeadLetters(address.entity, readBetween("count", count, 1)),
    };
  });
}

function readSequenceNumber(value: unknown): bigint {
  if (/^\d{1,19}$/.test(String(value)) && BigInt(String(value)) < 2n ** 63n) return BigInt(String(value));
  throw resourceErrors.invalidValue("fromSequenceNumber", value, "a sequence number");
}
