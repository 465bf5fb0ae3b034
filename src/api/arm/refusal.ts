/** Refusals in Resource Manager's shape: `{ error: { code, message, target } }`. */

import type { FastifyReply } from "fastify";
import { ArmError, armErrors } from "../../errors/arm.ts";
import { BuswayError, type ErrorKind, toBuswayError } from "../../errors/busway-error.ts";
import { ResourceError } from "../../errors/resources.ts";
import type { Log } from "../../log.ts";
import { errorBody } from "../host/error-body.ts";

const RETRY_AFTER_SECONDS = 10;

const CODES: Partial<Record<ErrorKind, string>> = {
  notFound: "ResourceNotFound",
  alreadyExists: "Conflict",
  unauthorized: "AuthenticationFailed",
  quotaExceeded: "QuotaExceeded",
  serverBusy: "ServiceUnavailable",
  internal: "InternalServerError",
};

export function codeOf(error: BuswayError): string {
  if (error instanceof ArmError) return error.code;
  return CODES[error.kind] ?? (error.status < 500 ? "BadRequest" : "InternalServerError");
}

export function detailsOf(error: BuswayError) {
  const code = codeOf(error);
  if (!(error instanceof ResourceError) || error.path.length === 0) {
    return { code, message: errorBody(error).error.message };
  }
  const { message } = error.withPathInMessage();
  return { code, message, target: message.slice(0, -`: ${error.reason}`.length) };
}

export function refuse(reply: FastifyReply, thrown: Error & { statusCode?: number }, log: Log): FastifyReply {
  const isMalformed = !(thrown instanceof BuswayError) && (thrown.statusCode ?? 500) < 500;
  const error = isMalformed ? armErrors.badContent(thrown.message) : toBuswayError(thrown);
  if (error.kind === "internal") log.error({ err: thrown }, "A request to Resource Manager's API failed.");
  if (error.status === 401) reply.header("www-authenticate", "Bearer");
  if (error.status === 503) reply.header("retry-after", RETRY_AFTER_SECONDS);
  const details = detailsOf(error);
  return reply.code(error.status).header("x-ms-error-code", details.code).send({ error: details });
}
