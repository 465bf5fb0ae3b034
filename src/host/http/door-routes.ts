/** All that the door takes itself, before any API and with no credential. */

import type { IncomingMessage } from "node:http";
import { WEBSOCKET_PREFIX } from "../../relay/address.ts";
import { localTarget } from "../transport/requests.ts";
import { isAmqpWebSocket } from "../transport/websocket.ts";

type Matches = (request: IncomingMessage) => boolean;

export const DOOR_ROUTES = {
  /** The SDKs always state an API version, which keeps a queue named `health` within their reach. */
  health: ({ method, url = "" }) =>
    (method === "GET" || method === "HEAD") && /^\/health\/?(?:$|\?(?!.*api-version=))/.test(url),
  preflight: ({ method, headers }) =>
    method === "OPTIONS" && headers["access-control-request-method"] !== undefined,
  amqpWebSocket: isAmqpWebSocket,
  relayWebSocket: (request) => WEBSOCKET_PREFIX.test(localTarget(request)),
} satisfies Record<string, Matches>;
