/** Connections between nodes. Each is TLS under a key that only the database's users know, and opens with a greeting. */

import { once } from "node:events";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect, createSecureContext, createServer, type Server, type TLSSocket } from "node:tls";
import { deserialize, serialize } from "node:v8";
import { MIB } from "../../bytes.ts";
import { clusterErrors } from "../../errors/cluster.ts";
import type { Log } from "../../log.ts";
import { HANDSHAKES_MAX } from "../transport/handshakes.ts";
import type { NodeStatus } from "./contract.ts";

/** A key that is shared beforehand works only with the suites of SHA-256 (RFC 8446, 4.2.11). */
const TLS = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const;
const HANDSHAKE_MS_MAX = 3_000;
const LENGTH_BYTES = 4;
/** Above the declarations of the largest deployment. */
const VALUE_BYTES_MAX = 256 * MIB;
const GREETING_MS_MAX = 60_000;
/** How long one side has to read what the other left behind. */
const LINGER_MS = 5_000;

export type NodeAddress = Pick<NodeStatus, "id" | "address">;

export class Links<Greeting> {
  readonly #key: Buffer;
  readonly #server: Server;
  readonly #clientContext = createSecureContext({ ...TLS, ca: [] });
  readonly #accepted = new Set<Socket>();
  /** By their addresses and ports, which the TLS socket shares. They have yet to show the key. */
  readonly #unproven = new Map<string, Socket>();
  /** With the id of the node at the other end. */
  readonly #dialled = new Map<Socket, string>();

  /** `serve` must answer the greeting with `writeValue`. The other end sends nothing until then. */
  constructor(
    { nodeId, key, log }: { nodeId: string; key: Buffer; log: Log },
    serve: (greeting: Greeting, socket: TLSSocket) => Promise<void>,
  ) {
    this.#key = key;
    this.#server = createServer({
      ...TLS,
      noDelay: true,
      handshakeTimeout: HANDSHAKE_MS_MAX,
      // The caller names the node that it wants, so a newcomer on a dead node's port is not taken for it.
      pskCallback: (_socket, identity) => (identity === nodeId ? key : null),
    });
    this.#server.on("connection", (socket: Socket) => this.#accept(socket));
    this.#server.on("tlsClientError", (_error, socket) => socket.destroy());
    this.#server.on("secureConnection", async (socket) => {
      socket.on("error", () => socket.destroy());
      this.#unproven.delete(originOf(socket));
      const deadline = setTimeout(() => socket.destroy(), GREETING_MS_MAX);
      try {
        await serve(await readValue<Greeting>(socket).finally(() => clearTimeout(deadline)), socket);
      } catch (err) {
        if (!socket.destroyed) log.error({ err }, "Another node's connection could not be served.");
        socket.destroy();
      }
    });
  }

  /** Resolves to the port. */
  async listen(host: string, port: number): Promise<number> {
    await once(this.#server.listen({ host, port }), "listening").catch((error) => {
      throw clusterErrors.nodePortUnavailable(host, port, error);
    });
    return (this.#server.address() as AddressInfo).port;
  }

  /** Resolves with the node's answer to the greeting. The socket is the caller's to close. */
  async dial<Answer>(node: NodeAddress, greeting: Greeting, answerMsMax: number) {
    const { hostname, port } = new URL(`tcp://${node.address}`);
    const socket = connect({
      host: hostname.replace(/^\[(.*)\]$/, "$1"),
      port: Number(port),
      secureContext: this.#clientContext,
      pskCallback: () => ({ psk: this.#key, identity: node.id }),
      // Called only if the other end offers a certificate in place of the key.
      checkServerIdentity: () => new Error("The other end does not have the cluster's key."),
    });
    this.#dialled.set(socket, node.id);
    socket.once("close", () => this.#dialled.delete(socket)).on("error", () => socket.destroy());
    const giveUp = () => socket.destroy(new Error("The node took too long."));
    let deadline = setTimeout(giveUp, HANDSHAKE_MS_MAX);
    try {
      await once(socket, "secureConnect");
      clearTimeout(deadline);
      deadline = setTimeout(giveUp, answerMsMax);
      writeValue(socket.setNoDelay(), greeting);
      return { socket, answer: await readValue<Answer>(socket) };
    } catch (error) {
      socket.destroy();
      throw clusterErrors.nodeOutOfReach(error);
    } finally {
      clearTimeout(deadline);
    }
  }

  /** A paused or cut-off node closes nothing, and the clients behind these connections would wait for ever. */
  keepOnly(nodeIds: readonly string[]): void {
    for (const [socket, nodeId] of this.#dialled) {
      if (!nodeIds.includes(nodeId)) socket.destroy(new Error("The node has left the cluster."));
    }
  }

  close(): void {
    this.#server.close();
    this.keepOnly([]);
    for (const socket of this.#accepted) socket.destroy();
  }

  /** As on the other ports, the oldest unfinished handshake makes room. */
  #accept(socket: Socket): void {
    const origin = originOf(socket);
    const [oldest] = this.#unproven;
    if (oldest && this.#unproven.size >= HANDSHAKES_MAX) {
      this.#unproven.delete(oldest[0]);
      oldest[1].destroy();
    }
    this.#unproven.set(origin, socket);
    this.#accepted.add(socket);
    socket.once("close", () => {
      this.#accepted.delete(socket);
      if (this.#unproven.get(origin) === socket) this.#unproven.delete(origin);
    });
  }
}

function originOf({ remoteAddress, remotePort, localAddress }: Socket): string {
  return `${remoteAddress} ${remotePort} ${localAddress}`;
}

/** Passes bytes both ways, at the pace of the slower side, until either ends. */
export function splice(one: Duplex, other: Duplex): void {
  pour(one, other);
  pour(other, one);
}

function pour(from: Duplex, to: Duplex): void {
  function onClose(): void {
    if (to.destroyed) return;
    const linger = setTimeout(() => to.destroy(), LINGER_MS);
    to.once("close", () => clearTimeout(linger));
    to.unpipe(from).end().resume();
  }
  if (from.destroyed) onClose();
  else from.once("close", onClose).pipe(to);
}

export function writeValue(socket: Socket, value: unknown): void {
  const bytes = serialize(value);
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32BE(bytes.length);
  socket.write(Buffer.concat([length, bytes]));
}

async function readValue<Value>(socket: Socket): Promise<Value> {
  const length = (await readBytes(socket, LENGTH_BYTES)).readUInt32BE();
  if (length > VALUE_BYTES_MAX)
    throw new Error(`A node may send at most ${VALUE_BYTES_MAX} bytes as one value.`);
  return deserialize(await readBytes(socket, length));
}

function readBytes(socket: Socket, count: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const onClose = () => reject(socket.errored ?? new Error("The connection closed."));
    function onReadable(): void {
      const bytes: Buffer | null = socket.read(count);
      if (bytes?.length !== count) return;
      socket.off("readable", onReadable).off("close", onClose);
      resolve(bytes);
    }
    if (socket.destroyed) return onClose();
    socket.on("readable", onReadable).once("close", onClose);
    onReadable();
  });
}
