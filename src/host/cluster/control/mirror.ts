/** Keeps this node's list of namespaces equal to the registry, which any node may change. */

import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Timer } from "../../../time/clock.ts";
import { OneAtATime } from "../../../time/one-at-a-time.ts";
import { HostedNamespace, type NamespaceServices } from "../../hosted-namespace.ts";
import type { Namespaces } from "../../namespaces.ts";
import type { NamespaceRecord } from "../../registry.ts";
import type { Cluster } from "../contract.ts";
import { OwnPorts } from "./own-ports.ts";
import type { SharedLease } from "./shared-lease.ts";

/** A change is announced to every node. One that did not hear of it finds it this much later. */
const POLL_MS = 1_000;
const STALE_MS = 3 * POLL_MS;
const ANNOUNCEMENT_MS_MAX = 2_000;

export interface MirrorParts {
  readonly cluster: Cluster;
  readonly services: NamespaceServices;
  readonly namespaces: Namespaces;
}

export class Mirror {
  readonly #parts: MirrorParts;
  readonly #lease: SharedLease;
  readonly #ports: OwnPorts;
  /** A reading of the registry must not overlap this node's own change of it. */
  readonly #turns = new OneAtATime();
  #mirroredRevision: number | undefined;
  #announcedRevision: number | undefined;
  #nextReading: Promise<void> | undefined;
  #followedAtMs = 0;
  #poll: Timer | undefined;
  #isClosed = false;

  constructor(parts: MirrorParts, lease: SharedLease) {
    this.#parts = parts;
    this.#lease = lease;
    this.#ports = new OwnPorts(parts.services);
    parts.cluster.handle("catchUp", () => this.catchUp());
  }

  catchUp(): Promise<void> {
    // Callers share a reading that has not begun, so that they do not pile up behind a silent database.
    this.#nextReading ??= this.#turns.run(() => {
      this.#nextReading = undefined;
      return this.#follow();
    });
    return this.#nextReading;
  }

  /** Rejects if the node has not seen the registry for a while, and cannot now. */
  async catchUpIfStale(): Promise<void> {
    if (performance.now() - this.#followedAtMs > STALE_MS) await this.catchUp();
  }

  /** The lease comes first, so that a node which waits for it can still catch up when the holder asks. */
  exclusively<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#lease.hold(() =>
      this.#turns.run(async () => {
        await this.#follow();
        this.#announcedRevision = this.#mirroredRevision;
        try {
          return await change();
        } finally {
          await this.announce();
          this.#parts.cluster.changed();
        }
      }),
    );
  }

  async announce(): Promise<void> {
    const { cluster, services } = this.#parts;
    const { revision } = services.registry.host;
    if (revision === this.#announcedRevision) return;
    this.#announcedRevision = revision;
    const answers = Promise.allSettled(cluster.peers().map((nodeId) => cluster.call(nodeId, "catchUp")));
    await Promise.race([answers, setTimeout(ANNOUNCEMENT_MS_MAX, undefined, { ref: false })]);
  }

  keepPolling(): void {
    if (this.#isClosed) return;
    const { realClock } = this.#parts.services;
    this.#poll = realClock.at(realClock.now() + POLL_MS, async () => {
      // The node's renewals report a database that is away.
      await this.catchUp().catch(() => {});
      await this.#turns.run(() => this.#ports.retry(this.#parts.namespaces.list()));
      this.keepPolling();
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#poll?.cancel();
    this.#ports.close();
  }

  async #follow(): Promise<void> {
    const { registry } = this.#parts.services;
    const askedAtMs = performance.now();
    await registry.reload();
    if (registry.host.revision !== this.#mirroredRevision) await this.#mirrorAll();
    this.#followedAtMs = askedAtMs;
  }

  async #mirrorAll(): Promise<void> {
    const { cluster, services, namespaces } = this.#parts;
    const { registry } = services;
    const { revision } = registry.host;
    const records = new Map((await registry.readNamespaces()).map((record) => [record.keyspaceId, record]));
    // The deleted ones go first, since a new one may have the name or the port of one.
    for (const namespace of namespaces.list()) {
      if (!records.has(namespace.record.keyspaceId)) await namespaces.remove(namespace);
    }
    for (const record of records.values()) await this.#mirror(record);
    this.#mirroredRevision = revision;
    namespaces.onUpdated();
    cluster.changed();
  }

  async #mirror(record: NamespaceRecord): Promise<void> {
    const { services, namespaces } = this.#parts;
    const known = namespaces.find(record.description.name);
    if (known && isDeepStrictEqual(JSON.parse(JSON.stringify(known.record)), record)) return;

    const isPortNew = known?.port !== record.port;
    const isDefault = record.keyspaceId === services.registry.host.defaultKeyspaceId;
    const namespace = known ?? new HostedNamespace(services, record, isDefault);
    if (known) known.record = record;
    else namespaces.add(namespace);
    if (isPortNew) await this.#ports.open(namespace);
  }
}
