import { once } from "node:events";
import { type IncomingMessage, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { codeOf, type Failure } from "./failure.ts";
import type { WebhookNotice } from "./notices.ts";

/** Follows no redirect, and reads no more of the reply than its status. */
export async function sendWebhook(notice: WebhookNotice, signal: AbortSignal): Promise<Failure | undefined> {
  let status: number;
  try {
    status = await post(notice, signal);
  } catch (error) {
    return { cause: `it could not be reached (${codeOf(error)})`, retry: notice };
  }
  if (status < 300) return undefined;
  if (status < 400) return { cause: `it answered ${status}, and redirects are not followed` };
  const isTemporary = status === 408 || status === 429 || status >= 500;
  return { cause: `it answered ${status}`, retry: isTemporary ? notice : undefined };
}

async function post({ url, body }: WebhookNotice, signal: AbortSignal): Promise<number> {
  const request = new URL(url).protocol === "https:" ? secureRequest : plainRequest;
  const headers = { "content-type": "application/json; charset=utf-8", "user-agent": "busway" };
  const outgoing = request(url, { method: "POST", headers, agent: false, signal });
  const [response] = (await once(outgoing.on("error", () => {}).end(body), "response")) as [IncomingMessage];
  response.destroy();
  return response.statusCode ?? 0;
}
