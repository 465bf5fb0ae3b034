/** One request: who asks, which route answers, and its entry in the activity log. */

import { randomUUID } from "node:crypto";
import type { FastifyReply, FastifyRequest } from "fastify";
import { vouchFor } from "../../auth/strangers.ts";
import { armErrors } from "../../errors/arm.ts";
import { toBuswayError } from "../../errors/busway-error.ts";
import { hostErrors } from "../../errors/host.ts";
import { sameText } from "../../templates/language/values.ts";
import type { Activity } from "../../templates/management/activity-log.ts";
import { bearerTokenOf } from "../host/request.ts";
import { callerOf } from "./access-tokens.ts";
import { ACTIVITY_ROUTES } from "./activity-routes.ts";
import { readJsonBody } from "./body.ts";
import type { Answer, ArmHost, Call, Operation, Parts, Route } from "./call.ts";
import { DEPLOYMENT_ROUTES } from "./deployment-routes.ts";
import { DIRECTORY_ROUTES } from "./directory-routes.ts";
import { FORECAST_ROUTES } from "./forecast-routes.ts";
import { GROUP_ROUTES } from "./group-routes.ts";
import { METRIC_ROUTES } from "./metric-routes.ts";
import { codeOf } from "./refusal.ts";
import { RESOURCE_ROUTES } from "./resource-routes.ts";
import { findRoute } from "./router.ts";
import { answerSignIn } from "./sign-in.ts";

const WARNINGS_MAX = 20;

/** The resources' patterns are the widest, so they come last. */
export const ARM_ROUTES = [
  ...ACTIVITY_ROUTES,
  ...METRIC_ROUTES,
  ...FORECAST_ROUTES,
  ...DEPLOYMENT_ROUTES,
  ...DIRECTORY_ROUTES,
  ...GROUP_ROUTES,
  ...RESOURCE_ROUTES,
];

export async function serve(request: FastifyRequest, reply: FastifyReply, host: ArmHost) {
  const correlationId = randomUUID();
  reply.headers({
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "x-ms-request-id": correlationId,
    "x-ms-correlation-request-id": correlationId,
  });
  // A page can point a name of its own at this machine, and would then be of the same origin.
  const hostName = host.hostOf(request) ?? "";
  if (!host.addressesFor(request).isOwnHost(hostName)) throw hostErrors.foreignHost(hostName);

  const url = new URL(host.baseUrlOf(request) + request.originalUrl);
  const answer =
    (await answerSignIn(request.raw, url, host)) ??
    (await answerCall(request, reply, url, host, correlationId));
  if (!answer) return reply;
  const { status = 200, body } = answer;
  if (body !== undefined) reply.type("application/json; charset=utf-8");
  return reply.code(status).send(body);
}

/** Undefined if another node has answered. */
async function answerCall(
  request: FastifyRequest,
  reply: FastifyReply,
  url: URL,
  host: ArmHost,
  correlationId: string,
) {
  const caller = await callerOf(bearerTokenOf(request), host);
  vouchFor(request.raw.socket);
  const query = (name: string) =>
    [...url.searchParams].find(([key]) => sameText(key, name))?.[1].trim() || undefined;
  const version = query("api-version");
  if (version === undefined) throw armErrors.noApiVersion();
  if (!/^\d{4}-\d\d-\d\d(?:-[\w.]+)?$/.test(version)) throw armErrors.badApiVersion(version);

  const { route, parts } = findRoute(ARM_ROUTES, request.method, url.pathname);
  const namespace = namespaceEntered(parts, host);
  if (namespace && (await host.forward(request, reply, namespace))) return undefined;
  const body = await readJsonBody(request.raw);
  const management = await host.management();
  // The token may have been revoked while the body arrived.
  await callerOf(bearerTokenOf(request), host);
  const call: Call = { ...parts, host, management, url, body, correlationId, query };
  const operation = route.operation?.(parts);
  if (!operation) return answerInGroup(route, call);
  return management.inTurn(() => logged(call, operation, caller, () => answerInGroup(route, call)));
}

/** The namespace whose entities the path leads to. Only its owner has those at hand. */
function namespaceEntered({ rest }: Parts, { namespaces }: ArmHost) {
  const name = /^[^/]+\/namespaces\/([^/]+)\/(?:queues|topics|hybridConnections)(?:\/|$)/i.exec(rest)?.[1];
  return name === undefined ? undefined : namespaces.find(name);
}

async function answerInGroup(route: Route, call: Call): Promise<Answer> {
  if (call.resourceGroup === "" || route.makesGroup) return route.answer(call);
  const { name } = await call.management.groups.get(call.resourceGroup);
  return route.answer({ ...call, resourceGroup: name });
}

async function logged(call: Call, operation: Operation, caller: string, change: () => Promise<Answer>) {
  const { host, management, correlationId, resourceGroup } = call;

  /** The change stands even if the log cannot take it. */
  function note(outcome: Pick<Activity, "status" | "errorCode" | "warnings">): Promise<void> {
    const timeMs = management.clock.now();
    return management.activity
      .add({ timeMs, correlationId, caller, resourceGroup, ...operation, ...outcome })
      .catch((err) => host.log.warn({ err }, "The activity log could not be written."));
  }

  const answer = await change().catch(async (thrown) => {
    const error = toBuswayError(thrown);
    await note({ status: error.status, errorCode: codeOf(error), warnings: [] });
    throw thrown;
  });
  const warnings = answer.warnings?.slice(0, WARNINGS_MAX) ?? [];
  for (const warning of warnings) host.log.warn({ resource: operation.path }, warning);
  await note({ status: answer.status ?? 200, warnings });
  return answer;
}
