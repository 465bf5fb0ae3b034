/** Takes each AMQP connection to its namespace's owner: this node, or another through a pipe of bytes. */

import type { Socket } from "node:net";
import { vouchFor } from "../../auth/strangers.ts";
import { clusterErrors } from "../../errors/cluster.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import type { AmqpGuard } from "../gateway.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { AmqpArrival, Site } from "../http/site.ts";
import { readOpening } from "./amqp-opening.ts";
import type { NodeStatus } from "./contract.ts";
import type { AmqpGreeting } from "./greetings.ts";
import { splice, writeValue } from "./links.ts";
import { HERE, PATIENCE_MS } from "./locator.ts";
import { addressee, namespaceIn, type RouteParts } from "./route-parts.ts";

/**
 * A broker that is down this long may be on its way to a failover. Its clients are let go after their next refusal,
 * to be held when they come again. The JS SDK stalls for a minute if that is done in the middle of an exchange.
 */
const DOWN_MS_MAX = 1_000;

/** What follows a frame's size in a close: the rest of the header (AMQP 1.0, 2.3.1), and the descriptor. */
const CLOSE_MARK = Buffer.from("02000000005318", "hex");
const SIZE_BYTES = 4;

export class AmqpRoutes {
  readonly #parts: RouteParts;

  constructor(parts: RouteParts) {
    this.#parts = parts;
  }

  async fromClient(site: Site, arrival: AmqpArrival): Promise<void> {
    const { gateway, links } = this.#parts;
    const { stream, peer, owner, dialledHost } = arrival;
    const opening = await readOpening(stream);
    if (!opening) return;
    const { hostname, answeredBytes } = opening;
    const namespace = addressee(site, owner, hostname || dialledHost);
    if (!namespace) return gateway.serveAmqp(site, arrival, refusing(answeredBytes));

    const { keyspaceId } = namespace.record;
    const ownPortOf = owner?.record.keyspaceId;
    const greeting = { kind: "amqp", peer, ownPortOf, keyspaceId, dialledHost, answeredBytes } as const;
    async function offerTo(node: NodeStatus): Promise<Socket | undefined> {
      const { socket, answer: isTaken } = await links.dial<boolean>(node, greeting, PATIENCE_MS);
      return isTaken ? socket : void socket.destroy();
    }
    const link = await this.#find(namespace, offerTo);
    // From here the owner counts it, and its end there ends it here.
    if (link && link !== HERE) vouchFor(stream);
    if (link === HERE) this.#serve(site, arrival, namespace, answeredBytes);
    else if (link) splice(stream, link);
    else await this.#park(site, arrival, namespace, answeredBytes);
  }

  async fromNode(site: Site, greeting: AmqpGreeting, socket: Socket): Promise<void> {
    const { peer, ownPortOf, keyspaceId, dialledHost, answeredBytes } = greeting;
    const namespace = namespaceIn(site, keyspaceId);
    const isOwner = namespace !== undefined && (await this.#isOwnerOf(namespace));
    writeValue(socket, isOwner);
    if (!isOwner) return void socket.end().resume();
    const arrival = { stream: socket, peer, owner: namespaceIn(site, ownPortOf), dialledHost };
    this.#serve(site, arrival, namespace, answeredBytes);
  }

  async #isOwnerOf(namespace: HostedNamespace): Promise<boolean> {
    await this.#parts.locator.catchUp(namespace);
    return (await this.#find(namespace, async (other) => other)) === HERE;
  }

  /** A namespace that is being opened here, or loaded again, is waited for. Undefined if that is in vain. */
  #find<Reached>(namespace: HostedNamespace, reach: (owner: NodeStatus) => Promise<Reached | undefined>) {
    return this.#parts.locator.find(namespace, reach, () => namespace.isServing).catch(() => undefined);
  }

  #serve(site: Site, arrival: AmqpArrival, namespace: HostedNamespace, answeredBytes: number): void {
    const { gateway, locator, membership } = this.#parts;
    const { term } = membership;
    const { stream } = arrival;
    const unanswered = skipping(answeredBytes);
    let downSinceMs: number | undefined;
    gateway.serveAmqp(site, arrival, {
      admit(named) {
        if (!locator.isLocal(named)) throw clusterErrors.noOwner(named.description.name);
        return named;
      },
      filterOutput(chunks, isLast) {
        // However long the process was paused, only the close is written once the term is over.
        if (!term?.isRunning()) return isLast ? closeIn(chunks) : [];
        downSinceMs = namespace.isServing ? undefined : (downSinceMs ?? performance.now());
        if (downSinceMs && performance.now() - downSinceMs > DOWN_MS_MAX) setImmediate(() => stream.end());
        return unanswered(chunks);
      },
    });
  }

  /**
   * With no owner, the client may sign in, and its links are refused as server-busy until there is one. SASL could
   * only say that the password is wrong, and the JS SDK hangs for a minute on a connection that is refused at once.
   */
  async #park(site: Site, arrival: AmqpArrival, namespace: HostedNamespace, answeredBytes: number) {
    const { gateway, locator } = this.#parts;
    const standIn = namespace.unopenedCopy();
    gateway.serveAmqp(site, arrival, {
      admit(named) {
        if (named !== namespace) throw messagingErrors.otherNamespace();
        return standIn;
      },
      filterOutput: skipping(answeredBytes),
    });
    do await locator.nextChange();
    while (!arrival.stream.destroyed && !locator.isClosed && !locator.isServed(namespace));
    // The JS SDK, caught between two tries, recovers from a cut connection but not always from a close.
    arrival.stream.destroy();
    await standIn.close();
  }
}

/** For a name that stood for no namespace. Should it stand for one by now, the client must come again. */
function refusing(answeredBytes: number): AmqpGuard {
  return {
    admit({ description }) {
      throw clusterErrors.noOwner(description.name);
    },
    filterOutput: skipping(answeredBytes),
  };
}

/** The close frame at the end, without the deliveries and answers that the same turn put before it. */
function closeIn(chunks: readonly Buffer[]): Buffer[] {
  const bytes = Buffer.concat(chunks);
  const start = bytes.lastIndexOf(CLOSE_MARK) - SIZE_BYTES;
  const isLastFrame = start >= 0 && bytes.readUInt32BE(start) === bytes.length - start;
  return isLastFrame ? [bytes.subarray(start)] : [];
}

/** Drops the first bytes of all that passes through it. */
function skipping(byteCount: number): (chunks: readonly Buffer[]) => readonly Buffer[] {
  let remaining = byteCount;
  return (chunks) => {
    if (remaining === 0) return chunks;
    const bytes = Buffer.concat(chunks);
    const rest = bytes.subarray(remaining);
    remaining -= bytes.length - rest.length;
    return rest.length > 0 ? [rest] : [];
  };
}
