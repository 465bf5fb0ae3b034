/** What Relay tells listeners and senders. The first sentence is Azure's, where that is known. */

import { BuswayError } from "./busway-error.ts";

const NO_LISTENERS = "There are no listeners connected for the endpoint.";

export const relayingErrors = {
  unknownEndpoint: () => new BuswayError("notFound", "Endpoint does not exist."),
  deleted: () => new BuswayError("notFound", "The hybrid connection was deleted."),
  stopping: () => new BuswayError("connectionForced", "The relay is shutting down."),
  noListeners: () => new BuswayError("notFound", NO_LISTENERS),
  noHttpListeners: () => new BuswayError("badGateway", NO_LISTENERS),
  listenersBehind: () =>
    new BuswayError("serverBusy", "Every listener is behind with its control channel. Try again later."),
  tooManyListeners: (name: string, countMax: number) =>
    new BuswayError(
      "quotaExceeded",
      `The maximum number of listeners has been reached for the hybrid connection '${name}'. It is ${countMax}.`,
    ),

  noToken: () => new BuswayError("unauthorized", "MissingToken: Relay security token is required."),
  rightRequired: (right: string) =>
    new BuswayError("forbidden", `Unauthorized access. '${right}' claim(s) are required for this path.`),
  keyRevoked: () =>
    new BuswayError("unauthorized", "The key or token that admitted this connection was revoked."),
  tokenRanOut: () => new BuswayError("unauthorized", "ExpiredToken: The token expired and was not renewed."),
  badRendezvous: () => new BuswayError("forbidden", "The rendezvous address is invalid, used or expired."),
  portalScript: () => new BuswayError("forbidden", "Relayed content cannot run as a script of this origin."),

  unknownAction: () =>
    new BuswayError("argument", "sb-hc-action must be one of listen, connect, accept and request."),
  badHandshake: () => new BuswayError("argument", "This is not a valid WebSocket handshake of version 13."),
  dotSegment: () => new BuswayError("argument", "A relayed path cannot hold '.' or '..' as a segment."),
  badRejection: () => new BuswayError("argument", "sb-hc-statusCode must be a number from 400 to 599."),
  subprotocolNotOffered: () =>
    new BuswayError("argument", "The listener chose a subprotocol that the sender did not offer."),
  headersTooLarge: (bytesMax: number) =>
    new BuswayError("argument", `A handshake's address and headers may take at most ${bytesMax} bytes.`),
  targetTooLong: (lengthMax: number) =>
    new BuswayError("argument", `A relayed path and query may have at most ${lengthMax} characters.`),
  rejectionDelivered: () => new BuswayError("gone", "The sender was rejected."),

  listenerFailed: () => new BuswayError("badGateway", "The listener ended before it had answered."),
  listenerSilent: (waitMs: number) =>
    new BuswayError("gatewayTimeout", `The listener did not answer within ${waitMs / 1000} seconds.`),
  peerLost: () => new BuswayError("internal", "The connection to the other side was lost."),
  senderGone: () => new BuswayError("connectionForced", "The sender closed its connection."),
  unresponsive: () => new BuswayError("timeout", "The listener has stopped reading its control channel."),
  badFrame: (fault: string) => new BuswayError("malformed", `A WebSocket frame is malformed: ${fault}.`),
  badText: () => new BuswayError("argument", "A text message or a close reason is not UTF-8."),
  badMessage: (fault: string) => new BuswayError("malformed", `A control message is malformed: ${fault}.`),
  messageTooLarge: (bytesMax: number) =>
    new BuswayError("messageSizeExceeded", `A control message may take at most ${bytesMax} bytes.`),
};
