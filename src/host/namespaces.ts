/** The namespaces of a running host, and their creation, change and deletion. */

import type { AtOwner, NamespaceChange, NamespaceDirectory } from "../api/host/contract.ts";
import { applyEntities, putSetting } from "../api/host/errands.ts";
import { newKey } from "../auth/secrets.ts";
import type { SavedSetting } from "../autoscale/contract.ts";
import type { MailSettings } from "../autoscale/notifications/mail-settings.ts";
import { entitiesForTier } from "../broker/refit.ts";
import { UnitPool } from "../capacity/units/pool.ts";
import { hostErrors } from "../errors/host.ts";
import { quotaErrors } from "../errors/quotas.ts";
import type { EntityDeclaration, NamespaceDescription } from "../resources/descriptions.ts";
import type { HybridConnectionDescription } from "../resources/hybrid-connection.ts";
import { describeNamespace } from "../resources/namespace.ts";
import { pathKey } from "../resources/paths.ts";
import type { Snapshot } from "../store/store.ts";
import type { Clock } from "../time/clock.ts";
import { OneAtATime } from "../time/one-at-a-time.ts";
import { estateOf } from "./estate.ts";
import { type Fleet, soleNode } from "./fleet.ts";
import { HostedNamespace, type NamespaceServices, type OpenPort } from "./hosted-namespace.ts";
import { readNewNamespace } from "./new-namespace.ts";
import { ANY_PORT, readPort } from "./ports.ts";
import { unmetered } from "./unmetered.ts";

export class Namespaces implements NamespaceDirectory {
  readonly pool: UnitPool;
  /** A cluster puts its own here, before the first namespace is added. */
  fleet: Fleet;
  /** Tells the host that a key, a port or the admin token may have changed. */
  readonly onUpdated: () => void;
  readonly #services: NamespaceServices;
  readonly #byName = new Map<string, HostedNamespace>();
  readonly #changes = new OneAtATime();
  readonly #drops = new Set<Promise<void>>();
  #isClosed = false;

  constructor(services: NamespaceServices, onUpdated: () => void) {
    this.#services = services;
    this.onUpdated = onUpdated;
    this.pool = new UnitPool(services.unitSettings.poolUnits, () =>
      this.list().map(({ description }) => description),
    );
    this.fleet = soleNode(this.pool.size, () => this.list());
  }

  get mail(): MailSettings | undefined {
    return this.#services.autoscale.mail;
  }

  /** From here on the namespace is served, and is closed with the others. */
  add(namespace: HostedNamespace): void {
    this.#byName.set(pathKey(namespace.description.name), namespace);
  }

  /** Takes a deleted namespace off the list, and closes it. */
  remove(namespace: HostedNamespace): Promise<void> {
    this.#byName.delete(pathKey(namespace.description.name));
    return this.fleet.release(namespace);
  }

  find(name: string): HostedNamespace | undefined {
    return this.#byName.get(pathKey(name));
  }

  get(name: string): HostedNamespace {
    const namespace = this.find(name);
    if (!namespace) throw hostErrors.unknownNamespace(name);
    return namespace;
  }

