/** The addresses that clients dial, and those that listeners are given. */

import { unescape as unescapeText } from "node:querystring";
import { barePath } from "../resources/paths.ts";

export const WEBSOCKET_PREFIX = /^\/(?:\$|%24)hc(?=\/)/i;
const OWN_PARAMETER = /^sb-hc-/i;
const SECRET = "sb-hc-secret";
/** What would end or bend a URL when the listener parses it. */
const UNFIT_FOR_URL = /[^\x21-\x7e]|[#\\]/g;

export type RendezvousAction = "accept" | "request";

export class RelayAddress {
  /** As it was sent, without `/$hc`. */
  readonly rawPath: string;
  /** The hybrid connection's name, and any suffix. */
  readonly path: string;
  /** The client's own parameters, as they were sent. */
  readonly #query: string[] = [];
  /** The relay's, without their prefix and in lower case. */
  readonly #parameters = new Map<string, string>();

  constructor(target: string) {
    const [rawPath = ""] = target.split("?", 1);
    this.rawPath = rawPath.replace(WEBSOCKET_PREFIX, "");
    this.path = barePath(this.rawPath);
    const query = target.slice(rawPath.length + 1);
    for (const pair of query === "" ? [] : query.split("&")) {
      const [rawName = ""] = pair.split("=", 1);
      const name = unescapeText(rawName).toLowerCase();
      // Older listeners append the parameters of a rejection without the prefix.
      if (OWN_PARAMETER.test(name) || (this.#parameters.has("secret") && name.startsWith("status"))) {
        const value = unescapeText(pair.slice(rawName.length + 1).replaceAll("+", " "));
        this.#parameters.set(name.replace(OWN_PARAMETER, ""), value);
      } else {
        this.#query.push(pair);
      }
    }
  }

  parameter(name: "action" | "token" | "id" | "secret" | "statuscode" | "statusdescription") {
    return this.#parameters.get(name);
  }

  /** A token for `name/public` must not reach `name/public/../private`. */
  get hasDotSegment(): boolean {
    return this.path.split(/[/\\]/).some((segment) => /^\.\.?(?:;|$)/.test(segment));
  }

  /** The path and query, without the relay's parameters. */
  get requestTarget(): string {
    return this.#query.length === 0 ? this.rawPath : `${this.rawPath}?${this.#query.join("&")}`;
  }

  /** `origin` is the scheme, host and port that the listener dialled. */
  rendezvous(origin: string, action: RendezvousAction, id: string, secret: string): string {
    const own = [`sb-hc-action=${action}`, `sb-hc-id=${encodeURIComponent(id)}`, `${SECRET}=${secret}`];
    const target = `${this.rawPath}?${[...this.#query, ...own].join("&")}`;
    return `${origin}/$hc${target.replace(UNFIT_FOR_URL, encodeURIComponent)}`;
  }
}
