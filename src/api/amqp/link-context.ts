import type { Broker } from "../../broker/broker.ts";
import type { Budget } from "../../capacity/units/budget.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import type { Clock } from "../../time/clock.ts";
import type { Claims } from "./claims.ts";
import type { Transactions } from "./transactions.ts";

/** What links need of their connection. It is also the owner of the sessions that they lock. */
export interface LinkContext {
  /** Throws while the namespace is being loaded again. */
  readonly broker: Broker;
  readonly budget: Budget;
  isSending: boolean;
  readonly claims: Claims;
  readonly realClock: Clock;
  readonly transactions: Transactions;
  /** A client's address as the namespace spells it. */
  respell(address: string): string;
  /** Aborts when the connection ends. */
  readonly closed: AbortSignal;
  /** Ends the connection without a word, as a network would. */
  drop(): void;
  /** Runs work whose failure must end this connection and nothing else. */
  guarded(work: () => void): void;
  /** Throws if the namespace's network rules shut the client out. */
  checkAddress(): void;
  /** Counts bytes received and not yet durable, for back-pressure. */
  addPending(bytes: number): void;
  /** For the metrics. It looks the address up, so a link counts on its entity's meter instead. */
  countRequest(address: string, refusal?: BuswayError): void;
  /** What to tell the client. An error that is not a refusal is a fault of ours, and is logged. */
  refusal(error: unknown): BuswayError;
}
