/** The command line's client of the host API. */

import type { ErrorBody } from "../api/host/error-body.ts";
import { PAGE_SIZE_MAX } from "../api/host/terms.ts";
import { BuswayError } from "../errors/busway-error.ts";
import { commandErrors } from "../errors/host.ts";
import { exchange, type Reply } from "./exchange.ts";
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
    const { url, token } = this.#server;
    const headers = { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) };
    const request = { method, path: `/$busway${path}`, headers, timeout: SILENCE_MS_MAX };
    const reply = await exchange(url, request, body && JSON.stringify(body)).catch((error) => {
      throw commandErrors.unreachable(url, error);
    });
    const result = jsonOf(reply);
    if (result && reply.status < 300) return result as Result;
    const { error } = (result ?? {}) as Partial<ErrorBody>;
    throw error?.code
      ? new BuswayError(error.code, error.message)
      : commandErrors.notBusway(url, reply.status);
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
}

function jsonOf({ body }: Reply): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
