/** The command line's client of the host API. */

import type { IncomingMessage } from "node:http";
import type { ErrorBody } from "../api/host/error-body.ts";
import { PAGE_SIZE_MAX } from "../api/host/terms.ts";
import { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";
import { type Reply, readReply, send } from "./exchange.ts";
import { findServer, type Server } from "./find-server.ts";

/** Long enough for the deletion of a large backlog. */
const SILENCE_MS_MAX = 10 * 60_000;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export class Client {
  readonly #server: Server;

  private constructor(server: Server) {
    this.#server = server;
  }

  static async connect(): Promise<Client> {
    return new Client(await findServer());
  }

  get url(): string {
    return this.#server.url;
  }

  /** A refusal is thrown with the server's own words. */
  async call<Result>(method: Method, path: string, body?: object): Promise<Result> {
    const reply = await this.#reaching(this.#send(method, path, body).then(readReply));
    const result = jsonOf(reply);
    if (result && reply.status < 300) return result as Result;
    throw this.#refusalIn(reply);
  }

  /** For a body too large to hold. */
  async download(path: string): Promise<IncomingMessage> {
    const response = await this.#reaching(this.#send("GET", path));
    if (response.statusCode === 200) return response;
    throw this.#refusalIn(await this.#reaching(readReply(response)));
  }

  /** Every page of a collection. */
  async list<Item>(path: string): Promise<Item[]> {
    const items: Item[] = [];
    let page: Item[];
    do {
      page = await this.call<Item[]>("GET", `${path}?skip=${items.length}`);
      items.push(...page);
    } while (page.length === PAGE_SIZE_MAX);
    return items;
  }

  #send(method: Method, path: string, body?: object): Promise<IncomingMessage> {
    const { url, token } = this.#server;
    const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
    const request = { method, path: `/$busway${path}`, headers, timeout: SILENCE_MS_MAX };
    return send(url, request, body && JSON.stringify(body));
  }

  #reaching<Result>(attempt: Promise<Result>): Promise<Result> {
    return attempt.catch((error) => {
      throw commandErrors.unreachable(this.#server.url, error);
    });
  }

  #refusalIn(reply: Reply): BuswayError {
    const { error } = (jsonOf(reply) ?? {}) as Partial<ErrorBody>;
    return error?.code
      ? new BuswayError(error.code, error.message)
      : commandErrors.notBusway(this.#server.url, reply.status);
  }
}

function jsonOf({ body }: Reply): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
