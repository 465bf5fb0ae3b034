import { expect, test } from "vitest";
import { readSeries } from "../../src/autoscale/loads/read-load.ts";
import { excessOf } from "../../src/resources/json-bounds.ts";
import { parseJson } from "../../src/templates/json-file.ts";
import { useServer } from "../amqp/raw-client.ts";
import { http } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const zeros = (count) => `[${"0,".repeat(count - 1)}0]`;

test.each([
  ["128 levels", nested(128), undefined],
  ["129 levels", nested(129), "has more than 128 levels of nesting"],
  ["brackets in text", `["\\"${"[".repeat(200)}"]`, undefined],
  ["brackets in comments", `/*${"[".repeat(200)}*/ //${"{".repeat(200)}\n[]`, undefined],
  ["nesting after a quote in a comment", `// "\r${nested(129)}`, "has more than 128 levels of nesting"],
  ["nesting after stray ends", "]".repeat(200) + nested(129), "has more than 128 levels of nesting"],
  ["a million values", zeros(1_000_000), undefined],
  ["one more", zeros(1_000_001), "has more than 1,000,000 values"],
])("%s", (_what, json, excess) => {
  expect(excessOf(json)).toBe(excess);
});

test("every reader of JSON names the limit", async () => {
  const { host, token } = await useServer();
  const post = (path, authorization, type, body) =>
    http(host.sharedPorts[0], "POST", path, { body, headers: { authorization, "content-type": type } });
  const { bus } = await useBusway();
  const headers = { authorization: `Bearer ${bus.adminToken}`, "content-type": "application/json" };
  const deep = nested(100_000);

  const answers = [
    await post("/q/messages", token("sb://localhost/"), "application/vnd.microsoft.servicebus.json", deep),
    await http(bus.port, "POST", "/$busway/deployments", { body: `{"values":{"a":${deep}}}`, headers }),
  ];
  for (const { status, body } of answers) {
    expect([status, JSON.stringify(body)]).toEqual([400, expect.stringContaining("128 levels")]);
  }
  await expect(readSeries("a.json", Buffer.from(`{"a":${deep}}`), {})).rejects.toThrow("128 levels");
  expect(() => parseJson("a.json", zeros(1_000_000))).toThrow("more than 1,000,000 values");
});
