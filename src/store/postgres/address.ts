import { postgresErrors } from "../../errors/postgres.ts";
import { readUrlParameters, type UrlParameters } from "./url-parameters.ts";

const PROTOCOLS = ["postgres:", "postgresql:"];

/** A database's URL, and what may be said of it. */
export class DatabaseAddress {
  readonly #url: URL;
  readonly #ssl: UrlParameters["ssl"];

  constructor(text: string) {
    if (!URL.canParse(text)) throw postgresErrors.badUrl();
    this.#url = new URL(text);
    const { protocol, pathname, search, hash } = this.#url;
    // An unescaped / ? or # in a password would make its halves a port and a database, which errors show.
    const isMisread = hash !== "" || (pathname + search).includes("@");
    if (!PROTOCOLS.includes(protocol) || isMisread) throw postgresErrors.badUrl();
    const parameters = readUrlParameters(this.#url.searchParams);
    this.#url.search = parameters.search;
    this.#ssl = parameters.ssl;
  }

  get clientConfig() {
    return { connectionString: this.#url.href, ssl: this.#ssl };
  }

  /** Without the user and the password. */
  get place(): string {
    const { host, pathname, searchParams } = this.#url;
    return (host || searchParams.get("host") || "localhost") + pathname;
  }
}
