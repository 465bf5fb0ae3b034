import { Connection, type ConnectionHandler } from "../../amqp/connection.ts";
import { IncomingLink } from "../../amqp/incoming-link.ts";
import type { Open } from "../../amqp/performatives.ts";
import { ProtocolError } from "../../amqp/protocol-error.ts";
import type { PlainCredentials } from "../../amqp/sasl.ts";
import type { AnyLink } from "../../amqp/session.ts";
import { addressOf } from "../../amqp/terminus.ts";
import { symbolMap } from "../../amqp/values.ts";
import type { Stranger } from "../../auth/strangers.ts";
import type { Broker } from "../../broker/broker.ts";
import type { Budget } from "../../capacity/units/budget.ts";
import type { Pacer } from "../../capacity/units/pacer.ts";
import { transportErrors } from "../../errors/access.ts";
import { BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import type { Log } from "../../log.ts";
import { checkAddress } from "../../resources/network.ts";
import type { Clock, Timer } from "../../time/clock.ts";
import { countRequest } from "../count-request.ts";
import type { ServedNamespace } from "../served-namespace.ts";
import { attachLink } from "./attach.ts";
import { Claims } from "./claims.ts";
import { ConnectionQuotas } from "./connection-quotas.ts";
import { newAbortController } from "./faults/link-faults.ts";
import { JMS_CAPABILITIES } from "./jms/attach-jms.ts";
import { JmsClient } from "./jms/jms-client.ts";
import type { LinkContext } from "./link-context.ts";
import { RequestLinks } from "./request-links.ts";
import { Transactions } from "./transactions.ts";

const TOKEN_WAIT_SECONDS = 20;
/** `$cbs` and coordinator links need no token, and each may hold a part-sent request. */
const LINKS_BEFORE_TOKEN_MAX = 64;
/** Bounds the work that a stranger can ask for, and its guesses at a token. */
const FRAMES_BEFORE_TOKEN_MAX = 10_000;
/** A connection is not read from while this much that it sent waits for the disk. */
const PENDING_BYTES_MAX = 8 * 1024 * 1024;
/** What an idle connection, a link and a session take of the heap. */
const CONNECTION_BYTES = 8 * 1024;
const LINK_BYTES = 2 * 1024;
const SESSION_BYTES = 1024;
const LOCAL_OPEN = {
  containerId: "busway",
  offeredCapabilities: JMS_CAPABILITIES,
  properties: symbolMap({ product: "Busway" }),
};

export interface ClientOptions {
  /** Throws a `BuswayError` to refuse. */
  resolveNamespace(hostname: string | undefined): ServedNamespace;
  readonly realClock: Clock;
  readonly log: Log;
  readonly remoteAddress: string | undefined;
  /** What it counts as until it has a credential and a place in its namespace's quota. */
  readonly stranger?: Stranger | undefined;
}

export interface Transport {
  readonly bufferedBytes: number;
  flushSoon(): void;
  adjustReading(): void;
  /** Runs work whose failure must end this connection and nothing else. */
  guarded(work: () => void): void;
}

/** One client's connection: its namespace, its credentials and its timers. */
export class Client implements ConnectionHandler, LinkContext {
  readonly connection = new Connection(LOCAL_OPEN, this);
  readonly claims: Claims;
  readonly transactions = new Transactions(this);
  readonly tokenLinks = new RequestLinks(this);
  readonly jms: JmsClient = new JmsClient(this);
  /** Its last read brought messages, so it is among the first to wait for the namespace's budget. */
  isSending = false;
  readonly #transport: Transport;
  readonly #options: ClientOptions;
  #stranger: Stranger | undefined;
  #tokenDeadline: Timer | undefined;
  #managementLinks: RequestLinks | undefined;
  #quotas: ConnectionQuotas | undefined;
  /** Set with the first credential, so that a stranger cannot spend it. */
  #charged: Budget | undefined;
  #heartbeat: Timer | undefined;
  #closed: AbortController | undefined;
  #namespace: ServedNamespace | undefined;
  #pendingBytes = 0;
  #isAheadOfDisk = false;

  constructor(transport: Transport, options: ClientOptions) {
    const { realClock } = options;
    this.#transport = transport;
    this.#options = options;
    this.#stranger = options.stranger;
    this.#stranger?.dismissWith(() =>
      this.guarded(() => this.connection.close(transportErrors.tooManyStrangers())),
    );
    this.claims = new Claims(realClock, () => this.#admit());
    this.#tokenDeadline = realClock.at(realClock.now() + TOKEN_WAIT_SECONDS * 1000, () => {
      this.connection.close(messagingErrors.noTokenInTime(TOKEN_WAIT_SECONDS));
    });
  }

  get namespace(): ServedNamespace {
    if (!this.#namespace) throw new Error("A link came before the connection was open.");
    return this.#namespace;
  }

  get quotas(): ConnectionQuotas {
    if (!this.#quotas) throw new Error("A link came before the connection was open.");
    return this.#quotas;
  }

  /** Apart from `$cbs`, so that slow or large management requests cannot hold up the renewal of a token. */
  get managementLinks(): RequestLinks {
    this.#managementLinks ??= new RequestLinks(this);
    return this.#managementLinks;
  }

  get realClock(): Clock {
    return this.#options.realClock;
  }

  get broker(): Broker {
    return this.namespace.broker;
  }

  get budget(): Budget {
    return this.namespace.budget;
  }

  get pacer(): Pacer | undefined {
    return this.#charged?.cpu.pacer;
  }

  get heldBytes(): number {
    const { linkCount, partialBytes } = this.connection.usage;
    const messageBytes = partialBytes + this.#pendingBytes + this.transactions.heldBytes;
    return CONNECTION_BYTES + linkCount * LINK_BYTES + messageBytes + this.#transport.bufferedBytes;
  }

  get closed(): AbortSignal {
    this.#closed ??= newAbortController();
    return this.connection.isClosed ? AbortSignal.abort() : this.#closed.signal;
  }

  get isAheadOfDisk(): boolean {
    return this.#isAheadOfDisk;
  }

  /** What is done from here to the end of the turn is the namespace's work. */
  enter(): void {
    this.#charged?.cpu.enter();
  }

  receive(chunk: Buffer): void {
    this.isSending = false;
    this.connection.receive(chunk);
    if (this.#stranger) this.#weigh(this.#stranger);
    this.isSending ||= this.connection.usage.partialBytes > 0;
    this.#isAheadOfDisk =
      this.#pendingBytes > PENDING_BYTES_MAX || (this.#pendingBytes > 0 && this.#isSaturated);
  }

  addPending(bytes: number): void {
    this.#pendingBytes += bytes;
    if (!this.#isAheadOfDisk || bytes > 0 || this.#pendingBytes > PENDING_BYTES_MAX / 2) return;
    this.#isAheadOfDisk = false;
    this.#transport.adjustReading();
  }

  refusal(error: unknown): BuswayError {
    if (error instanceof ProtocolError) return messagingErrors.malformedMessage(error.message);
    if (!(error instanceof BuswayError)) this.#options.log.error({ err: error }, "An AMQP request failed.");
    return toBuswayError(error);
  }

  countRequest(address: string, refusal?: BuswayError): void {
    countRequest(this.namespace, address, refusal);
  }

  guarded(work: () => void): void {
    this.#transport.guarded(work);
  }

  drop(): void {
    this.connection.abort();
  }

  checkAddress(): void {
    checkAddress(this.#namespace?.description.network, this.#options.remoteAddress ?? "");
  }

  /** Call when keys or network rules may have changed. */
  reviewAccess(): void {
    try {
      if (this.claims.hasHadGrant) this.checkAddress();
      this.claims.reviewKeys();
    } catch (error) {
      this.connection.close(this.refusal(error));
    }
  }

  onOutput(): void {
    this.#transport.flushSoon();
  }

  onPassword(credentials: PlainCredentials): void {
    this.#checkPassword(credentials)
      .then((isAccepted) => this.connection.finishSasl(isAccepted))
      .catch((error) => this.guarded(() => this.connection.close(this.refusal(error))));
  }

  onOpen(open: Open): void {
    const { hostname, containerId, properties } = open;
    const { realClock, remoteAddress } = this.#options;
    this.jms.identify(containerId, properties);
    try {
      const namespace = this.#options.resolveNamespace(hostname);
      // A password was checked for one namespace, and must not open another.
      if (this.#namespace && namespace !== this.#namespace) throw messagingErrors.otherNamespace();
      this.#namespace = namespace;
      this.#quotas = new ConnectionQuotas(this, open, remoteAddress, realClock.now());
      this.#admit();
      this.#beat();
    } catch (error) {
      this.connection.close(this.refusal(error));
    }
  }

  respell(address: string): string {
    return this.namespace.respell(address);
  }

  onAttach(link: AnyLink): void {
    const attach = () => {
      if (link.state !== "requested") return;
      try {
        if (!this.claims.hasHadGrant && this.connection.usage.linkCount > LINKS_BEFORE_TOKEN_MAX) {
          throw messagingErrors.tooMany("links before its first token", LINKS_BEFORE_TOKEN_MAX);
        }
        attachLink(this, link);
      } catch (error) {
        const refusal = this.refusal(error);
        const terminus = link instanceof IncomingLink ? link.remote.target : link.remote.source;
        this.countRequest(addressOf(terminus) ?? "", refusal);
        link.close(refusal);
      }
    };
    // A client may send its attach right behind the token that allows it.
    const tokensChecked = this.tokenLinks.whenServed();
    if (tokensChecked) void tokensChecked.then(() => this.guarded(attach));
    else attach();
  }

  onClosed(): void {
    this.#tokenDeadline?.cancel();
    this.#heartbeat?.cancel();
    this.#closed?.abort();
    this.claims.close();
    this.#charged?.removeConnection(this);
    this.#quotas?.release();
    this.#transport.flushSoon();
  }

  get #isSaturated(): boolean {
    try {
      return this.broker.isSaturated || this.budget.isShortOfMemory;
    } catch {
      // The namespace is being loaded again, and what is pending is about to be refused.
      return false;
    }
  }

  #weigh(stranger: Stranger): void {
    const { usage, sessionCount, frameCount } = this.connection;
    if (this.#quotas?.isAdmitted) {
      stranger.leave();
      this.#stranger = undefined;
    } else if (!this.claims.hasHadGrant && frameCount > FRAMES_BEFORE_TOKEN_MAX) {
      this.connection.close(
        messagingErrors.tooMany("frames before its first token", FRAMES_BEFORE_TOKEN_MAX),
      );
    } else {
      stranger.hold(this.heldBytes - CONNECTION_BYTES + usage.attachBytes + sessionCount * SESSION_BYTES);
    }
  }

  #admit(): void {
    if (!this.#quotas) return;
    this.#quotas.admit();
    if (this.#stranger) this.#weigh(this.#stranger);
    if (!this.claims.hasHadGrant || this.connection.isClosed) return;
    this.#tokenDeadline?.cancel();
    this.#tokenDeadline = undefined;
    this.#charged = this.budget;
    this.#charged.addConnection(this);
  }

  async #checkPassword({ user, password, hostname }: PlainCredentials): Promise<boolean> {
    try {
      this.#namespace = this.#options.resolveNamespace(hostname);
      this.checkAddress();
      this.claims.put("", await this.#namespace.authenticator.password(user, password));
      return true;
    } catch (error) {
      this.refusal(error);
      return false;
    }
  }

  #beat(): void {
    const { realClock } = this.#options;
    const nowMs = realClock.now();
    const nextMs = Math.min(this.connection.tick(nowMs), this.quotas.closeIdle(nowMs));
    if (this.connection.isClosed) return;
    this.#heartbeat = realClock.at(nextMs, () => this.#beat());
    this.claims.review();
  }
}
