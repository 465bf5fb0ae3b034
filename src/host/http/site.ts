import type { AdminCredential } from "../../api/host/contract.ts";
import type { Keyspace } from "../../store/store.ts";
import type { Clock } from "../../time/clock.ts";
import type { Addresses } from "../addresses.ts";
import type { Namespaces } from "../namespaces.ts";
import type { Settings } from "../settings.ts";

/** The parts of a started host that its connections are served from. */
export interface Site {
  readonly settings: Settings;
  readonly namespaces: Namespaces;
  readonly addresses: Addresses;
  readonly adminToken: AdminCredential;
  readonly identitySecret: string;
  /** The host's own, which no namespace has. */
  readonly keyspace: Keyspace;
  readonly realClock: Clock;
}
