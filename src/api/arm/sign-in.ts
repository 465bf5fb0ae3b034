/** What Terraform and the identity libraries ask before they hold a token: where to sign in, and then a token. */

import type { IncomingMessage } from "node:http";
import { type ArmError, armErrors } from "../../errors/arm.ts";
import { segmentsOf } from "../../templates/language/ids.ts";
import { sameText } from "../../templates/language/values.ts";
import { AUDIENCE, issueToken, LIFETIME_SECONDS } from "./access-tokens.ts";
import { readText } from "./body.ts";
import type { Answer, ArmHost } from "./call.ts";

const FORM_BYTES_MAX = 2 ** 16;
const CLIENT_ID_LENGTH_MAX = 128;

/** Every address is this server's or cannot resolve, so that no client takes the secret to Azure. */
function cloudOf({ origin }: URL) {
  return {
    name: "Busway",
    resourceManager: `${origin}/`,
    microsoftGraphResourceId: `${origin}/`,
    authentication: {
      loginEndpoint: origin,
      audiences: [`${AUDIENCE}/`],
      tenant: "common",
      identityProvider: "AAD",
    },
    // Terraform insists on these two, and uses neither.
    suffixes: { storage: "storage.invalid", keyVaultDns: "vault.invalid" },
  };
}

function discoveryOf({ origin }: URL, tenant: string) {
  return {
    issuer: `${origin}/${tenant}/v2.0`,
    authorization_endpoint: `${origin}/${tenant}/oauth2/v2.0/authorize`,
    token_endpoint: `${origin}/${tenant}/oauth2/v2.0/token`,
    jwks_uri: `${origin}/${tenant}/discovery/v2.0/keys`,
    grant_types_supported: ["client_credentials"],
    token_endpoint_auth_methods_supported: ["client_secret_post"],
  };
}

/** OAuth has a shape of its own for refusals (RFC 6749, 5.2). */
function refusal({ status, code, message }: ArmError): Answer {
  return { status, body: { error: code, error_description: message } };
}

async function grantToken({ request, tenant, host }: SignIn): Promise<Answer> {
  const form = new URLSearchParams(await readText(request, FORM_BYTES_MAX));
  if (form.get("grant_type") !== "client_credentials") return refusal(armErrors.otherGrant());
  if (!(await host.adminToken.matches(form.get("client_secret") ?? "")))
    return refusal(armErrors.wrongSecret());
  const clientId = form.get("client_id")?.slice(0, CLIENT_ID_LENGTH_MAX) || "admin";
  const token = await issueToken(host, tenant, clientId);
  return { body: { token_type: "Bearer", expires_in: LIFETIME_SECONDS, access_token: token } };
}

interface SignIn {
  readonly request: IncomingMessage;
  readonly url: URL;
  /** The path's first segment. */
  readonly tenant: string;
  readonly host: ArmHost;
}

/** By the method, and the path after its first segment. These alone are answered without a token. */
export const SIGN_IN_ROUTES = new Map<string, (signIn: SignIn) => Answer | undefined | Promise<Answer>>([
  ["GET endpoints", ({ url, tenant }) => (sameText(tenant, "metadata") ? { body: cloudOf(url) } : undefined)],
  ["GET v2.0/.well-known/openid-configuration", ({ url, tenant }) => ({ body: discoveryOf(url, tenant) })],
  ["POST oauth2/token", grantToken],
  ["POST oauth2/v2.0/token", grantToken],
]);

/** Undefined for any other request. */
export async function answerSignIn(request: IncomingMessage, url: URL, host: ArmHost) {
  const [tenant = "", ...rest] = segmentsOf(url.pathname);
  const answer = SIGN_IN_ROUTES.get(`${request.method} ${rest.join("/").toLowerCase()}`);
  return answer?.({ request, url, tenant, host });
}
