/** `/metrics`, for Prometheus. It takes a token that opens nothing else, so that a scraper needs no admin token. */

import { createHmac } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import { isSameSecret } from "../../auth/same-secret.ts";
import { vouchFor } from "../../auth/strangers.ts";
import { metricErrors } from "../../errors/metrics.ts";
import type { AdminCredential } from "./contract.ts";
import { errorBody } from "./error-body.ts";
import { bearerTokenOf, type HostAccess } from "./request.ts";

const SCRAPE_PATH = "/$busway/prometheus";

/** The SDKs always state an API version, which keeps a queue named `metrics` within their reach. */
export function rewriteScrapeUrl({ method, url = "" }: IncomingMessage): string {
  return method === "GET" && /^\/metrics\/?(?:$|\?(?!.*api-version=))/.test(url) ? SCRAPE_PATH : url;
}

/** It changes with the admin token, and tells nothing of it. */
export function scrapeTokenOf({ current }: AdminCredential): string {
  return createHmac("sha256", current).update("scrape metrics").digest("base64url");
}

/** Unlike the host API it answers to any host name, since scrapers find it by names of their own. */
export async function scrapeRoutes(app: FastifyInstance, { host }: { host: HostAccess }): Promise<void> {
  app.get(SCRAPE_PATH, async (request, reply) => {
    const token = bearerTokenOf(request);
    reply.header("cache-control", "no-store").header("x-content-type-options", "nosniff");
    if (!(await host.adminToken.matches(token)) && !isSameSecret(token, scrapeTokenOf(host.adminToken))) {
      return reply
        .code(401)
        .header("www-authenticate", "Bearer")
        .send(errorBody(metricErrors.wrongScrapeToken()));
    }
    vouchFor(request.raw.socket);
    const { CONTENT_TYPE, expose } = await import("../../metrics/prometheus.ts");
    // In a cluster each node tells of its own namespaces, so that a sum over the nodes counts nothing twice.
    const byName = new Map(
      host.namespaces.listLocal().map(({ description, metrics }) => [description.name, metrics]),
    );
    return reply.type(CONTENT_TYPE).send(Readable.from(expose(byName)));
  });
}
