import { withoutSecrets } from "./without-secrets.ts";

/** Each kind of refusal, with the AMQP condition and the HTTP status that Azure gives it. */
const KINDS = {
  notFound: { condition: "amqp:not-found", status: 404 },
  unauthorized: { condition: "amqp:unauthorized-access", status: 401 },
  messageLockLost: { condition: "com.microsoft:message-lock-lost", status: 410 },
  sessionLockLost: { condition: "com.microsoft:session-lock-lost", status: 410 },
  sessionCannotBeLocked: { condition: "com.microsoft:session-cannot-be-locked", status: 410 },
  messageNotFound: { condition: "com.microsoft:message-not-found", status: 404 },
  timeout: { condition: "com.microsoft:timeout", status: 408 },
  serverBusy: { condition: "com.microsoft:server-busy", status: 503 },
  quotaExceeded: { condition: "amqp:resource-limit-exceeded", status: 403 },
  messageSizeExceeded: { condition: "amqp:link:message-size-exceeded", status: 403 },
  entityDisabled: { condition: "com.microsoft:entity-disabled", status: 400 },
  alreadyExists: { condition: "com.microsoft:entity-already-exists", status: 409 },
  preconditionFailed: { condition: "amqp:precondition-failed", status: 412 },
  notAllowed: { condition: "amqp:not-allowed", status: 400 },
  notImplemented: { condition: "amqp:not-implemented", status: 501 },
  argument: { condition: "com.microsoft:argument-error", status: 400 },
  outOfRange: { condition: "com.microsoft:argument-out-of-range", status: 400 },
  malformed: { condition: "amqp:decode-error", status: 400 },
  unknownTransaction: { condition: "amqp:transaction:unknown-id", status: 400 },
  transactionRolledBack: { condition: "amqp:transaction:rollback", status: 400 },
  transactionTimeout: { condition: "amqp:transaction:timeout", status: 408 },
  linkForced: { condition: "amqp:link:detach-forced", status: 503 },
  connectionForced: { condition: "amqp:connection:forced", status: 503 },
  /** These four are Relay's, which speaks no AMQP. */
  forbidden: { condition: "amqp:unauthorized-access", status: 403 },
  gone: { condition: "amqp:resource-deleted", status: 410 },
  badGateway: { condition: "amqp:internal-error", status: 502 },
  gatewayTimeout: { condition: "com.microsoft:timeout", status: 504 },
  internal: { condition: "amqp:internal-error", status: 500 },
  /** Stops a command or the start. Its text is one line that names the cause and the cure. */
  setup: { condition: "amqp:internal-error", status: 500 },
} as const;

export type ErrorKind = keyof typeof KINDS;

/** A refusal whose text is meant for the user. The files beside this one hold the texts. */
export class BuswayError extends Error {
  override readonly name = "BuswayError";
  readonly kind: ErrorKind;
  readonly condition: string;
  readonly status: number;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(withoutSecrets(message), options);
    this.kind = kind;
    this.condition = KINDS[kind].condition;
    this.status = KINDS[kind].status;
  }

  /** For people. Azure's subcodes are for its SDKs. */
  get withoutSubCode(): string {
    return this.message.replace(/^SubCode=\d+\. /, "");
  }

  /** Adds a sentence to a refusal that nobody has seen yet. */
  append(sentence: string): void {
    this.message += ` ${sentence}`;
  }
}

export const argument = (text: string) => new BuswayError("argument", text);
export const setup = (text: string, cause?: unknown) => new BuswayError("setup", text, { cause });

/** Any other error is a fault of ours, and its text stays out of replies. */
export function toBuswayError(error: unknown): BuswayError {
  if (error instanceof BuswayError) return error;
  const text = "The service was unable to process the request; please retry the operation.";
  return new BuswayError("internal", text, { cause: error });
}
