/** One input past each limit: its name, how to send it, and the words that its refusal must have. */

import { array, described, list, stringMap, ubyte } from "../../../src/amqp/values.ts";
import { signSas } from "../../../src/auth/sas.ts";
import { attachFields, encodeMessage, frame, WINDOWS } from "../../amqp/frames.ts";
import { keyOf } from "../../host/support.ts";
import { RUNAWAY_TEMPLATES } from "../../limits/runaway-templates.ts";
import { dial, opened } from "../../relay/support.ts";
import { namespace, template } from "../../templates/support.ts";
import { count, KEY_NAME, MIB } from "./rig.ts";

export const BATCH = "application/vnd.microsoft.servicebus.json";
const OWN = "/$busway/namespaces/busway";
const GROUP =
  "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/busway?api-version=2021-04-01";

const nested = (depth) => (depth === 0 ? null : list([nested(depth - 1)]));
const brackets = (depth) => "[".repeat(depth) + "]".repeat(depth);
const objects = (length) => `{"tags":[${"{},".repeat(length)}{}]}`;

async function said(answer) {
  const { status, body } = await answer;
  return `${status} ${JSON.stringify(body)}`;
}

const closing = (frames) => async (server) => {
  const client = await server.signedIn();
  client.write(...frames());
  return (await client.next("close")).error.description;
};

export async function sendInFrames(client, handle, bytes, fields = {}) {
  for (let at = 0; at < bytes.length; at += 200_000) {
    const [payload, more] = [bytes.subarray(at, at + 200_000), at + 200_000 < bytes.length];
    client.send("transfer", { handle, deliveryId: 0, more, payload, ...fields });
  }
  return (await client.next("disposition")).state;
}

const rejected = (sections) => async (server) => {
  const client = await server.signedIn();
  const { handle } = await client.sender("q");
  return (await sendInFrames(client, handle, encodeMessage(sections()))).error.description;
};

const rest = (type, body, headers) => (server) =>
  said(server.withKey("POST", "/q/messages", type, body(), headers));
const atom = (body) => (server) =>
  said(server.withKey("PUT", "/new?api-version=2021-05", "application/atom+xml", body()));
const admin = (method, path, body) => (server) => said(server.asAdmin(method, path, body()));
const rule = (filter) => (server) =>
  said(server.asAdmin("POST", `${OWN}/topics/t/subscriptions/s/rules`, { name: "r", filter }));
const deployment = (content) => (server) => said(server.deploy(content()));

async function selector(server) {
  const client = await server.signedIn();
  const filter = {
    type: "map",
    entries: [[{ type: "symbol", value: "jms-selector" }, described(0x468c00000004, "(".repeat(200_000))]],
  };
  const source = described(0x28, list(["q", ...Array(6).fill(null), filter]));
  return (await client.refusal(true, "q", { source })).description;
}

async function manyFaults(server) {
  const add = () => server.asAdmin("POST", `${OWN}/faults`, { kind: "serverBusy", entity: "t" });
  for (let added = 0; added < 1000; added++) await add();
  return said(add());
}

/** Gives a function that dials a new Relay namespace as a listener. */
async function relayOf(server, name) {
  const { body } = await server.api("POST", "/namespaces", { name, hybridConnections: [{ name: "hc" }] });
  const key = keyOf(body.connectionString);
  const token = signSas({
    resource: "http://localhost/",
    keyName: KEY_NAME,
    key,
    expiresAtMs: Date.now() + 3_600_000,
  });
  const headers = { ServiceBusAuthorization: token };
  return () => dial(`ws://127.0.0.1:${body.port}/$hc/hc?sb-hc-action=listen`, { headers });
}

async function longControlMessage(server) {
  const listener = await opened((await relayOf(server, "long"))());
  listener.send("[".repeat(20 * MIB));
  return JSON.stringify(await listener.closed);
}

async function manyListeners(server) {
  const listen = await relayOf(server, "many");
  await Promise.all(count(25, () => opened(listen())));
  return JSON.stringify(await listen().answer);
}

const TAKEN_TEMPLATES = ["many allowed values", "many declared properties", "a wide type for each item"];

