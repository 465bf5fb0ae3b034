import type { FastifyReply } from "fastify";
import type { BuswayError, ErrorKind } from "../../errors/busway-error.ts";
import { type InputPath, ResourceError } from "../../errors/resources.ts";

export interface ErrorBody {
  readonly error: {
    readonly code: ErrorKind;
    readonly message: string;
    /** The keys that lead to the refused value in the input. */
    readonly path?: InputPath;
  };
}

/** How the host API and `--json` report a refusal. */
export function errorBody(error: BuswayError): ErrorBody {
  const hasPath = error instanceof ResourceError && error.path.length > 0;
  return { error: { code: error.kind, message: error.withoutSubCode, ...(hasPath && { path: error.path }) } };
}

export function refuse(reply: FastifyReply, error: BuswayError) {
  return reply.code(error.status).send(errorBody(error));
}
