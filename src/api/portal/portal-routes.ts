/** Serves the portal's page and assets. They hold no data: that comes from the host API, for the token. */

import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { hostErrors } from "../../errors/host.ts";
import { refuse } from "../host/error-body.ts";
import { type HostAccess, parameter } from "../host/request.ts";
import { readPortalFile } from "./portal-files.ts";
import { PORTAL_PATH } from "./portal-url.ts";

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  vary: "accept-encoding",
};

export function portalRoutes(app: FastifyInstance, host: HostAccess): void {
  async function send(request: FastifyRequest, reply: FastifyReply, name: string, caching: string) {
    const hostname = host.hostOf(request) ?? "";
    if (!host.addresses.isOwnHost(hostname)) return refuse(reply, hostErrors.foreignHost(hostname));
    const isGzipped = /\bgzip\b(?!;q=0(?![.\d]))/.test(request.headers["accept-encoding"] ?? "");
    const file = await readPortalFile(name, isGzipped);
    if (!file) return refuse(reply, hostErrors.noRoute());
    if (isGzipped) reply.header("content-encoding", "gzip");
    return reply
      .headers({ ...HEADERS, "cache-control": caching })
      .type(file.contentType)
      .send(file.bytes);
  }

  app.get(`${PORTAL_PATH}/assets/:name`, (request, reply) =>
    send(request, reply, `assets/${parameter(request, "name")}`, "max-age=31536000, immutable"),
  );
  app.get(`${PORTAL_PATH}/*`, (request, reply) => send(request, reply, "index.html", "no-store"));
  app.get(PORTAL_PATH, (_request, reply) => reply.redirect(`${PORTAL_PATH}/`));

  // The root belongs to Service Bus's APIs, but a person who types the bare address wants the portal.
  app.addHook("onRequest", (request, reply, next) => {
    if (request.url === "/" && request.headers.accept?.includes("text/html"))
      reply.redirect(`${PORTAL_PATH}/`);
    else next();
  });
}
