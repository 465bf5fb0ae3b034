/** Keeps this node's place in the cluster, and its picture of the others. */

import { performance } from "node:perf_hooks";
import type { Log } from "../../log.ts";
import type { PostgresStore } from "../../store/postgres/postgres-store.ts";
import { HOUR_MS } from "../../time/units.ts";
import type { NodeStatus } from "./contract.ts";
import { LEASE_MS, Term, thisMoment } from "./term.ts";

const RENEWAL_MS = 1_000;

/** What a node tells the others beside its address and its pool. */
export type NodeDetails = Pick<NodeStatus, "name" | "host" | "sharedPort" | "isStarted" | "isStopping">;

export interface Survey {
  readonly nodes: readonly NodeStatus[];
  /** On the steady clock. It shows all that happened before then. */
  readonly askedAtMs: number;
}

export interface MembershipOptions {
  readonly store: PostgresStore;
  readonly log: Log;
  describe(): { address: string; poolUnits: number | undefined; details: NodeDetails };
  /** Another node's picture, for when the database is out of this one's reach. */
  askPeers(): Promise<readonly NodeStatus[] | undefined>;
  onLapsed(): void;
  onSurvey(): void;
}

export class Membership {
  /** Whether the last attempt at a survey brought one, from the database or from another node. */
  isInformed = false;
  readonly #options: MembershipOptions;
  #survey: Survey = { nodes: [], askedAtMs: 0 };
  #term: Term | undefined;
  #nextSurvey: Promise<void> | undefined;
  #lastSurvey: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #beat: Promise<void> | undefined;
  #stopListening = () => {};
  #troubleEndedAtMs = Number.NEGATIVE_INFINITY;
  #isFailing = false;
  #lastFailure = "";
  #hasLeft = false;

  constructor(options: MembershipOptions) {
    this.#options = options;
  }

  get survey(): Survey {
    return this.#survey;
  }

  /** Undefined while the node may serve nothing. */
  get term(): Term | undefined {
    return this.#term?.isRunning() ? this.#term : undefined;
  }

  /** After the database has been away everyone looks dead, until each has had time to renew. */
  get mayJudgeOthers(): boolean {
    return !this.#isFailing && performance.now() - this.#troubleEndedAtMs > LEASE_MS;
  }

  async join(): Promise<void> {
    const { store } = this.#options;
    this.#stopListening = store.listen((topic) => {
      if (["leases", "nodes", "reconnected"].includes(topic)) void this.refresh();
    });
    await store.nodes.forgetDead(HOUR_MS);
    await this.announce();
    this.#beatLater();
  }

  /** Tells the others at once how this node describes itself now. */
  async announce(): Promise<void> {
    await this.#renew();
    await this.#options.store.notify("nodes");
    await this.refresh();
  }

  /** Resolves after a survey that began after this call, whether or not that succeeded. */
  refresh(): Promise<void> {
    this.#nextSurvey ??= this.#lastSurvey.then(() => {
      this.#nextSurvey = undefined;
      return this.#look();
    });
    this.#lastSurvey = this.#nextSurvey;
    return this.#nextSurvey;
  }

  async read(): Promise<NodeStatus[]> {
    const { store } = this.#options;
    const [nodes, leases] = await Promise.all([store.nodes.list(), store.leases.list()]);
    return nodes.map(({ id, address, poolUnits, details, isAlive, isDraining, startedAtMs }) => ({
      ...(details as NodeDetails),
      id,
      address,
      poolUnits: poolUnits ?? Number.POSITIVE_INFINITY,
      isAlive,
      isDraining,
      startedAtMs,
      keyspaceIds: leases.filter(({ nodeId }) => nodeId === id).map(({ keyspaceId }) => keyspaceId),
    }));
  }

  /** Frees all of the node's leases. If the database is away, they pass by themselves. */
  async leave(): Promise<void> {
    const { store, log } = this.#options;
    this.#hasLeft = true;
    clearTimeout(this.#timer);
    this.#stopListening();
    await this.#beat;
    this.#term?.end();
    if (this.#isFailing) return;
    await store.nodes.leave().catch((err) => log.warn({ err }, "The node could not give up its leases."));
  }

  #beatLater(): void {
    if (this.#hasLeft) return;
    this.#timer = setTimeout(() => {
      this.#beat = this.#renewOrReport().then(() => {
        void this.refresh();
        this.#beatLater();
      });
    }, RENEWAL_MS);
  }

  async #renewOrReport(): Promise<void> {
    const { log } = this.#options;
    try {
      await this.#renew();
      if (!this.#isFailing) return;
      this.#isFailing = false;
      this.#troubleEndedAtMs = performance.now();
      log.info({}, "The node reaches the database again.");
    } catch (err) {
      const { message } = err as Error;
      const isNews = !this.#isFailing || message !== this.#lastFailure;
      if (isNews) log.error({ err }, "The node cannot renew its leases, and keeps trying.");
      this.#lastFailure = message;
      this.#isFailing = true;
    }
  }

  async #renew(): Promise<void> {
    const { store, describe, onLapsed } = this.#options;
    const sent = thisMoment();
    await store.nodes.renew(describe(), LEASE_MS);
    if (this.#term?.extend(sent)) return;
    if (this.#term) this.#troubleEndedAtMs = performance.now();
    this.#term = new Term(sent, onLapsed);
  }

  async #look(): Promise<void> {
    const { askPeers, onSurvey } = this.#options;
    if (this.#hasLeft) return;
    const askedAtMs = performance.now();
    // A failure is reported by the renewals.
    const nodes = this.#isFailing ? undefined : await this.read().catch(() => undefined);
    const hearsay = nodes || this.term ? undefined : await askPeers();
    this.isInformed = (nodes ?? hearsay) !== undefined;
    if (nodes) this.#survey = { nodes, askedAtMs };
    else if (hearsay) this.#survey = { ...this.#survey, nodes: hearsay };
    if (!this.#hasLeft) onSurvey();
  }
}