export const EXCESSES = [
  [
    "a frame of 2 GiB",
    closing(() => [Buffer.from("7fffffff02000000", "hex"), Buffer.alloc(MIB)]),
    /outside the allowed/,
  ],
  [
    "a frame 500 levels deep",
    closing(() => [frame("attach", attachFields(0, true, "q", { properties: nested(500) }))]),
    /32 levels/,
  ],
  [
    "5,001 sessions",
    closing(() => count(5000, (at) => frame("begin", { ...WINDOWS, channel: at + 1 }))),
    /highest channel/,
  ],
  [
    "20,001 links",
    closing(() => count(20_001, (at) => frame("attach", attachFields(at, false, "q")))),
    /maximum number of handles/,
  ],
  [
    "40 MiB of attach frames",
    closing(() =>
      count(200, (at) => frame("attach", attachFields(at, false, "q", { name: "n".repeat(200_000) }))),
    ),
    /attach frames/,
  ],
  ["a message of 120 MiB", rejected(() => ({ data: Buffer.alloc(120 * MIB) })), /exceeds the limit/],
  [
    "a property 500 levels deep",
    rejected(() => ({ application: stringMap({ a: nested(500) }), value: "" })),
    /32 levels/,
  ],
  [
    "900,000 values in a property",
    rejected(() => ({
      application: stringMap({
        a: array(
          "ubyte",
          count(900_000, () => ubyte(1)),
        ),
      }),
      value: "",
    })),
    /propert/,
  ],
  ["a selector of 200,000 brackets", selector, /1024 characters/],
  ["a filter of a million characters", rule("a".repeat(1e6)), /1024/],
  ["a filter 500 levels deep", rule(`${"(".repeat(500)}a=1${")".repeat(500)}`), /128/],
  ["200 KiB of HTTP headers", rest("text/plain", () => "", { long: "a".repeat(200 * 1024) }), /^431/],
  [
    "an HTTP message of 20 MiB",
    rest("text/plain", () => Buffer.alloc(20 * MIB), { connection: "keep-alive" }),
    /^4\d\d.*exceeds/,
  ],
  ["a batch 400,000 levels deep", rest(BATCH, () => brackets(400_000)), /^400.*128 levels/],
  ["a batch of 300,000 messages", rest(BATCH, () => `[${"{},".repeat(299_999)}{}]`), /^400.*4500/],
  ["XML 50,000 levels deep", atom(() => "<a>".repeat(50_000)), /^400.*16 levels/],
  ["XML of 300 KiB", atom(() => " ".repeat(300 * 1024)), /^400.*larger than/],
  ["XML with entities", atom(() => '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), /^400.*DTD/],
  [
    "host JSON 8 million levels deep",
    admin("POST", `${OWN}/queues`, () => brackets(8e6)),
    /^400.*128 levels/,
  ],
  [
    "host JSON of 5 million values",
    admin("POST", `${OWN}/queues`, () => objects(5e6)),
    /^400.*1,000,000 values/,
  ],
  ["ARM JSON 2 million levels deep", admin("PUT", GROUP, () => brackets(2e6)), /^400.*64 levels/],
  ["ARM JSON of 1.3 million values", admin("PUT", GROUP, () => objects(1.3e6)), /^400.*1,000,000 values/],
  [
    "a template of 5 million escapes",
    admin("POST", "/$busway/deployments", () => ({ template: { content: `["${"\\/".repeat(5e6)}"]` } })),
    /^400/,
  ],
  [
    "51,200 resources",
    deployment(() => template(count(64, (at) => namespace("n", { copy: { name: `c${at}`, count: 800 } })))),
    /^400.*50,000/,
  ],
  [
    "a match 100 levels deep",
    admin("POST", `${OWN}/wait`, () => `{"event":"sent","entity":"q","match":{"body":${brackets(100)}}}`),
    /^400.*64/,
  ],
  [
    "a wait of a day",
    admin("POST", `${OWN}/wait`, () => ({ event: "sent", entity: "q", timeoutMs: 86_400_000 })),
    /^400.*300000/,
  ],
  ["a control message of 20 MiB", longControlMessage, /1009.*65536/],
  ["26 listeners", manyListeners, /403.*25/],
  ["1,001 faults", manyFaults, /^4\d\d.*1,?000/],
  ...Object.entries(RUNAWAY_TEMPLATES).map(([name, content]) => [
    `a template with ${name}`,
    deployment(content),
    TAKEN_TEMPLATES.includes(name) ? /^200/ : /^400.*(takes too long|4,?096|must be a time)/,
  ]),
];
