/** The host API: JSON under `/$busway`, for whoever holds the admin token. */

import { promisify } from "node:util";
import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import { vouchFor } from "../../auth/strangers.ts";
import { BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { hostErrors } from "../../errors/host.ts";
import { excessOf } from "../../resources/json-bounds.ts";
import { countRequest } from "../count-request.ts";
import { readBytes } from "../http/call.ts";
import { autoscaleRoutes } from "./autoscale-routes.ts";
import { backupRoutes } from "./backup-routes.ts";
import { clusterRoutes } from "./cluster-routes.ts";
import { connectionRoutes } from "./connection-routes.ts";
import type { ManagedNamespace } from "./contract.ts";
import { entityRoutes } from "./entity-routes.ts";
import { errorBody } from "./error-body.ts";
import { inspectRoutes } from "./inspect-routes.ts";
import { keyRoutes } from "./key-routes.ts";
import { messageRoutes } from "./message-routes.ts";
import { metricRoutes } from "./metric-routes.ts";
import { namespaceRoutes } from "./namespace-routes.ts";
import { quotaRoutes } from "./quota-routes.ts";
import { relayRoutes } from "./relay-routes.ts";
import { checkAdminToken, type HostAccess, namespaceIn, parameter } from "./request.ts";
import { respellParameters } from "./respell-parameters.ts";
import { ruleRoutes } from "./rule-routes.ts";
import { scrapeTokenOf } from "./scrape-routes.ts";
import { searchRoutes, summaryRoute } from "./search-routes.ts";
import { templateRoutes } from "./template-routes.ts";
import { clockRoutes, testingRoutes } from "./testing-routes.ts";
import { tuningRoutes } from "./tuning-routes.ts";
import { usageRoutes } from "./usage-routes.ts";

const BODY_BYTES_MAX = 16 * 2 ** 20;

export async function hostApi(app: FastifyInstance, { host }: { host: HostAccess }): Promise<void> {
  // This hook runs before the body is read, so a stranger costs no memory.
  app.addHook("onRequest", async (request, reply) => {
    reply.header("cache-control", "no-store").header("x-content-type-options", "nosniff");
    await admit(request, host);
    vouchFor(request.raw.socket);
    if (needsOwner(request)) await host.forward(request, reply, namespaceIn(request, host));
  });
  readJsonBodies(app);
  app.addHook("preHandler", async (request) => {
    if (request.body !== undefined) await checkAdminToken(request, host);
  });
  app.setErrorHandler((thrown: FastifyError, _request, reply) => {
    const error = refusalOf(thrown);
    if (error.kind === "internal") host.log.error({ err: thrown }, "A request to the host API failed.");
    return reply.code(error.status).send(errorBody(error));
  });

  namespaceRoutes(app, host);
  summaryRoute(app, host);
  templateRoutes(app, host);
  clockRoutes(app, host);
  clusterRoutes(app, host);
  backupRoutes(app, host);
  app.post("/admin-token/rotate", async () => ({ adminToken: await host.adminToken.rotate() }));
  app.get("/scrape-token", async () => ({ scrapeToken: scrapeTokenOf(host.adminToken) }));
  app.register(
    async (inNamespace) => {
      respellParameters(inNamespace, host);
      countMessageRequests(inNamespace, host);
      for (const addRoutes of [
        keyRoutes,
        entityRoutes,
        ruleRoutes,
        relayRoutes,
        messageRoutes,
        searchRoutes,
        inspectRoutes,
        quotaRoutes,
        connectionRoutes,
        metricRoutes,
        usageRoutes,
        autoscaleRoutes,
        tuningRoutes,
        testingRoutes,
      ])
        addRoutes(inNamespace, host);
    },
    { prefix: "/namespaces/:namespace" },
  );
  app.all("/*", () => Promise.reject(hostErrors.noRoute()));
}

function readJsonBodies(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser("error", "error");
  app.removeContentTypeParser("application/json");
  app.addContentTypeParser("application/json", async (request: FastifyRequest) => {
    const text = (await readBytes(request.raw, BODY_BYTES_MAX, hostErrors.requestTooLarge)).toString();
    const excess = excessOf(text);
    if (excess) throw hostErrors.badRequest(`its JSON ${excess}`);
    return promisify(parse)(request, text);
  });
}

/** What the registry alone can answer is answered by any node, and so also while the namespace has no owner. */
function needsOwner(request: FastifyRequest): boolean {
  const rest = request.routeOptions.url?.split("/namespaces/:namespace")[1];
  if (rest === undefined || rest === "/tokens") return false;
  if (rest.startsWith("/keys")) return "entity" in (request.query as object);
  return rest !== "" || request.method === "PATCH";
}

/** Looking at a namespace is not a use of it, so only the routes with an address count. */
function countMessageRequests(app: FastifyInstance, host: HostAccess): void {
  const served = new WeakMap<FastifyRequest, ManagedNamespace>();
  app.addHook("preHandler", async (request) => {
    if (parameter(request, "address") !== "") served.set(request, namespaceIn(request, host));
  });
  function count(request: FastifyRequest, refusal?: BuswayError): void {
    const namespace = served.get(request);
    if (namespace) countRequest(namespace, parameter(request, "address"), refusal);
    served.delete(request);
  }
  app.addHook("onError", async (request, _reply, error) => count(request, refusalOf(error)));
  app.addHook("onSend", async (request) => count(request));
}

async function admit(request: FastifyRequest, host: HostAccess): Promise<void> {
  // A page can point a name of its own at this machine, and would then be of the same origin.
  const name = host.hostOf(request) ?? "";
  if (!host.addressesFor(request).isOwnHost(name)) throw hostErrors.foreignHost(name);
  await checkAdminToken(request, host);
}

function refusalOf(error: FastifyError): BuswayError {
  if (error instanceof BuswayError) return error;
  if (error.statusCode !== undefined && error.statusCode < 500) return hostErrors.badRequest(error.message);
  return toBuswayError(error);
}