  list(): HostedNamespace[] {
    return [...this.#byName.keys()].sort().map((name) => this.get(name));
  }

  listLocal(): HostedNamespace[] {
    return this.list().filter((namespace) => this.fleet.isLocal(namespace));
  }

  readonly atOwner: AtOwner = (...call) => this.fleet.atOwner(...call);

  settingOf(name: string): Promise<SavedSetting | undefined> {
    return this.fleet.settingOf(this.get(name));
  }

  snapshot(): Snapshot {
    return this.#services.store.snapshot();
  }

  /** The brokers' clock. */
  get clock(): Clock {
    return this.#services.clock;
  }

  get areAllServing(): boolean {
    return [...this.#byName.values()].every((namespace) => namespace.isServing);
  }

  async create(input: unknown): Promise<HostedNamespace> {
    const { description, entities, port, hybridConnections, setting } = await readNewNamespace(input, {
      estate: () => estateOf(this, undefined),
      isEmulator: this.#services.isEmulator === true,
    });
    const namespace = await this.#change(() => this.#create(description, entities, port, hybridConnections));
    try {
      if (setting) await this.atOwner(namespace, putSetting, setting);
    } catch (error) {
      await this.delete(description.name);
      throw error;
    }
    return namespace;
  }

  /** As `create`, for what is described already. */
  createDescribed(
    description: NamespaceDescription,
    entities: readonly EntityDeclaration[],
  ): Promise<HostedNamespace> {
    return this.#change(() => this.#create(description, entities, ANY_PORT));
  }

  update(name: string, change: NamespaceChange): Promise<HostedNamespace> {
    return this.#change(async () => {
      const namespace = this.get(name);
      const description = describeNamespace(
        change.revise(namespace.description),
        newKey,
        namespace.description,
        namespace.quotas,
      );
      this.fleet.checkUnits([description]);
      const { tier } = namespace.description;
      const refitted =
        tier === description.tier ? [] : await this.atOwner(namespace, entitiesForTier, tier, description);
      const wantedPort = change.port === undefined ? namespace.port : readPort(change.port);
      const isMoved = wantedPort !== undefined && wantedPort !== namespace.port;
      const newPort = isMoved ? await this.#listen(wantedPort, namespace) : undefined;

      const port = newPort?.port ?? namespace.port;
      const record = { ...namespace.record, description, port, updatedAtMs: this.#services.clock.now() };
      await this.#services.registry.save([record]).catch((error) => {
        newPort?.close();
        throw error;
      });
      namespace.record = record;
      if (newPort) namespace.moveTo(newPort);
      this.onUpdated();
      await this.fleet.announce();
      if (refitted.length > 0) await this.atOwner(namespace, applyEntities, refitted);
      return namespace;
    });
  }

  revokeTokens(name: string): Promise<void> {
    return this.#change(async () => {
      const namespace = this.get(name);
      const record = { ...namespace.record, tokenRevocations: (namespace.record.tokenRevocations ?? 0) + 1 };
      await this.#services.registry.save([record]);
      namespace.record = record;
    });
  }

  scaleManually(name: string, change: NamespaceChange): Promise<HostedNamespace> {
    const namespace = this.get(name);
    return this.fleet.keepHere(namespace, () =>
      namespace.autoscale.scaleManually(() => this.update(name, change)),
    );
  }

  /** Throws if there is no room for creating or updating these, in order. It changes nothing. */
  checkChanges(descriptions: readonly NamespaceDescription[]): void {
    let count = this.#byName.size;
    for (const { name } of descriptions) if (!this.find(name)) this.#checkRoom(count++);
    this.fleet.checkUnits(descriptions);
  }

  async delete(name: string): Promise<void> {
    const { dropped } = await this.#change(async () => {
      const namespace = this.get(name);
      if (namespace.isDefault) throw hostErrors.defaultNamespaceStays(namespace.description.name);
      await this.#services.registry.remove(namespace.record.keyspaceId);
      await this.remove(namespace);
      await this.fleet.announce();
      // Wrapped, so that a large backlog's removal holds up no other change.
      return { dropped: this.#drop(namespace) };
    });
    await dropped;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#changes.run(async () => {
      await Promise.all([...this.list().map((namespace) => namespace.close()), ...this.#drops]);
    });
  }

  #change<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#changes.run(() =>
      this.#isClosed ? Promise.reject(hostErrors.stopping()) : this.fleet.exclusively(task),
    );
  }

  /** The record is saved last, so a failure or a crash leaves no half-made namespace. */
  async #create(
    description: NamespaceDescription,
    entities: readonly EntityDeclaration[],
    port: number,
    hybridConnections: readonly HybridConnectionDescription[] = [],
  ) {
    if (this.find(description.name)) throw hostErrors.namespaceExists(description.name);
    this.checkChanges([description]);
    const namespace = await reserveNamespace(this.#services, description, false);
    try {
      namespace.moveTo(await this.#listen(port, namespace));
      await this.fleet.adopt(namespace);
      await unmetered([namespace], () => namespace.broker.admin.apply(entities));
      await namespace.hybridConnections.put(hybridConnections);
      await this.#services.registry.save([namespace.record]);
    } catch (error) {
      await this.fleet.release(namespace);
      await this.#drop(namespace);
      throw error;
    }
    this.add(namespace);
    await this.fleet.settle(namespace);
    return namespace;
  }

  /** The server's quota is kept with its default namespace. */
  #checkRoom(count: number): void {
    const quotas = this.list().find(({ isDefault }) => isDefault)?.quotas;
    if (!quotas || quotas.gauges.namespaces.admits(count + 1)) return;
    throw quotas.refusal("namespaces", count, quotaErrors.tooMany("namespaces", "this server"));
  }

  #listen(port: number, owner: HostedNamespace): Promise<OpenPort> {
    return this.#services.listen(port, owner).catch((error: Error) => {
      throw hostErrors.portUnavailable(port, error.cause);
    });
  }

  #drop({ record }: HostedNamespace): Promise<void> {
    const { registry, log } = this.#services;
    const fields = { namespace: record.description.name };
    const dropped = registry
      .drop(record.keyspaceId)
      .catch((err) => log.warn({ ...fields, err }, "A deleted namespace's data could not be removed yet."))
      .finally(() => this.#drops.delete(dropped));
    this.#drops.add(dropped);
    return dropped;
  }
}

/** A namespace on an empty keyspace. It outlasts a restart only once its record is saved. */
export async function reserveNamespace(
  services: NamespaceServices,
  description: NamespaceDescription,
  isDefault: boolean,
): Promise<HostedNamespace> {
  const keyspaceId = await services.registry.reserveKeyspace();
  const nowMs = services.clock.now();
  const record = { keyspaceId, description, createdAtMs: nowMs, updatedAtMs: nowMs };
  return new HostedNamespace(services, record, isDefault);
}
