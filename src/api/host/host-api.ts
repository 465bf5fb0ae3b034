/** The host API: JSON under `/$busway`, for whoever holds the admin token. */

import type { FastifyError, FastifyInstance, FastifyRequest } from "fastify";
import { BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { hostErrors } from "../../errors/host.ts";
import { entityRoutes } from "./entity-routes.ts";
import { errorBody } from "./error-body.ts";
import { keyRoutes } from "./key-routes.ts";
import { messageRoutes } from "./message-routes.ts";
import { namespaceRoutes } from "./namespace-routes.ts";
import type { HostAccess } from "./request.ts";
import { ruleRoutes } from "./rule-routes.ts";

const BODY_BYTES_MAX = 16 * 2 ** 20;

export async function hostApi(app: FastifyInstance, { host }: { host: HostAccess }): Promise<void> {
  // This hook runs before the body is read, so a stranger costs no memory.
  app.addHook("onRequest", async (request, reply) => {
    reply.header("cache-control", "no-store").header("x-content-type-options", "nosniff");
    await admit(request, host);
  });
  app.addHook("onRoute", (route) => {
    route.bodyLimit = BODY_BYTES_MAX;
  });
  app.setErrorHandler((thrown: FastifyError, _request, reply) => {
    const error = refusalOf(thrown);
    if (error.kind === "internal") host.log.error({ err: thrown }, "A request to the host API failed.");
    return reply.code(error.status).send(errorBody(error));
  });

  namespaceRoutes(app, host);
  app.post("/admin-token/rotate", async () => ({ adminToken: await host.adminToken.rotate() }));
  app.register(
    async (inNamespace) => {
      for (const addRoutes of [keyRoutes, entityRoutes, ruleRoutes, messageRoutes])
        addRoutes(inNamespace, host);
    },
    { prefix: "/namespaces/:namespace" },
  );
  app.all("/*", () => Promise.reject(hostErrors.noRoute()));
}

async function admit(request: FastifyRequest, { addresses, adminToken, hostOf }: HostAccess): Promise<void> {
  // A page can point a name of its own at this machine, and would then be of the same origin.
  const host = hostOf(request) ?? "";
  if (!addresses.isOwnHost(host)) throw hostErrors.foreignHost(host);
  const [, token = ""] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "") ?? [];
  if (!(await adminToken.matches(token))) throw hostErrors.wrongAdminToken();
}

function refusalOf(error: FastifyError): BuswayError {
  if (error instanceof BuswayError) return error;
  if (error.statusCode === 413) return hostErrors.requestTooLarge(BODY_BYTES_MAX);
  if (error.statusCode !== undefined && error.statusCode < 500) return hostErrors.badRequest(error.message);
  return toBuswayError(error);
}
