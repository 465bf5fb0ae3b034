import type { MailOptions } from "../autoscale/notifications/mail-settings.ts";
import type { UnitOptions } from "../capacity/units/unit-settings.ts";
import type { Log } from "../log.ts";
import type { Tier } from "../resources/descriptions.ts";
import type { EntitiesInput } from "../resources/inputs.ts";
import type { QuotaPreset } from "../resources/quotas/packs.ts";
import type { ClusterOptions } from "./cluster/cluster-settings.ts";

/** How to start a Busway. `queues` and `topics` go into the default namespace. */
export interface StartOptions extends EntitiesInput, UnitOptions, MailOptions, ClusterOptions {
  /** ARM templates, Bicep files or the emulator's `Config.json`. The first namespace of the first is the default. */
  readonly config?: string | readonly string[];
  /** The templates' parameters file. */
  readonly parameters?: string;
  /** Values for the templates' parameters, which win over the file. */
  readonly params?: Readonly<Record<string, unknown>>;
  /**
   * Stands in for Microsoft's emulator, for throw-away use: any key is accepted, and no token or TLS is needed.
   * A `Config.json` takes its defaults, and with no entities given it has the emulator's.
   */
  readonly emulator?: boolean;
  /** The tier of the default namespace and of those in `config`, whose limits then hold. New ones are Premium otherwise. */
  readonly tier?: Tier | Lowercase<Tier>;
  /** Applies `config` and `parameters` again when one changes. A refused change is logged, and changes nothing. */
  readonly watch?: boolean;
  /** A manual clock starts at the real time, and moves only when advanced. */
  readonly clock?: "real" | "manual";
  /** Lets tests ask for faults. Off, no fault can exist. */
  readonly faults?: boolean;
  /** Keeps a bounded record of messages, for traces and waits. On in the library and with `emulator`. */
  readonly trace?: boolean;
  /** The folder for durable data. Left out, everything is kept in memory. */
  readonly data?: string;
  /** One or more shared ports, of which the first is advertised. 0, the default, picks a free one. */
  readonly port?: number | readonly number[];
  /** The address to listen on: `localhost` if left out. */
  readonly host?: string;
  /** Fixes the own ports of namespaces that are stored or declared, by name. */
  readonly namespacePorts?: Readonly<Record<string, number>>;
  /** The address at which clients reach the server, such as `https://bus.example.com`. */
  readonly publicUrl?: string;
  /** Further host names of the server, such as its service's, for its certificates and the portal. */
  readonly aliases?: readonly string[];
  /** A file to which the certificate authority is copied, for clients that cannot read `caFile`. */
  readonly exportCa?: string;
  /** Addresses or CIDR ranges whose plain traffic, PROXY protocol and forwarded headers are believed. */
  readonly trustedProxies?: readonly string[];
  /** PEM files that take the place of the local authority's certificates. */
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  /** The URL of an OpenID issuer whose bearer tokens are accepted. */
  readonly openidIssuer?: string;
  /** The audience that its tokens name: `https://servicebus.azure.net` if left out. */
  readonly openidAudience?: string;
  /** Origins whose pages may use the server, or `*` for all. */
  readonly allowedOrigins?: readonly string[];
  /** A file that holds the admin token. Writing another token to it rotates the token. */
  readonly adminTokenFile?: string;
  /** The connection quota of namespaces that set neither a preset nor a quota: `current` if left out. */
  readonly quotaPreset?: QuotaPreset;
  /** Metrics, usage and autoscale run this many times as fast as the brokers' clock: 1 if left out. */
  readonly autoscaleSpeed?: number;
  /** The MiB that each namespace's history of metrics by entity may take: 128, or 16 in memory. */
  readonly metricsSize?: number;
  /** Nothing is logged if left out. A pino logger fits. */
  readonly log?: Log;
}
