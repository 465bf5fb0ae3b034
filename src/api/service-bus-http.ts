/** Service Bus's own HTTP APIs, administration and messaging, which share every path that the host leaves. */

import type { FastifyInstance } from "fastify";
import type { ServiceBusHttpOptions } from "./http/serve-request.ts";

export async function serviceBusHttp(app: FastifyInstance, options: ServiceBusHttpOptions): Promise<void> {
  // Bodies are left unread until the caller is authorised.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", (_request, _body, done) => done(null));

  // A message's content type is any text, which Fastify would refuse. The original stays in `raw.headers`.
  app.addHook("preParsing", async (request) => {
    request.headers = { "content-type": "application/octet-stream" };
  });

  // Kept, since importing even what is loaded is slow.
  let loaded: typeof import("./http/serve-request.ts") | undefined;
  app.all("/*", async (request, reply) => {
    loaded ??= await import("./http/serve-request.ts");
    await loaded.serveRequest(request, reply, options);
  });
}
