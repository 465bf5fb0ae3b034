import { asText, int } from "../../amqp/values.ts";
import type { Authenticator } from "../../auth/authenticator.ts";
import type { Broker } from "../../broker/broker.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { barePath, parseAddress } from "../../resources/paths.ts";
import type { LinkContext } from "./link-context.ts";
import { type NodeReply, type RequestNode, valueBody } from "./request-node.ts";

const REQUEST_BYTES_MAX = 64 * 1024;
const AUDIENCE_LENGTH_MAX = 2048;

/** The keys are hyphenated here, unlike in `$management`. Python takes any `error-condition` for a failure. */
function reply(status: number, description: string): NodeReply {
  return {
    properties: { "status-code": int(status), "status-description": description },
    body: valueBody(null),
  };
}

/**
 * As in Azure, a missing queue or topic is reported for its token, and a missing subscription for its link.
 * The namespace and the nodes with `$` in their names are not entities.
 */
function checkAudienceExists(broker: Broker, path: string): void {
  const name = parseAddress(path).entity.replace(/\/subscriptions(\/.*)?$/is, "");
  if (name === "" || name.includes("$")) return;
  if (!broker.admin.find(name)) throw messagingErrors.entityNotFound(path);
}

/** Takes tokens. Only one that is valid for an entity can learn whether it exists. */
export function cbsNode(client: LinkContext, authenticator: Authenticator): RequestNode {
  return {
    name: "$cbs",
    requestBytesMax: REQUEST_BYTES_MAX,

    async handle({ properties, body }) {
      const token = asText(body);
      const audience = asText(properties.get("name")) ?? "";
      if (asText(properties.get("operation")) !== "put-token" || token === undefined) {
        throw messagingErrors.badRequest("$cbs takes only put-token, with the token as its body.");
      }
      const path = barePath(client.respell(audience.slice(0, AUDIENCE_LENGTH_MAX)));
      client.checkAddress();
      const grant = await authenticator.token(token);
      // The rules may have changed while the token was checked.
      client.checkAddress();
      if (!grant.allows(path, "Send") && !grant.allows(path, "Listen"))
        throw messagingErrors.tokenOutOfScope(path);
      checkAudienceExists(client.broker, path);
      client.claims.put(path, grant);
      return reply(202, "Accepted");
    },

    refusal: (error) => reply(error.status, error.message),
  };
}
