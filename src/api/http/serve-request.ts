/** Authenticates a request, hands it to the administration or the messaging API, and writes the answer. */

import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Socket } from "node:net";
import type { FastifyReply, FastifyRequest } from "fastify";
import { vouchFor } from "../../auth/strangers.ts";
import { type BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { httpErrors, restErrors } from "../../errors/http.ts";
import { withoutSecrets } from "../../errors/without-secrets.ts";
import type { Log } from "../../log.ts";
import { administer } from "../atom/administer.ts";
import { countRequest } from "../count-request.ts";
import { moveMessages, restStatus } from "../rest/move-messages.ts";
import { findOperation } from "../rest/operation.ts";
import type { ServedNamespace } from "../served-namespace.ts";
import type { Answer, Call, Header } from "./call.ts";
import { element, elements } from "./xml-writer.ts";

export interface ServiceBusHttpOptions {
  /** Throws a `BuswayError` to refuse the request. */
  namespaceOf(request: FastifyRequest): ServedNamespace;
  /** The scheme, host and port by which the caller reaches the namespace. */
  baseUrlOf(request: FastifyRequest): string;
  readonly log: Log;
}

/** Roughly what parsing, routing and authenticating take, before the namespace is known. */
const REQUEST_WEIGHT_MS = 0.1;

/** Answers hold keys and other people's content, so nothing may cache them or run them as a page. */
const SAFETY_HEADERS: readonly Header[] = [
  ["Cache-Control", "no-store"],
  ["Content-Security-Policy", "sandbox; default-src 'none'"],
  ["X-Content-Type-Options", "nosniff"],
];

export async function serveRequest(
  request: FastifyRequest,
  reply: FastifyReply,
  options: ServiceBusHttpOptions,
): Promise<void> {
  const { status, headers = [], body } = await answer(request, options);
  // What is left of a refused body is discarded, so that the caller gets to read the refusal.
  request.raw.resume();
  // Past Fastify, which would lower the case of property names, and replace a content type that is no media type.
  for (const [name, value] of [...headers, ...SAFETY_HEADERS]) reply.raw.setHeader(name, value);
  reply.code(status);
  if (Buffer.isBuffer(body)) reply.hijack().raw.end(body);
  else await reply.send(body);
}

async function answer(request: FastifyRequest, options: ServiceBusHttpOptions): Promise<Answer> {
  let statusOf = (error: BuswayError) => error.status;
  let namespace: ServedNamespace | undefined;
  let address = pathOf(request);
  try {
    namespace = options.namespaceOf(request);
    const call = await authenticate(request, namespace, options);
    const operation = findOperation(call);
    await takeTurn(call, operation?.kind === "send");
    if (operation) {
      statusOf = restStatus;
      address = operation.path;
    }
    const answered = await (operation ? moveMessages(call, operation) : administer(call));
    countRequest(namespace, address);
    return answered;
  } catch (thrown) {
    const error = toBuswayError(thrown);
    if (namespace) countRequest(namespace, address, error);
    const trackingId = randomUUID();
    if (error !== thrown) options.log.error({ err: thrown, trackingId }, "An HTTP request failed");
    return refusal(request, statusOf(error), error.message, trackingId);
  }
}

async function authenticate(
  request: FastifyRequest,
  namespace: ServedNamespace,
  options: ServiceBusHttpOptions,
): Promise<Call> {
  const { authorization } = request.headers;
  const { authenticator } = namespace;
  const grant = authorization ? await authenticator.token(authorization) : authenticator.anonymous;
  if (!grant) throw httpErrors.noCredential();
  vouchFor(request.raw.socket);

  const rawPath = pathOf(request);
  return {
    request: request.raw,
    method: request.method,
    rawPath,
    query: new URLSearchParams(request.url.slice(rawPath.length)),
    baseUrl: options.baseUrlOf(request).replace(/\/$/, ""),
    namespace,
    grant,
    signal: closeSignal(request.raw.socket),
  };
}

/** Waits while the namespace is over its CPU budget, and counts what follows as its work. */
async function takeTurn({ namespace, signal }: Call, isSend: boolean): Promise<void> {
  const { cpu } = namespace.budget;
  cpu.enter();
  cpu.addWeight(REQUEST_WEIGHT_MS);
  if (!cpu.pacer.mustWait(isSend)) return;
  await cpu.turn(isSend);
  if (signal.aborted) throw restErrors.callerGone();
}

const closeSignals = new WeakMap<Socket, AbortSignal>();

/** One for all of a connection's requests, however many are pipelined. */
function closeSignal(socket: Socket): AbortSignal {
  if (socket.destroyed) return AbortSignal.abort();
  const known = closeSignals.get(socket);
  if (known) return known;

  const closed = new AbortController();
  socket.once("close", () => closed.abort());
  setMaxListeners(0, closed.signal);
  closeSignals.set(socket, closed.signal);
  return closed.signal;
}

function pathOf(request: FastifyRequest): string {
  const [path = ""] = request.url.split("?", 1);
  return path;
}

function refusal(request: FastifyRequest, status: number, text: string, trackingId: string): Answer {
  const subCode = status === 400 && !text.startsWith("SubCode=") ? "SubCode=40000. " : "";
  const tracker = `${request.hostname}:${withoutSecrets(pathOf(request).slice(1))}`;
  const time = new Date().toISOString().slice(0, "2030-01-01T00:00:00".length);
  const detail = `${subCode}${text} TrackingId:${trackingId}, SystemTracker:${tracker}, Timestamp:${time}`;
  return {
    status,
    headers: [["Content-Type", "application/xml; charset=utf-8"]],
    body: Buffer.from(element("Error", elements({ Code: status, Detail: detail })).xml),
  };
}
