/** The test kit, for tests in other languages and for the command line. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import { testingErrors } from "../../errors/testing.ts";
import { readBetween, readOptionalText, Shape } from "../../resources/fields.ts";
import { parseAddress } from "../../resources/paths.ts";
import { ManualClock } from "../../time/manual-clock.ts";
import { advanceClock } from "../kit/clock.ts";
import { faultControl } from "../kit/fault-control.ts";
import { waitForIdle } from "../kit/idle.ts";
import { listMessages } from "../kit/look.ts";
import { historyOf, traceOf } from "../kit/trace.ts";
import type { FaultView, TestMessage, TraceEvent } from "../kit/types.ts";
import { waitFor } from "../kit/wait.ts";
import { bodyOf, checkAdminToken, goneSignal, type HostAccess, namespaceIn, parameter } from "./request.ts";

const ADVANCE = new Shape("an advance", ["duration"]);
const TRACE = new Shape("the query", ["messageId", "top"]);
const LOOK = new Shape("a look", ["match", "top"]);
const LISTED = 1000;
const LISTED_MAX = 10_000;

export interface ClockView {
  readonly now: string;
  readonly isManual: boolean;
}

export interface TraceView {
  readonly events: readonly TraceEvent[];
  /** Of the namespace's oldest events, which made room for later ones. */
  readonly forgotten: number;
}

/** As in the rest of the host API, a body is text or base64. */
export interface TestMessageView extends Omit<TestMessage, "body" | "bodyText"> {
  readonly body?: string;
  readonly bodyEncoding: "utf8" | "base64";
}

export function clockRoutes(app: FastifyInstance, { namespaces }: HostAccess): void {
  const { clock } = namespaces;
  const view = (): ClockView => ({
    now: new Date(clock.now()).toISOString(),
    isManual: clock instanceof ManualClock,
  });

  app.get("/clock", async () => view());
  app.post("/clock/advance", async (request) => {
    await advanceClock(namespaces, ADVANCE.required(ADVANCE.read(bodyOf(request)), "duration"));
    return view();
  });
}

export function testingRoutes(app: FastifyInstance, host: HostAccess): void {
  const brokerOf = (request: FastifyRequest) => namespaceIn(request, host).broker;
  const faultsOf = (request: FastifyRequest) =>
    faultControl(() => namespaceIn(request, host), host.namespaces.clock);

  app.post("/reset", async (request) => {
    const { broker, description } = namespaceIn(request, host);
    await broker.reset();
    return { reset: description.name };
  });

  app.get("/faults", async (request): Promise<FaultView[]> => faultsOf(request).list());
  app.post("/faults", async (request, reply) => reply.code(201).send(faultsOf(request).add(bodyOf(request))));
  app.delete("/faults", async (request) => {
    const removed = faultsOf(request).list().length;
    faultsOf(request).clear();
    return { removed };
  });
  app.delete("/faults/:id", async (request) => {
    const fault = faultsOf(request)
      .list()
      .find(({ id }) => String(id) === parameter(request, "id"));
    if (!fault) throw testingErrors.unknownFault(parameter(request, "id"));
    fault.remove();
    return { removed: 1 };
  });

  app.post("/wait", async (request, reply) => {
    const found = await waitFor(namespaceIn(request, host), bodyOf(request), goneSignal(reply));
    await checkAdminToken(request, host);
    return found.map(viewTestMessage);
  });
  app.post("/wait/idle", async (request, reply) => {
    await waitForIdle(namespaceIn(request, host), bodyOf(request), goneSignal(reply));
    return { isIdle: true };
  });

  app.post("/look/:path", async (request) => {
    const { match, top = LISTED } = LOOK.read(bodyOf(request));
    const address = parseAddress(parameter(request, "path"));
    const found = await listMessages(
      brokerOf(request),
      address,
      match,
      readBetween("top", top, 1, LISTED_MAX),
    );
    return found.map(viewTestMessage);
  });

  app.get("/trace", async (request): Promise<TraceView> => {
    const { messageId, top = LISTED } = TRACE.read(request.query);
    const broker = brokerOf(request);
    const events = traceOf(
      broker,
      readOptionalText("messageId", messageId),
      readBetween("top", top, 1, LISTED_MAX),
    );
    return { events, forgotten: historyOf(broker).forgottenCount };
  });
}

function viewTestMessage({ body, bodyText, ...message }: TestMessage): TestMessageView {
  if (Buffer.isBuffer(body)) return { ...message, body: body.toString("base64"), bodyEncoding: "base64" };
  return { ...message, body: bodyText, bodyEncoding: "utf8" };
}
