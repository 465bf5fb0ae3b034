import { expect, test } from "vitest";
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
