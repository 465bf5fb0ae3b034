/** A running namespace: its broker, its credentials, its own port and its AMQP connections. */

import { setTimeout as sleep } from "node:timers/promises";
import type { ServedConnection } from "../api/amqp/serve.ts";
import type { ManagedNamespace } from "../api/host/contract.ts";
import type { Authenticator } from "../auth/authenticator.ts";
import { type BearerTokens, createBearerTokens } from "../auth/bearer/bearer-tokens.ts";
import type { OpenIdIssuer } from "../auth/bearer/openid-issuer.ts";
import { createAuthenticator } from "../auth/namespace-authenticator.ts";
import { openAuthenticator } from "../auth/open-authenticator.ts";
import { Autoscale } from "../autoscale/autoscale.ts";
import type { AutoscaleServices } from "../autoscale/contract.ts";
import type { Broker } from "../broker/broker.ts";
import { Connections } from "../capacity/quotas/connections.ts";
import { Budget, type BudgetServices } from "../capacity/units/budget.ts";
import { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import { HybridConnections } from "../relay/hybrid-connections.ts";
import { Relay } from "../relay/relay.ts";
import type { AuthorizationRule, NamespaceDescription } from "../resources/descriptions.ts";
import { countNetworkRules } from "../resources/network.ts";
import { slashesForTildes } from "../resources/paths.ts";
import type { QuotaPreset } from "../resources/quotas/packs.ts";
import { Quotas } from "../resources/quotas/quotas.ts";
import type { Clock } from "../time/clock.ts";
import { BrokerKeeper, type BrokerServices } from "./broker-keeper.ts";
import { meterNamespace } from "./metering.ts";
import type { NamespaceRecord, Registry } from "./registry.ts";

/**
 * Between a moving namespace's last answers and the end of its connections, so that a busy client is refused and pauses.
 * If the JS SDK sends between a close and the socket's end, it takes that end for its new socket's, and does not retry.
 */
const REFUSING_MS = 150;

export interface OpenPort {
  readonly port: number;
  /** Stops listening. The connections that it has accepted go on. */
  close(): void;
}

export interface NamespaceServices extends BudgetServices, BrokerServices {
  readonly registry: Registry;
  readonly autoscale: AutoscaleServices;
  /** For metrics, usage and autoscale. */
  readonly metricsClock: Clock;
  readonly metricsBytesMax: number;
  readonly quotaPreset: QuotaPreset;
  readonly isEmulator?: boolean;
  readonly openId: OpenIdIssuer | undefined;
  /** Opens a port for one namespace, or a shared one. */
  listen(port: number, owner?: HostedNamespace): Promise<OpenPort>;
}

export class HostedNamespace implements ManagedNamespace {
  readonly isDefault: boolean;
  readonly authenticator: Authenticator;
  readonly respell: (address: string) => string;
  readonly bearer: BearerTokens;
  /** These are made anew each time the namespace leaves a node of a cluster. */
  quotas!: Quotas;
  connections!: Connections;
  metrics!: NamespaceMetrics;
  autoscale!: Autoscale;
  hybridConnections!: HybridConnections;
  relay!: Relay;
  /** All of its AMQP connections, also those that do not count: without a token yet, or past the quota. */
  readonly clients = new Set<ServedConnection>();
  readonly #services: NamespaceServices;
  budget!: Budget;
  #keeper!: BrokerKeeper;
  #record: NamespaceRecord;
  #ownPort: OpenPort | undefined;

  constructor(services: NamespaceServices, record: NamespaceRecord, isDefault: boolean) {
    const { registry, realClock, openId } = services;
    const namespace = () => this.description;
    this.#record = record;
    this.isDefault = isDefault;
    this.#services = services;
    this.#assemble();
    this.bearer = createBearerTokens({
      namespaceName: record.description.name,
      isDefaultNamespace: isDefault,
      // The keyspace tells this namespace from an earlier one of the same name.
      secret: () =>
        `${registry.host.signingSecret} ${record.keyspaceId} ${this.record.tokenRevocations ?? 0}`,
      openId,
      realClock,
    });
    const entityRules = (path: string) => this.#entityRules(path);
    this.respell = services.isEmulator ? slashesForTildes : (address) => address;
    this.authenticator = services.isEmulator
      ? openAuthenticator
      : createAuthenticator({ namespace, entityRules, realClock, bearer: this.bearer });
  }

  get record(): NamespaceRecord {
    return this.#record;
  }

  set record(record: NamespaceRecord) {
    this.#record = record;
    this.quotas.update(record.description);
    this.quotas.note("authorizationRules", record.description.authorizationRules.length);
    this.quotas.note("networkRules", countNetworkRules(record.description.network));
    if (this.isServing) this.budget.refit();
    this.#reviewClaims();
  }

  get description(): NamespaceDescription {
    return this.record.description;
  }

  get createdAtMs(): number {
    return this.record.createdAtMs;
  }

  get updatedAtMs(): number {
    return this.record.updatedAtMs;
  }

  get port(): number | undefined {
    return this.record.port;
  }

  get broker(): Broker {
    return this.#keeper.broker;
  }

  get runningBroker(): Broker | undefined {
    return this.isServing ? this.broker : undefined;
  }

  get isServing(): boolean {
    return this.#keeper.isServing;
  }

  async open(): Promise<void> {
    const { store } = this.#services;
    await this.metrics.open(await store.open(this.record.keyspaceId));
    meterNamespace(this);
    await this.#keeper.open();
    await this.hybridConnections.open(await store.open(this.record.keyspaceId));
    this.relay.open();
    await this.autoscale.open(await store.open(this.record.keyspaceId));
  }

  /** Takes the port as its own, and closes the one that it had. */
  moveTo(port: OpenPort): void {
    this.#ownPort?.close();
    this.#ownPort = port;
    if (this.port !== port.port) this.record = { ...this.record, port: port.port };
  }

  close(): Promise<void> {
    this.#ownPort?.close();
    this.#ownPort = undefined;
    return this.#stop();
  }

  /** As `close`, but its port stays open, and it may be opened again. */
  async suspend(): Promise<void> {
    await this.#stop(REFUSING_MS).finally(() => this.#assemble());
  }

  /** It knows the keys, and answers server-busy to all that needs the data. */
  unopenedCopy(): HostedNamespace {
    return new HostedNamespace(this.#services, this.record, this.isDefault);
  }

  /** Ends every connection now, whatever it is waiting for. */
  disconnect(): void {
    for (const client of this.clients) client.close();
    this.relay.close();
  }

  /** Connections stay until the last commit has been answered, so that nothing is stored behind their backs. */
  async #stop(refusingMs = 0): Promise<void> {
    this.#keeper.stopReloading();
    for (const client of this.clients) client.prepareToClose();
    this.relay.close();
    this.budget.close();
    await this.autoscale.close();
    await this.hybridConnections.close();
    await this.#keeper.finishCommits();
    if (refusingMs > 0 && this.clients.size > 0) await sleep(refusingMs);
    for (const client of this.clients) client.close();
    this.metrics.collect();
    await this.#keeper.close();
    await this.metrics.close();
  }

  #assemble(): void {
    const services = this.#services;
    const { realClock } = services;
    const { record } = this;
    const namespace = () => this.description;
    this.quotas = new Quotas(record.description, services);
    this.connections = new Connections(this.quotas);
    this.hybridConnections = new HybridConnections(this.quotas, services);
    this.relay = new Relay(this);
    this.hybridConnections.watch(() => this.relay.review());
    this.metrics = new NamespaceMetrics({
      clock: services.metricsClock,
      isSimulated: services.metricsClock !== realClock,
      historyBytesMax: services.metricsBytesMax,
      log: services.log,
      namespaceName: () => this.description.name,
    });
    const onKeysChanged = () => this.#reviewClaims();
    this.budget = new Budget(services, this);
    const brokerServices = {
      ...services,
      budget: this.budget,
      metrics: this.metrics,
      quotas: this.quotas,
      onKeysChanged,
    };
    this.#keeper = new BrokerKeeper(brokerServices, record.keyspaceId, namespace);
    this.autoscale = new Autoscale({
      ...services.autoscale,
      namespace,
      metrics: this.metrics,
      realClock,
      log: services.log,
    });
  }

  /** At once, since a receiver that has credit goes on getting messages without sending a byte. */
  #reviewClaims(): void {
    for (const client of this.clients) client.reviewClaims();
    this.hybridConnections.tellWatchers();
  }

  #entityRules(path: string): readonly AuthorizationRule[] {
    if (this.description.kind === "Relay") return this.hybridConnections.find(path)?.authorizationRules ?? [];
    const description = this.broker.admin.find(path)?.description;
    return description && description.kind !== "subscription" ? description.authorizationRules : [];
  }
}
