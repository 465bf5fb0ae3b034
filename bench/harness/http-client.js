/** Plain HTTP on kept connections. `fetch` costs the client several times as much. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { buffer } from "node:stream/consumers";
import { signSas } from "../../dist/auth/sas.js";

function client(url, authorization) {
  const agent = new Agent({ keepAlive: true });
  return async (method, path, { body, contentType } = {}) => {
    const headers = { authorization, ...(contentType && { "content-type": contentType }) };
    const [response] = await once(
      request(new URL(path, url), { method, headers, agent }).end(body),
      "response",
    );
    const answer = await buffer(response);
    if (response.statusCode >= 300) assert.fail(`${method} ${path}: ${response.statusCode} ${answer}`);
    return { headers: response.headers, body: answer };
  };
}

/** For the REST and Atom APIs. */
export function keyClient({ api, login }) {
  const expiresAtMs = Date.now() + 3_600_000;
  return client(
    api.url,
    signSas({ resource: api.url, keyName: login.user, key: login.password, expiresAtMs }),
  );
}

/** For the host API and Resource Manager. */
export function adminClient({ api }) {
  return client(api.url, `Bearer ${api.adminToken}`);
}

/** A contender whose callers each repeat the operation, which stands for `weight` of what is counted. */
export function repeating(name, broker, operation, { callerCount = 1, weight = 1 } = {}) {
  async function measure(runMs) {
    const startMs = performance.now();
    let count = 0;
    async function call() {
      do {
        await operation();
        count += weight;
      } while (performance.now() - startMs < runMs);
    }
    await Promise.all(Array.from({ length: callerCount }, call));
    return { sent: count, rate: count / ((performance.now() - startMs) / 1000) };
  }
  return { name, broker, measure };
}
