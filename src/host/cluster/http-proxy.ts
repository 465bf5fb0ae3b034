/** Passes HTTP requests on to another node as they came, with the case and the order of their headers. */

import {
  Agent,
  type ClientRequestArgs,
  type IncomingMessage,
  type ServerResponse,
  request as send,
} from "node:http";
import type { Duplex } from "node:stream";
import { clusterErrors } from "../../errors/cluster.ts";
import { HEADER_BYTES_MAX } from "../http/http-server.ts";
import { localTarget, requestPeer } from "../transport/requests.ts";
import type { Upgrade } from "../transport/websocket.ts";
import type { Greeting, HttpGreeting } from "./greetings.ts";
import { type Links, type NodeAddress, splice } from "./links.ts";
import { PATIENCE_MS } from "./locator.ts";

/** They are about one connection. Node has answered `Expect` already. */
const HOP_BY_HOP = /^(?:connection|keep-alive|upgrade|http2-settings|expect)$/i;
/** Well within the time for which the other node keeps an idle connection. */
const IDLE_MS_MAX = 20_000;

interface Route extends ClientRequestArgs {
  readonly node: NodeAddress;
  readonly greeting: HttpGreeting;
}

/** A link speaks for one client's address, so it is kept for the next request that has the same greeting. */
class LinkPool extends Agent {
  readonly #links: Links<Greeting>;

  constructor(links: Links<Greeting>) {
    super({ keepAlive: true, timeout: IDLE_MS_MAX });
    this.#links = links;
  }

  override getName({ node, greeting }: Route): string {
    return `${node.id} ${JSON.stringify(greeting)}`;
  }

  override createConnection(
    { node, greeting }: Route,
    done?: (error: Error | null, link: Duplex) => void,
  ): undefined {
    this.#links.dial(node, greeting, PATIENCE_MS).then(
      ({ socket }) => done?.(null, socket),
      (error) => done?.(error, undefined as never),
    );
  }
}

export class HttpProxy {
  readonly #links: Links<Greeting>;
  readonly #pool: LinkPool;

  constructor(links: Links<Greeting>) {
    this.#links = links;
    this.#pool = new LinkPool(links);
  }

  /** Rejects if the node is out of reach. Nothing of the request has been read then, so another may be tried. */
  begin(node: NodeAddress, greeting: HttpGreeting, request: IncomingMessage) {
    const headers = requestHeaders(request).filter(([name]) => !HOP_BY_HOP.test(name));
    const route: Route = {
      node,
      greeting,
      agent: this.#pool,
      method: request.method,
      path: request.url,
      headers: headers.flat() as never,
      maxHeaderSize: HEADER_BYTES_MAX,
    };
    const onward = send(route);
    return new Promise<typeof onward>((resolve, reject) => {
      onward.once("socket", () => resolve(onward)).on("error", reject);
    });
  }

  /** Rejects if the node gave no answer, though it may have done what was asked. */
  finish(onward: ReturnType<typeof send>, request: IncomingMessage, response: ServerResponse): Promise<void> {
    return new Promise((resolve, reject) => {
      // A client that hangs up ends its long poll at the owner too.
      if (response.destroyed) onward.destroy();
      response.once("close", () => response.writableFinished || onward.destroy());
      onward.once("error", (error) => reject(clusterErrors.nodeOutOfReach(error)));
      onward.once("response", (answer) => {
        const headers = pairsOf(answer.rawHeaders).filter(([name]) => !HOP_BY_HOP.test(name));
        // A refusal may come before the body has been read, and the rest of that is of no use.
        if (!request.complete) response.shouldKeepAlive = false;
        for (const name of response.getHeaderNames()) response.removeHeader(name);
        for (const [name, value] of headers) response.appendHeader(name, value);
        response.writeHead(answer.statusCode as number, answer.statusMessage);
        answer.once("error", () => response.destroy()).pipe(response);
        resolve();
      });
      request.pipe(onward);
    });
  }

  /** The owner answers the upgrade itself. Rejects, with the socket untouched, if the node is out of reach. */
  async upgrade(
    node: NodeAddress,
    greeting: HttpGreeting,
    { request, socket, head }: Upgrade,
  ): Promise<true> {
    const { socket: link } = await this.#links.dial(node, greeting, PATIENCE_MS);
    const fields = requestHeaders(request).map(([name, value]) => `${name}: ${value}\r\n`);
    link.write(`${request.method} ${localTarget(request)} HTTP/1.1\r\n${fields.join("")}\r\n`, "latin1");
    link.write(head);
    splice(socket, link);
    return true;
  }
}

/** The owner believes no forwarded header, so the host that a trusted proxy named goes in `Host`. */
function requestHeaders(request: IncomingMessage): [string, string][] {
  const others = pairsOf(request.rawHeaders).filter(([name]) => name.toLowerCase() !== "host");
  return [["Host", requestPeer(request).host ?? ""], ...others];
}

function pairsOf(rawHeaders: readonly string[]): [string, string][] {
  return rawHeaders.flatMap((name, index) =>
    index % 2 === 0 ? [[name, rawHeaders[index + 1] as string]] : [],
  );
}
