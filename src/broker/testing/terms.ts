/** The test kit's words. This file imports nothing, so that the command line's help can list them. */

/** What can happen to a message. */
export const EVENT_KINDS = [
  "sent",
  "duplicate",
  "activated",
  "cancelled",
  "routed",
  "unrouted",
  "forwarded",
  "delivered",
  "lockRenewed",
  "lockExpired",
  "completed",
  "abandoned",
  "released",
  "deferred",
  "deadLettered",
  "resubmitted",
  "expired",
  "deleted",
  "fault",
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

const SETTLEMENTS = ["complete", "abandon", "defer", "deadLetter"] as const;
const MESSAGING = ["send", "cancel", "receive", "peek", ...SETTLEMENTS, "renewLock", "sessionState"] as const;

export const FAULT_OPERATIONS = [...MESSAGING, "administer"] as const;
export type FaultOperation = (typeof FAULT_OPERATIONS)[number];

interface Reach {
  readonly possible: readonly FaultOperation[];
  /** When the fault names none. */
  readonly usual: readonly FaultOperation[];
}

const ANYWHERE: Reach = { possible: FAULT_OPERATIONS, usual: MESSAGING };
const only = (...operations: FaultOperation[]): Reach => ({ possible: operations, usual: operations });

/** The operations that each kind of fault can strike. */
export const FAULT_REACH = {
  serverBusy: ANYWHERE,
  quotaExceeded: { possible: FAULT_OPERATIONS, usual: ["send"] },
  lockLost: only(...SETTLEMENTS, "renewLock"),
  dropConnection: ANYWHERE,
  delay: ANYWHERE,
  duplicateDelivery: only("receive"),
  lostAcknowledgement: only("send"),
} satisfies Record<string, Reach>;
export type FaultKind = keyof typeof FAULT_REACH;

export const FAULT_KINDS = Object.keys(FAULT_REACH) as FaultKind[];

export const WAIT_TIMEOUT_MS = 3000;
export const WAIT_TIMEOUT_MS_MAX = 300_000;
