/** The nodes of a cluster, as the list of namespaces needs them. */

import assert from "node:assert";
import { setTimeout } from "node:timers/promises";
import type { AtOwner, ManagedNamespace } from "../../../api/host/contract.ts";
import type { SavedSetting } from "../../../autoscale/contract.ts";
import { Records, SETTING_KEY } from "../../../autoscale/live/records.ts";
import { toBuswayError } from "../../../errors/busway-error.ts";
import { clusterErrors } from "../../../errors/cluster.ts";
import { hostErrors } from "../../../errors/host.ts";
import type { NamespaceDescription } from "../../../resources/descriptions.ts";
import type { Estate } from "../../../templates/arm/estate.ts";
import type { Fleet } from "../../fleet.ts";
import type { HostedNamespace } from "../../hosted-namespace.ts";
import { REGISTRY_KEYSPACE_ID } from "../../registry.ts";
import { PATIENCE_MS } from "../locator.ts";
import { clusterEstate } from "./cluster-estate.ts";
import { Mirror, type MirrorParts } from "./mirror.ts";
import { SharedLease } from "./shared-lease.ts";

/** It holds no data. Its lease is the turn to deploy, within which the registry's lease is taken and freed. */
const DEPLOYMENT_KEYSPACE_ID = 2 ** 32 - 1;
const RETRY_MS = 100;

type Errand = (namespace: ManagedNamespace, ...inputs: unknown[]) => unknown;

interface ErrandCall {
  readonly namespaceName: string;
  readonly errandName: string;
  readonly inputs: unknown[];
}

const loadErrands = async () => (await import("./errands.ts")).ERRANDS;

export class ClusterFleet implements Fleet {
  readonly mirror: Mirror;
  readonly registryLease: SharedLease;
  readonly #deploymentLease: SharedLease;
  readonly #parts: MirrorParts;
  #isClosed = false;

  constructor(parts: MirrorParts) {
    const { cluster } = parts;
    this.#parts = parts;
    this.registryLease = new SharedLease(cluster.store, REGISTRY_KEYSPACE_ID);
    this.#deploymentLease = new SharedLease(cluster.store, DEPLOYMENT_KEYSPACE_ID);
    this.mirror = new Mirror(parts, this.registryLease);
    cluster.handle("errand", (call: ErrandCall) => this.#runErrand(call));
  }

  isLocal(namespace: HostedNamespace): boolean {
    return this.#parts.cluster.isLocal(namespace);
  }

  /** It waits out a move or a failover. */
  readonly atOwner: AtOwner = async ({ description: { name } }, errand, ...inputs) => {
    const { cluster, namespaces } = this.#parts;
    const [errandName] = [...(await loadErrands())].find(([, known]) => known === errand) ?? [];
    assert(errandName, `${errand.name} is not among the errands`);
    const call: ErrandCall = { namespaceName: name, errandName, inputs };
    const deadlineMs = performance.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await cluster.call(await cluster.ownerOf(namespaces.get(name)), "errand", call);
      } catch (error) {
        const mayPass = toBuswayError(error).kind === "serverBusy";
        if (!mayPass || this.#isClosed || performance.now() > deadlineMs) throw error;
      }
      await setTimeout(RETRY_MS);
    }
  };

  async settingOf(namespace: HostedNamespace): Promise<SavedSetting | undefined> {
    if (this.isLocal(namespace)) return namespace.autoscale.saved;
    const keyspace = await this.#parts.cluster.store.open(namespace.record.keyspaceId);
    return new Records(keyspace, () => {}).get(SETTING_KEY);
  }

  widen(estate: Estate): Estate {
    return clusterEstate(estate, this.#parts.namespaces, (task) =>
      this.#deploymentLease.hold(() => this.mirror.catchUp().then(task)),
    );
  }

  exclusively<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.mirror.exclusively(change);
  }

  announce(): Promise<void> {
    return this.mirror.announce();
  }

  checkUnits(descriptions: readonly NamespaceDescription[]): void {
    this.#parts.cluster.check(descriptions);
  }

  adopt(namespace: HostedNamespace): Promise<void> {
    return this.#parts.cluster.adopt(namespace);
  }

  /** The namespace exists whatever comes of this, and is placed later if need be. */
  async settle(namespace: HostedNamespace): Promise<void> {
    const { cluster, services } = this.#parts;
    await this.announce();
    await cluster.settle(namespace).catch((err) => {
      services.log.warn(
        { namespace: namespace.description.name, err },
        "A new namespace could not be placed yet.",
      );
    });
  }

  keepHere<Result>(namespace: HostedNamespace, task: () => Promise<Result>): Promise<Result> {
    return this.#parts.cluster.keepHere(namespace, task);
  }

  async release(namespace: HostedNamespace): Promise<void> {
    await this.#parts.cluster.release(namespace);
    await namespace.close();
  }

  close(): void {
    this.#isClosed = true;
    this.mirror.close();
    this.registryLease.close();
    this.#deploymentLease.close();
  }

  async #runErrand({ namespaceName, errandName, inputs }: ErrandCall): Promise<unknown> {
    const errand = (await loadErrands()).get(errandName) as Errand | undefined;
    if (!errand) throw clusterErrors.unknownCall(errandName);
    const namespace = this.#parts.namespaces.find(namespaceName);
    if (!namespace || !this.isLocal(namespace)) throw hostErrors.namespaceUnavailable(namespaceName);
    return errand(namespace, ...inputs);
  }
}
