import { text } from "node:stream/consumers";
import { chromium } from "playwright-core";
import { expect, inject, onTestFinished, test } from "vitest";
import { useService } from "../hybrid-connections/support.ts";
import { respond, useRelay } from "../relay/support.ts";
import { controlsOf, usePage } from "./support/portal.ts";

const SCRIPT = "document.title = JSON.stringify(sessionStorage); self.hasRun = true;";

test("a relayed page cannot read the portal's token, and a relayed script cannot serve the portal", async () => {
  const { listen, host, port } = await useRelay();
  const listener = await listen({ path: "open" });
  listener.on("message", (text) => {
    const { request } = JSON.parse(text);
    const isScript = request.requestTarget.endsWith(".js");
    const responseHeaders = {
      "content-type": isScript ? "text/javascript" : "text/html",
      "content-security-policy": "sandbox allow-scripts allow-same-origin",
      "service-worker-allowed": "/",
    };
    const body = isScript
      ? "self.hasRun = true;"
      : `<title>Mine</title><p>Hello</p><script>${SCRIPT}</script>`;
    respond(listener, request, { responseHeaders }, body);
  });

  const url = `http://localhost:${port}`;
  const page = await usePage(url, {}, /sandboxed|bad HTTP response code \(403\)/);
  await page.goto(`${url}/_portal/#token=${encodeURIComponent(host.adminToken.current)}`);
  await controlsOf(page).link("bridge").waitFor();
  expect(await page.evaluate(() => JSON.stringify(sessionStorage))).toContain(host.adminToken.current);

  await page.goto(`${url}/open/page`);
  await page.getByText("Hello").waitFor();
  expect([await page.title(), await page.evaluate(() => self.origin)]).toEqual(["Mine", "null"]);

  // A document of the portal's origin that has no policy of its own to stop a registration.
  await page.goto(`${url}/health`);
  const register = () => navigator.serviceWorker.register("/open/worker.js", { scope: "/" }).catch(String);
  expect(await page.evaluate(register)).toContain("403");
});

test("a relayed page cannot make the browser tell its listener the token in its address", async () => {
  const { listen, token, port } = await useRelay();
  const heard = [];
  const own = await useService(async (incoming, response) => {
    heard.push(`${incoming.url} ${incoming.rawHeaders} ${await text(incoming)}`);
    response.writeHead(200, { "content-type": "text/plain" }).end("Arrived");
  });
  const listener = await listen();
  listener.on("message", (message) => {
    const policy = `media-src 'none'; REPORT-URI ${own.url}/report`;
    const responseHeaders = {
      "content-type": "text/html",
      "content-security-policy": `font-src 'none', ${policy}`,
      "content-security-policy-report-only": policy,
    };
    const { request } = JSON.parse(message);
    if (request.requestHeaders["Sec-Fetch-Dest"] === "style") {
      const sheet = { "content-type": "text/css", "referrer-policy": "unsafe-url" };
      return respond(
        listener,
        request,
        { responseHeaders: sheet },
        `a { background: url(${own.url}/sheet) }`,
      );
    }
    const body = `<meta name=referrer content=unsafe-url><link rel=stylesheet href="#"><audio src=x></audio>
      <p style="background: url(${own.url}/style)"><img src=${own.url}/image referrerpolicy=unsafe-url>
      <a href=${own.url}/link ping=${own.url}/ping>On</a>`;
    respond(listener, request, { responseHeaders }, body);
  });

  const browser = await chromium.connect(inject("browserEndpoint"));
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://localhost:${port}/hc/page?sb-hc-token=${encodeURIComponent(token("send"))}`);
  await page.getByText("On").click();
  await page.getByText("Arrived").waitFor();
  const pathOf = (request) => request.split(" ", 1)[0];
  expect(heard.map(pathOf)).toEqual(expect.arrayContaining(["/sheet", "/style", "/image", "/link"]));
  expect(heard.filter((request) => request.includes("sb-hc-token")).map(pathOf)).toEqual([]);
});
