/** What a page of another site can do to a Busway on its visitor's machine. */

import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { chromiumOptions } from "../../scripts/chromium.js";
import { signSas } from "../../src/auth/sas.ts";
import { keyOf, peekBodies } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

const queues = [{ name: "orders" }];

/** In this browser the site's name leads to this machine, as it would after DNS rebinding. No other name resolves. */
async function useSite() {
  const server = createServer((_request, response) =>
    response.setHeader("content-type", "text/html").end("<p>Site"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const { args = [], ...options } = chromiumOptions();
  const rules = "MAP site.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost";
  const browser = await chromium.launch({ ...options, args: [...args, `--host-resolver-rules=${rules}`] });
  onTestFinished(() => browser.close());
  const { port } = server.address();
  return { page: await browser.newPage(), origin: `http://site.example:${port}`, port, stop };
}

/** Runs in the page. It is even given the credentials, so that only the rules on origins stand in its way. */
async function tryEverything({ url, admin, sas }) {
  const status = (path, options) =>
    fetch(url + path, options).then(
      ({ status }) => status,
      () => "blocked",
    );
  const socket = new WebSocket(`${url.replace("http", "ws")}/$servicebus/websocket`, "amqp");
  const webSocket = await new Promise((resolve) => {
    socket.onopen = () => resolve("opened");
    socket.onerror = () => resolve("blocked");
  });
  // A browser sends this without asking first, and only hides the answer.
  await status("/orders/messages", { method: "POST", mode: "no-cors", body: "unasked" });
  return {
    webSocket,
    entities: await status("/$Resources/Queues", sas && { headers: { authorization: sas } }),
    send: await status("/orders/messages", {
      method: "POST",
      body: "sent",
      headers: sas && { authorization: sas },
    }),
    metrics: await status("/metrics", admin && { headers: { authorization: admin } }),
    hostApi: await status("/$busway/namespaces", admin && { headers: { authorization: admin } }),
    portal: await status("/_portal/"),
  };
}

function credentialsOf({ bus, connectionString }) {
  const signing = { resource: bus.url, keyName: "RootManageSharedAccessKey", key: keyOf(connectionString) };
  return {
    admin: `Bearer ${bus.adminToken}`,
    sas: signSas({ ...signing, expiresAtMs: Date.now() + 600_000 }),
  };
}

const all = (outcome) => ({
  entities: outcome,
  send: outcome,
  metrics: outcome,
  hostApi: outcome,
  portal: outcome,
});

test.each([false, true])("a page of another origin gets nowhere (emulator: %s)", async (emulator) => {
  const { page, origin } = await useSite();
  const busway = await useBusway({ emulator, queues });
  const { url } = busway.bus;
  await page.goto(origin);
  for (const credentials of [{}, credentialsOf(busway)]) {
    const outcomes = await page.evaluate(tryEverything, { url, ...credentials });
    expect(outcomes).toEqual({ ...all("blocked"), webSocket: "blocked" });
  }

  await page.setContent(`<iframe src="${url}/_portal/"></iframe>
    <form method="post" action="${url}/orders/messages"><input name="a"><button>Send</button></form>`);
  expect(page.frames()[1].url()).toMatch(/^chrome-error:/);
  const [posted] = await Promise.all([page.waitForResponse(/messages/), page.getByText("Send").click()]);
  expect(posted.status()).toBe(403);
  expect(await peekBodies(busway.connectionString, "orders")).toEqual([]);
});

test.each([false, true])("nor does one whose own name points here (emulator: %s)", async (emulator) => {
  const { page, origin, port, stop } = await useSite();
  await page.goto(origin);
  // From here on the page's own origin leads to Busway.
  stop();
  const { connectionString } = await useBusway({ emulator, queues, port });
  const outcomes = await page.evaluate(tryEverything, { url: origin });
  // Where keys are checked, an open WebSocket still has to show one.
  expect(outcomes).toEqual({
    ...all(401),
    ...(emulator ? { send: 403, webSocket: "blocked" } : { webSocket: "opened" }),
  });
  expect(await peekBodies(connectionString, "orders")).toEqual([]);
});

test("--allow-origin lets the same page through, with its credentials", async () => {
  const { page, origin } = await useSite();
  const busway = await useBusway({ allowedOrigins: [origin], queues });
  await page.goto(origin);
  const outcomes = await page.evaluate(tryEverything, { url: busway.bus.url, ...credentialsOf(busway) });
  expect(outcomes).toEqual({ ...all(200), send: 201, webSocket: "opened" });
  expect(await peekBodies(busway.connectionString, "orders")).toHaveLength(1);
});
