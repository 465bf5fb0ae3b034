/** Puts one node of a cluster together. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { hostname } from "node:os";
import { clusterErrors } from "../../errors/cluster.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { openPostgresStore, type PostgresStore } from "../../store/postgres/postgres-store.ts";
import { advertisedHost } from "../addresses.ts";
import type { Gateway } from "../gateway.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { Settings } from "../settings.ts";
import { AmqpRoutes } from "./amqp-routes.ts";
import { Calls } from "./calls.ts";
import type { ClusterSettings } from "./cluster-settings.ts";
import type { Cluster, NodeStatus } from "./contract.ts";
import type { Greeting } from "./greetings.ts";
import { HttpRoutes } from "./http-routes.ts";
import { Links } from "./links.ts";
import { HERE, Locator } from "./locator.ts";
import { Membership } from "./membership.ts";
import { Moves } from "./moves.ts";
import { nodeHosts } from "./node-address.ts";
import { nodeKeyOf } from "./node-key.ts";
import { Ownership } from "./ownership.ts";

const HEARSAY_MS_MAX = 1_000;

export interface NodeOptions {
  readonly settings: Settings;
  readonly cluster: ClusterSettings;
  readonly gateway: Gateway;
  /** Every namespace of the cluster, as far as this node knows. */
  list(): HostedNamespace[];
}

export class ClusterNode implements Cluster {
  readonly store: PostgresStore;
  readonly nodeId: string;
  readonly amqp: AmqpRoutes;
  readonly http: HttpRoutes;
  readonly #options: NodeOptions;
  readonly #links: Links<Greeting>;
  readonly #calls: Calls;
  readonly #membership: Membership;
  readonly #ownership: Ownership;
  readonly #locator: Locator;
  readonly #moves: Moves;
  #address = "";
  #sharedPort: number | undefined;
  #isStarted = false;
  #isStopping = false;

