/** Calls the host API, as the command line does. */

import type { ErrorBody } from "../../src/api/host/error-body.ts";
import { PAGE_SIZE_MAX } from "../../src/api/host/terms.ts";
import { noteRefusal, session } from "./session.ts";

type QueryValue = string | number | boolean | undefined;
export type Query = Readonly<Record<string, QueryValue | readonly QueryValue[]>>;

export class ApiError extends Error {
  readonly code: string;
  /** The keys that lead to the refused value in the request's body. */
  readonly path: readonly (string | number)[];

  constructor({ code, message, path = [] }: { code: string; message: string; path?: ApiError["path"] }) {
    super(message);
    this.code = code;
    this.path = path;
  }
}

/** A path whose values are escaped: path`/namespaces/${name}`. The portal's own addresses use it too. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

export function withQuery(address: string, query: Query = {}): string {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values].flat()) if (value !== undefined) search.append(name, String(value));
  }
  return search.size === 0 ? address : `${address}?${search}`;
}

interface Options {
  readonly body?: unknown;
  readonly signal?: AbortSignal;
  readonly token?: string;
}

export async function request(method: string, address: string, options: Options = {}): Promise<Response> {
  const { body, signal, token = session.get().token } = options;
  const headers = new Headers(body === undefined ? {} : { "content-type": "application/json" });
  // What no header can carry is no token of ours, and the server will say so.
  if (/^[!-~]+$/.test(token)) headers.set("authorization", `Bearer ${token}`);
  const response = await fetch(`/$busway${address}`, {
    method,
    headers,
    signal,
    body: JSON.stringify(body),
  }).catch(() =>
    Promise.reject(new ApiError({ code: "unreachable", message: "Busway does not answer. Is it running?" })),
  );
  if (response.ok) return response;
  if (response.status === 401) noteRefusal(token);
  const refusal: Partial<ErrorBody> = await response.json().catch(() => ({}));
  throw new ApiError(
    refusal.error ?? { code: "internal", message: `The server answered ${response.status}.` },
  );
}

async function call<Result>(method: string, address: string, options: Options): Promise<Result> {
  return (await request(method, address, options)).json();
}

/** Every page of a collection. */
async function list<Item>(address: string): Promise<Item[]> {
  const items: Item[] = [];
  for (;;) {
    const page = await call<Item[]>("GET", withQuery(address, { skip: items.length }), {});
    items.push(...page);
    if (page.length < PAGE_SIZE_MAX) return items;
  }
}

export const api = {
  list,
  get: <Result>(address: string, signal?: AbortSignal) => call<Result>("GET", address, { signal }),
  post: <Result>(address: string, body: unknown = {}, signal?: AbortSignal) =>
    call<Result>("POST", address, { body, signal }),
  put: <Result>(address: string, body: unknown) => call<Result>("PUT", address, { body }),
  patch: <Result>(address: string, body: unknown) => call<Result>("PATCH", address, { body }),
  delete: <Result>(address: string) => call<Result>("DELETE", address, {}),
};
