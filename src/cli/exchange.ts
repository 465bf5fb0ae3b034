/** One HTTP request. `fetch` is slow to load, resolves `..` in a name, and refuses ports such as 6000. */

import { once } from "node:events";
import type { ClientRequest, IncomingMessage, RequestOptions } from "node:http";
import { text } from "node:stream/consumers";

export interface Reply {
  readonly status: number;
  readonly headers: IncomingMessage["headers"];
  readonly body: string;
}

export async function exchange(url: string, options: RequestOptions, body?: string): Promise<Reply> {
  return readReply(await send(url, options, body));
}

export async function readReply(response: IncomingMessage): Promise<Reply> {
  return { status: response.statusCode ?? 0, headers: response.headers, body: await text(response) };
}

/** Leaves the response's body unread. */
export async function send(url: string, options: RequestOptions, body?: string): Promise<IncomingMessage> {
  const { request } = url.startsWith("https:") ? await import("node:https") : await import("node:http");
  const outgoing = failingOnTimeout(request(url, options));
  // After a refusal has come, the rest of the body may fail to go. Until then `once` reports failures.
  outgoing.on("error", () => {});
  const [response] = (await once(outgoing.end(body), "response")) as [IncomingMessage];
  return response;
}

/** By itself, a request's timeout only emits an event. */
export function failingOnTimeout(request: ClientRequest): ClientRequest {
  return request.on("timeout", () => {
    request.destroy(Object.assign(new Error("no answer"), { code: "ETIMEDOUT" }));
  });
}
