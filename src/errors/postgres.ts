import { systemCode } from "./access.ts";
import { BuswayError } from "./busway-error.ts";

const EXAMPLE = "postgres://user:password@host:5432/database";

/** Another node may own the keyspace by now, so nothing was written. */
export class LeaseLost extends BuswayError {
  constructor() {
    super("serverBusy", "This node no longer serves the namespace. Please try again.");
  }
}

/** `place` is a host, a port and a database: never a user or a password. */
export const postgresErrors = {
  badUrl: () =>
    new BuswayError(
      "setup",
      `The PostgreSQL URL must look like ${EXAMPLE}, with any / ? # @ or % in a name or a password percent-encoded.`,
    ),

  /** It is not named, since it may be the end of a password. */
  unknownParameter: (known: readonly string[]) =>
    new BuswayError(
      "setup",
      `A parameter of the PostgreSQL URL is not known. It may have ${known.join(", ")}.`,
    ),

  repeatedParameter: (name: string) => new BuswayError("setup", `The PostgreSQL URL gives ${name} twice.`),

  badSslMode: (modes: readonly string[]) =>
    new BuswayError("setup", `The PostgreSQL URL's sslmode must be one of ${modes.join(", ")}.`),

  unreadableFile: (name: string, cause: unknown) =>
    new BuswayError("setup", `The PostgreSQL URL's ${name} cannot be read (${systemCode(cause)}).`),

  replaced: () =>
    new BuswayError(
      "setup",
      "The database has been restored or replaced since the start. Restart this node.",
    ),

  unusable: (place: string, reason: string) =>
    new BuswayError("setup", `PostgreSQL at ${place} cannot be used: ${reason}.`),

  newerSchema: (place: string, found: number, known: number) =>
    new BuswayError(
      "setup",
      `PostgreSQL at ${place} has schema version ${found}, and this Busway knows version ${known}. Upgrade Busway.`,
    ),

  /** Clients see this text, so the place and the reason are only in the cause, for the log. */
  away: (cause: Error) =>
    new BuswayError("serverBusy", "The database is not available. Please try again.", { cause }),

  leasedElsewhere: () =>
    new BuswayError("serverBusy", "Another node still holds that data. Please try again."),
};
