import { expect, test } from "vitest";
import { hostApi, http } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

test("serves every view under a strict policy, its assets compressed, and nothing else", async () => {
  const { bus } = await useBusway();
  const page = await fetch(`${bus.url}/_portal/namespaces/busway/queues/a%2Fb`);
  expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
  const script = /src="([^"]+)"/.exec(await page.text())[1];
  const asset = await fetch(bus.url + script);
  expect([asset.status, asset.headers.get("content-encoding")]).toEqual([200, "gzip"]);
  await asset.arrayBuffer();

  for (const name of ["..%2F..%2Findex.js", "..%5C..%5Cindex.js", "missing.js"]) {
    expect((await http(bus.port, "GET", `/_portal/assets/${name}`)).status).toBe(404);
  }
  expect(
    (await http(bus.port, "GET", "/_portal/", { headers: { host: "rebound.example" } })).body,
  ).toHaveProperty("error");
});

test("hides no entity, and leads only a browser from the root to the portal", async () => {
  const { bus } = await useBusway();
  const refusal = await hostApi(bus)("POST", "/namespaces/busway/queues", { name: "_portal" });
  expect(refusal.body.error).toMatchObject({ code: "argument", path: ["name"] });
  expect((await http(bus.port, "GET", "/", { headers: { accept: "text/html" } })).headers.location).toBe(
    "/_portal/",
  );
  expect((await http(bus.port, "GET", "/")).headers.location).toBeUndefined();
});
