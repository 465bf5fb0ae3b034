/** Searching an address's messages and sessions, and acting on chosen ones. None of it counts as a delivery. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import {
  type InspectedMessage,
  type InspectedState,
  MESSAGE_STATES,
} from "../../broker/inspection/find-messages.ts";
import type { Choice } from "../../broker/inspection/queue-inspector.ts";
import { inspectionErrors } from "../../errors/inspection.ts";
import {
  readBetween,
  readChoice,
  readList,
  readOptionalText,
  readText,
  Shape,
} from "../../resources/fields.ts";
import { parseAddress } from "../../resources/paths.ts";
import { ENTITY_KINDS } from "../../resources/properties.ts";
import { type BodyView, type MessageView, readBody, viewBody, viewPlainMessage } from "./message-json.ts";
import { bodyOf, findEntity, type HostAccess, namespaceIn, parameter } from "./request.ts";
import { MESSAGES_MAX } from "./terms.ts";

const LISTED_BODY_BYTES = 200;
const SHOWN_BODY_BYTES = 2 ** 20;

const SEARCH = new Shape("the query", ["from", "order", "top", "search", "state", "sessionId", "reason"]);
const REASONS = new Shape("the query", ["from"]);
const CHOICE = new Shape("a choice of messages", ["sequenceNumbers", "reason"]);
const SESSIONS = new Shape("the query", ["after", "top"]);
const SESSION = new Shape("the query", ["sessionId"]);
const STATE = new Shape("a session's state", ["body", "bodyEncoding"]);

export interface InspectedView extends Partial<Omit<MessageView, "state">> {
  readonly sequenceNumber: string;
  readonly state: InspectedState;
  readonly size: number;
  /** Of the whole body, of which `body` may be only the beginning. Absent where the message was not read. */
  readonly bodySize?: number;
  readonly isBodyCut?: boolean;
}

export interface FoundMessagesView {
  readonly messages: readonly InspectedView[];
  readonly examined: number;
  /** The `from` that goes on, or null at the end. */
  readonly next: number | null;
}

export interface SessionView {
  readonly id: string;
  readonly lockedUntil: string | null;
}

export function inspectRoutes(app: FastifyInstance, host: HostAccess): void {
  function targetOf(request: FastifyRequest) {
    const { admin, inspector } = namespaceIn(request, host).broker;
    const address = parseAddress(parameter(request, "path"));
    findEntity(admin, ENTITY_KINDS, address.entity);
    return { address, queue: inspector.queue(address), sessions: () => inspector.sessions(address.entity) };
  }

  async function messageIn(request: FastifyRequest): Promise<InspectedMessage> {
    const sequenceNumber = readBetween("sequenceNumber", parameter(request, "number"), 0);
    const message = await targetOf(request).queue.get(sequenceNumber);
    if (!message) throw inspectionErrors.messageGone(sequenceNumber);
    return message;
  }

  app.get("/inspect/:path/messages", async (request): Promise<FoundMessagesView> => {
    const { from, order = "oldest", top = 50, search, state, sessionId, reason } = SEARCH.read(request.query);
    const { messages, examined, next } = await targetOf(request).queue.find({
      fromSequenceNumber: from === undefined ? undefined : readBetween("from", from, 0),
      isNewestFirst: readChoice("order", order, ["oldest", "newest"]) === "newest",
      count: readBetween("top", top, 1, MESSAGES_MAX),
      text: readOptionalText("search", search) || undefined,
      state: state === undefined ? undefined : readChoice("state", state, MESSAGE_STATES),
      sessionId: readOptionalText("sessionId", sessionId),
      reason: readOptionalText("reason", reason),
    });
    return {
      messages: messages.map((message) => viewInspected(message, LISTED_BODY_BYTES)),
      examined,
      next: next ?? null,
    };
  });

  app.get("/inspect/:path/messages/:number", async (request) =>
    viewInspected(await messageIn(request), SHOWN_BODY_BYTES),
  );

  app.get("/inspect/:path/messages/:number/body", async (request, reply) => {
    const { content } = await messageIn(request);
    return reply.type("application/octet-stream").send(content?.body);
  });

  app.get("/inspect/:path/reasons", async (request) => {
    const { from = 0 } = REASONS.read(request.query);
    const { next, ...counted } = await targetOf(request).queue.countReasons(readBetween("from", from, 0));
    return { ...counted, next: next ?? null };
  });

  app.post("/inspect/:path/delete", async (request) => {
    const { address, queue } = targetOf(request);
    const choice = readMessageChoice(request);
    if ("reason" in choice && address.subqueue === "main") throw inspectionErrors.notDeadLetters();
    return { deleted: await queue.delete(choice) };
  });

  app.post("/inspect/:path/resubmit", async (request) => {
    const { address, queue } = targetOf(request);
    if (address.subqueue !== "deadLetter") throw inspectionErrors.notDeadLetters();
    return { resubmitted: await queue.resubmit(readMessageChoice(request)) };
  });

  app.get("/inspect/:path/sessions", async (request): Promise<SessionView[]> => {
    const { after, top = 50 } = SESSIONS.read(request.query);
    const sessions = await targetOf(request)
      .sessions()
      .list(readOptionalText("after", after), readBetween("top", top, 1, MESSAGES_MAX));
    return sessions.map(({ id, lockedUntilMs }) => ({
      id,
      lockedUntil: lockedUntilMs === undefined ? null : new Date(lockedUntilMs).toISOString(),
    }));
  });

  app.get("/inspect/:path/session-state", async (request): Promise<BodyView> => {
    const state = await targetOf(request).sessions().stateOf(sessionIdIn(request));
    return viewBody(state ?? Buffer.alloc(0), SHOWN_BODY_BYTES);
  });

  app.put("/inspect/:path/session-state", async (request): Promise<BodyView> => {
    const { body = "", bodyEncoding = "utf8" } = STATE.read(bodyOf(request));
    const state = readBody(readText("body", body), bodyEncoding);
    await targetOf(request).sessions().setState(sessionIdIn(request), state);
    return viewBody(state, SHOWN_BODY_BYTES);
  });
}

/** In the query, since an id such as `..` would not survive in a path. */
function sessionIdIn(request: FastifyRequest): string {
  return readText("sessionId", SESSION.required(SESSION.read(request.query), "sessionId"));
}

function readMessageChoice(request: FastifyRequest): Choice {
  const { sequenceNumbers, reason } = CHOICE.read(bodyOf(request));
  if ((sequenceNumbers === undefined) === (reason === undefined)) throw inspectionErrors.noChoice();
  if (reason !== undefined) return { reason: readText("reason", reason) };
  const numbers = readList("sequenceNumbers", sequenceNumbers, (number) =>
    readBetween("sequenceNumbers", number, 0),
  );
  readBetween("the count of sequenceNumbers", numbers.length, 1, MESSAGES_MAX);
  return { sequenceNumbers: numbers };
}

function viewInspected(
  { content, enqueuedAtMs, ...message }: InspectedMessage,
  bodyBytesMax: number,
): InspectedView {
  return {
    ...(content && viewPlainMessage(content, bodyBytesMax)),
    ...message,
    sequenceNumber: String(message.sequenceNumber),
    enqueuedTime: new Date(enqueuedAtMs).toISOString(),
  };
}
