/** Resource Manager's REST API: which requests are its own. The rest of it loads with the first of them. */

import type { IncomingMessage } from "node:http";
import type { FastifyError, FastifyInstance } from "fastify";
import type { ArmHost } from "./call.ts";

/** Such requests are routed here, since Fastify's paths respect case and Resource Manager's do not. */
export const ARM_PATH = "/$busway/resource-manager";

const DATED_VERSION = /[?&]api-version=\d{4}-\d\d-\d\d/i;
const ROOTS = /^\/+(?:subscriptions|providers|tenants|metadata\/endpoints)(?:[/?]|$)/i;
const UNMISTAKABLE = [
  /^\/+subscriptions\/[^/?]+\/+(?:resourceGroups(?:[/?]|$)|providers\/Microsoft\.)/i,
  /^\/+metadata\/endpoints\/?(?:\?|$)/i,
  /^\/+[^/?]+\/(?:oauth2\/(?:v2\.0\/)?token|v2\.0\/\.well-known\/openid-configuration)(?:\?|$)/i,
];
const MESSAGING_CREDENTIAL = /^(?:SharedAccessSignature|Bearer +eyJ)/i;

/**
 * These paths are valid names of entities too. Service Bus's own API versions have no day, and its clients
 * bring a signature or a JSON Web Token, which keeps a queue named `subscriptions` within their reach.
 */
export function isArmRequest({ url = "", headers }: IncomingMessage): boolean {
  if (ROOTS.test(url) && DATED_VERSION.test(url)) return true;
  return (
    UNMISTAKABLE.some((path) => path.test(url)) && !MESSAGING_CREDENTIAL.test(headers.authorization ?? "")
  );
}

export async function armApi(app: FastifyInstance, { host }: { host: ArmHost }): Promise<void> {
  // Bodies are left unread until the caller is authorised.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", (_request, _body, done) => done(null));

  app.setErrorHandler(async (error: FastifyError, _request, reply) => {
    const { refuse } = await import("./refusal.ts");
    return refuse(reply, error, host.log);
  });

  app.all(ARM_PATH, async (request, reply) => {
    const { serve } = await import("./serve.ts");
    return serve(request, reply, host);
  });
}
