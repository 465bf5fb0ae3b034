/** A port on which AMQP and HTTP are both spoken, plain or inside TLS. */

import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";
import { systemCode, transportErrors } from "../../errors/access.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { type HandshakeOptions, Handshakes } from "./handshakes.ts";

const FREE_PORT_TRIES_MAX = 20;
const NO_SUCH_ADDRESS_CODES = ["EADDRNOTAVAIL", "EAFNOSUPPORT"];

export interface ListenOptions extends HandshakeOptions {
  /** 0 picks one that is free on every host. */
  readonly port: number;
  /** `localhost`, the default, is 127.0.0.1, and ::1 where there is one. */
  readonly hosts?: readonly string[];
}

export interface Listener {
  readonly port: number;
  /** Frees the port and ends unfinished handshakes. A stream that was handed on is its receiver's to close. */
  close(): void;
}

interface Binding {
  readonly host: string;
  readonly isOptional: boolean;
}

export async function listen(options: ListenOptions): Promise<Listener> {
  const bindings = bindingsOf(options.hosts?.length ? options.hosts : ["localhost"]);
  for (let tries = 1; ; tries++) {
    try {
      return await bindAll(bindings, options);
    } catch (error) {
      // The port that was free on the first address may be taken on the second.
      const isTaken = error instanceof BuswayError && systemCode(error.cause) === "EADDRINUSE";
      if (!isTaken || options.port !== 0 || tries === FREE_PORT_TRIES_MAX) throw error;
    }
  }
}

function bindingsOf(hosts: readonly string[]): Binding[] {
  const named = new Set(hosts.map((host) => host.toLowerCase().replace(/^\[(.*)\]$/, "$1")));
  const hasLocalhost = named.delete("localhost");
  if (hasLocalhost) named.add("127.0.0.1");
  const bindings = [...named].map((host) => ({ host, isOptional: false }));
  if (hasLocalhost && !named.has("::1")) bindings.push({ host: "::1", isOptional: true });
  return bindings;
}

async function bindAll(bindings: readonly Binding[], options: ListenOptions): Promise<Listener> {
  const handshakes = new Handshakes(options);
  const servers: Server[] = [];
  const close = () => {
    for (const server of servers) server.close();
    handshakes.close();
  };

  let port = options.port;
  for (const { host, isOptional } of bindings) {
    const server = createServer({ noDelay: true }, (socket) => void handshakes.accept(socket));
    try {
      // Node would take an empty host to mean every interface.
      if (host.trim() === "") throw Object.assign(new Error("empty host"), { code: "ENOTFOUND" });
      // Alone, `::` takes IPv4 too. Beside other hosts it must leave IPv4 to them.
      await once(
        server.listen({ host, port, ipv6Only: bindings.length > 1 && host.includes(":") }),
        "listening",
      );
    } catch (error) {
      if (isOptional && NO_SUCH_ADDRESS_CODES.includes(systemCode(error))) continue;
      close();
      throw transportErrors.cannotListen(host, port, error);
    }
    port = (server.address() as AddressInfo).port;
    server.on("error", (error) => options.log.error({ err: error, port }, "Failed to accept a connection"));
    servers.push(server);
  }
  return { port, close };
}