  private constructor(options: NodeOptions, store: PostgresStore, key: Buffer) {
    const { settings, gateway, list } = options;
    const { log } = settings;
    const { nodeId } = store;
    this.#options = options;
    this.store = store;
    this.nodeId = nodeId;
    const links = new Links<Greeting>({ nodeId, key, log }, (greeting, socket) =>
      this.#greet(greeting, socket),
    );
    const membership = new Membership({
      store,
      log,
      describe: () => this.#describe(),
      askPeers: () => this.#askPeers(),
      onLapsed: () => this.#ownership.evictAll(),
      onSurvey: () => this.#afterSurvey(),
    });
    this.#ownership = new Ownership({ store, log, membership, list, onChanged: () => locator.changed() });
    const locator: Locator = new Locator(nodeId, membership, this.#ownership);
    this.#links = links;
    this.#membership = membership;
    this.#locator = locator;
    this.#calls = new Calls(links, log);
    this.amqp = new AmqpRoutes({ nodeId, gateway, links, locator, membership });
    this.http = new HttpRoutes({ nodeId, gateway, links, locator, membership });
    this.handle("survey", () => membership.term && membership.survey.nodes);
    this.#moves = new Moves({ cluster: this, membership, ownership: this.#ownership, list });
  }

  /** The node answers calls from here on, and takes namespaces from `start` on. */
  static async join(options: NodeOptions): Promise<ClusterNode> {
    const { url, nodeHost, nodePort } = options.cluster;
    const store = await openPostgresStore(url);
    let node: ClusterNode | undefined;
    try {
      node = new ClusterNode(options, store, await nodeKeyOf(store));
      const { bound, dialled } = nodeHosts(options.settings.host, nodeHost);
      node.#address = `${dialled}:${await node.#links.listen(bound, nodePort)}`;
      await node.#membership.join();
      return node;
    } catch (error) {
      await node?.leave();
      await store.close();
      throw error;
    }
  }

  get nodeName(): string {
    const { cluster, settings } = this.#options;
    return cluster.nodeName ?? `${hostname()}:${this.#sharedPort ?? settings.ports[0]}`;
  }

  /** Whether a balancer should send clients here. A draining node still routes them. */
  get isReady(): boolean {
    return this.#isStarted && this.#membership.term !== undefined;
  }

  async start(sharedPort: number | undefined): Promise<void> {
    this.#sharedPort = sharedPort;
    this.#isStarted = true;
    await this.#membership.announce();
    await this.#ownership.reconcile();
  }

  /** Gives every namespace up, once the others know that they are to take them. */
  async vacate(): Promise<void> {
    this.#isStarted = false;
    this.#isStopping = true;
    this.#locator.close();
    if (this.#membership.term) await this.#membership.announce().catch(() => {});
    await this.#ownership.stop();
  }

  async leave(): Promise<void> {
    this.#links.close();
    await this.#membership.leave();
  }

  status(): Promise<NodeStatus[]> {
    return this.#membership.read();
  }

  peers(): string[] {
    return this.#livePeers().map(({ id }) => id);
  }

  entryOf(request: IncomingMessage): NodeStatus | undefined {
    return this.#nodeWith(this.http.entryIdOf(request));
  }

  isLocal(namespace: HostedNamespace): boolean {
    return this.#ownership.isLocal(namespace);
  }

  async ownerOf(namespace: HostedNamespace): Promise<string> {
    const found = await this.#locator.find(namespace, async ({ id }) => id);
    return found === HERE ? this.nodeId : found;
  }

  forward(request: IncomingMessage, response: ServerResponse, namespace: HostedNamespace): Promise<boolean> {
    return this.http.forward(request, response, namespace);
  }

  async call<Result>(nodeId: string, method: string, input?: unknown): Promise<Result> {
    if (nodeId === this.nodeId) return this.#calls.callHere(method, input);
    if (!this.#nodeWith(nodeId)) await this.#membership.refresh();
    const node = this.#nodeWith(nodeId);
    if (!node?.isAlive) throw clusterErrors.nodeOutOfReach();
    return this.#calls.call<Result>(node, method, input);
  }

  handle<Input>(method: string, handler: (input: Input) => unknown): void {
    this.#calls.handle(method, handler);
  }

  check(descriptions: readonly NamespaceDescription[]): void {
    this.#ownership.check(descriptions);
  }

  adopt(namespace: HostedNamespace): Promise<void> {
    return this.#ownership.adopt(namespace);
  }

  async settle(namespace: HostedNamespace): Promise<void> {
    await this.#membership.refresh();
    await this.#ownership.settle(namespace);
    await this.#membership.refresh();
  }

  keepHere<Result>(namespace: HostedNamespace, task: () => Promise<Result>): Promise<Result> {
    return this.#ownership.keepHere(namespace, task).finally(() => this.changed());
  }

  release(namespace: HostedNamespace): Promise<void> {
    return this.#ownership.release(namespace);
  }

  changed(): void {
    void this.#membership.refresh();
  }

  move(namespace: HostedNamespace, nodeId: string): Promise<void> {
    return this.#moves.move(namespace, nodeId);
  }

  async setDraining(nodeId: string, isDraining: boolean): Promise<void> {
    await this.store.nodes.setDraining(nodeId, isDraining);
    await this.#membership.refresh();
  }

  async #greet(greeting: Greeting, socket: Socket): Promise<void> {
    const { gateway } = this.#options;
    if (greeting.kind === "call") await this.#calls.answer(greeting, socket);
    else if (greeting.kind === "amqp")
      gateway.take(socket, (site) => this.amqp.fromNode(site, greeting, socket));
    else gateway.take(socket, (site) => this.http.fromNode(site, greeting, socket));
  }

  #afterSurvey(): void {
    // Only the database's own word ends links: after it has been away, everyone looks dead for a moment.
    if (this.#membership.mayJudgeOthers) this.#links.keepOnly(this.peers());
    this.#locator.changed();
    if (this.#isStarted) void this.#ownership.reconcile();
  }

  async #askPeers(): Promise<readonly NodeStatus[] | undefined> {
    const asked = this.#livePeers().map(async (node) => {
      const nodes = await this.#calls.call<NodeStatus[] | undefined>(
        node,
        "survey",
        undefined,
        HEARSAY_MS_MAX,
      );
      return nodes ?? Promise.reject();
    });
    return Promise.any(asked).catch(() => undefined);
  }

  #describe() {
    const { settings } = this.#options;
    const { poolUnits } = settings.unitSettings;
    return {
      address: this.#address,
      poolUnits: Number.isFinite(poolUnits) ? poolUnits : undefined,
      details: {
        name: this.nodeName,
        host: advertisedHost(settings),
        sharedPort: this.#sharedPort,
        isStarted: this.#isStarted,
        isStopping: this.#isStopping,
      },
    };
  }

  #livePeers(): NodeStatus[] {
    return this.#membership.survey.nodes.filter(({ id, isAlive }) => isAlive && id !== this.nodeId);
  }

  #nodeWith(nodeId: string | undefined): NodeStatus | undefined {
    return this.#membership.survey.nodes.find(({ id }) => id === nodeId);
  }
}
