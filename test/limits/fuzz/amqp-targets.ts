/** Whole AMQP conversations with a running server, one frame or message of which has been changed. */

import assert from "node:assert";
import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { encode } from "../../../src/amqp/encoder.ts";
import {
  array,
  described,
  int,
  list,
  long,
  stringMap,
  symbol,
  symbolMap,
  timestamp,
  ubyte,
  uint,
  uuid,
} from "../../../src/amqp/values.ts";
import { OPERATIONS } from "../../../src/api/amqp/management/node.ts";
import { serveAmqp } from "../../../src/api/amqp/serve.ts";
import { BATCH_FORMAT } from "../../../src/message/incoming-message.ts";
import { AMQP_HEADER, attachFields, composite, frameOf, SASL_HEADER, WINDOWS } from "../../amqp/frames.ts";
import { useServer } from "../../amqp/raw-client.ts";
import { hostApi } from "../../host/support.ts";
import { GUID } from "../../rules/support.ts";
import { refusal } from "./fuzz.ts";
import { inPieces, mutateAmqp, mutateBytes } from "./mutate.ts";

const TRANSACTION = Buffer.from("0000000000000001", "hex");
const ENTITIES = {
  queues: [{ name: "q" }, { name: "s", requiresSession: true }],
  topics: [
    {
      name: "t",
      subscriptions: [
        {
          name: "a",
          rules: [{ name: "r", filter: "n > 1 OR sys.Label LIKE 'a%'", action: "SET n = n + 1" }],
        },
      ],
    },
  ],
};
const ERROR = Buffer.from("00531d", "hex");
const RULE = "t/Subscriptions/a";

const MESSAGE = [
  composite("header", { durable: true, ttl: 60_000 }),
  described(0x71, symbolMap({ hop: "x" })),
  described(0x72, symbolMap({ "x-opt-partition-key": "g", "x-opt-scheduled-enqueue-time": timestamp(1) })),
  composite("properties", { messageId: "m", subject: "a", groupId: "g", creationTime: timestamp(1e12) }),
  described(0x74, stringMap({ n: int(2), s: "text" })),
  described(0x75, Buffer.from("body")),
  described(0x78, symbolMap({ seal: "x" })),
];
const ENCODED = Buffer.concat(MESSAGE.map(encode));
const ARGUMENTS = stringMap({
  ...{
    "from-sequence-number": long(1n),
    "message-count": int(2),
    "sequence-numbers": array("long", [long(1n)]),
  },
  ...{
    "lock-tokens": array("uuid", [uuid(GUID)]),
    "receiver-settle-mode": ubyte(1),
    "disposition-status": "completed",
  },
  ...{
    "session-state": Buffer.of(1),
    "last-updated-time": timestamp(1),
    "enqueued-time-utc": timestamp(2e12),
  },
  ...{ skip: int(0), top: int(5), "rule-name": "added", messages: list([stringMap({ message: ENCODED })]) },
  "rule-description": stringMap({ "sql-filter": stringMap({ expression: "n = 1" }) }),
});

const step = (kind, fields, sections = []) => ({ kind, values: [composite(kind, fields), ...sections] });
const transfer = (handle, deliveryId, sections, fields = {}) =>
  step(
    "transfer",
    { handle, deliveryId, deliveryTag: Buffer.of(deliveryId), messageFormat: 0, ...fields },
    sections,
  );
const sender = (handle, address, fields) => step("attach", attachFields(handle, false, address, fields));
const receiver = (handle, address, source = {}) => [
  step(
    "attach",
    attachFields(handle, true, address, { source: composite("source", { address, ...source }) }),
  ),
  step("flow", { ...WINDOWS, handle, deliveryCount: 0, linkCredit: 3, drain: true }),
];
const settle = (state) => step("disposition", { role: true, first: 0, last: 2, state });
const request = (address, application, body) => [
  sender(0, address),
  ...receiver(1, address),
  transfer(0, 0, [
    composite("properties", { messageId: "r", replyTo: "client" }),
    described(0x74, stringMap(application)),
    described(0x77, body),
  ]),
];
const sending = (address, source) => [
  sender(0, address),
  transfer(0, 0, MESSAGE),
  ...receiver(1, address === "t" ? RULE : address, source),
];
const filter = (name, value) => ({ filter: symbolMap({ [name]: value }) });

const SCRIPTS = [
  () => [...sending("q"), settle(composite("accepted")), step("detach", { handle: 1, closed: true })],
  () => [
    ...sending("t"),
    settle(composite("modified", { undeliverableHere: true, annotations: symbolMap({ n: int(1) }) })),
  ],
  () => [
    ...sending("s", filter("com.microsoft:session-filter", "g")),
    settle(
      composite("rejected", {
        error: composite("error", {
          condition: symbol("com.microsoft:dead-letter"),
          info: stringMap({ DeadLetterReason: "r" }),
        }),
      }),
    ),
  ],
  () => [
    ...sending("q", {
      ...filter("jms-selector", described(0x468c00000004, "n = 2")),
      capabilities: symbol("queue"),
    }),
    ...receiver(2, "t", {
      capabilities: array("symbol", [symbol("topic"), symbol("shared")]),
      durable: uint(0),
    }),
    settle(composite("released")),
  ],
  () => [
    sender(0, "q"),
    transfer(0, 0, [described(0x75, ENCODED), described(0x75, ENCODED)], { messageFormat: BATCH_FORMAT }),
    transfer(0, 1, MESSAGE.slice(0, 3), { more: true }),
    transfer(0, 1, MESSAGE.slice(3)),
  ],
  () => [
    sender(0, "", { target: composite("coordinator") }),
    transfer(0, 0, [described(0x77, described(0x31, list([null])))]),
    sender(1, "q"),
    transfer(1, 1, MESSAGE, { state: described(0x34, list([TRANSACTION])) }),
    transfer(0, 2, [described(0x77, described(0x32, list([TRANSACTION, false])))]),
  ],
  (_, token) => request("$cbs", { operation: "put-token", name: "sb://localhost/q" }, token),
  ({ pick }) =>
    request(`${pick(["q", RULE])}/$management`, { operation: pick([...OPERATIONS.keys()]) }, ARGUMENTS),
];

/** Changes a frame's own fields, or the sections of the message that it carries. */
function changed(random, { kind, values }, isOfMessage) {
  const at = isOfMessage ? 1 + random.below(values.length - 1) : 0;
  const parts = values.map(encode);
  parts[at] = random.below(3) ? encode(mutateAmqp(random, values[at])) : mutateBytes(random, parts[at]);
  const bytes = frameOf(Buffer.concat(parts), 0, Number(kind === "saslInit"));
  return !isOfMessage && random.below(10) === 0 ? mutateBytes(random, bytes) : bytes;
}

export async function useAmqpTargets() {
  const { host, clock, realClock, faults, token } = await useServer(ENTITIES);
  const namespace = host.defaultNamespace;
  const [{ name, primaryKey }] = namespace.description.authorizationRules;
  const log = { error: ({ err }) => faults.push(err) };
  const opening = [
    step("saslInit", { mechanism: symbol("PLAIN"), response: Buffer.from(`\0${name}\0${primaryKey}`) }),
    step("open", {
      containerId: "fuzz",
      hostname: "localhost",
      maxFrameSize: 65_536,
      properties: symbolMap({ product: "x" }),
    }),
    step("begin", WINDOWS),
  ];

  const generate = (isOfMessage) => (random) => {
    const steps = [
      ...opening,
      ...random.pick(SCRIPTS)(random, token("sb://localhost/")),
      step("end"),
      step("close"),
    ];
    const victim = random.pick(steps.filter(({ values }) => !isOfMessage || values.length > 1));
    const [signIn, ...others] = steps.map((one) =>
      one === victim
        ? changed(random, one, isOfMessage)
        : frameOf(Buffer.concat(one.values.map(encode)), 0, Number(one.kind === "saslInit")),
    );
    return [SASL_HEADER, ...inPieces(random, signIn), AMQP_HEADER, ...others];
  };

  async function run(chunks) {
    const written = [];
    const write = (chunk, _, done) => done(void written.push(Buffer.from(chunk)));
    const stream = new Duplex({ read() {}, write });
    serveAmqp(stream, { resolveNamespace: () => namespace, realClock, log });
    for (const chunk of chunks) {
      stream.push(chunk);
      await nextTurn();
      await namespace.broker.committed();
    }
    stream.destroy();
    await nextTurn();
    if (faults.length > 0) throw faults.pop();
    assert.equal(namespace.connections.size, 0);
    const answers = Buffer.concat(written);
    assert(!answers.includes("amqp:internal-error"));
    if (answers.includes(ERROR) || !answers.includes(AMQP_HEADER)) throw refusal("The server sent an error.");
  }

  /** Lets go of what the server is meant to keep: the messages that it accepted, and the metrics of the running minute. */
  async function tidy() {
    const api = hostApi({ port: host.sharedPorts[0], adminToken: host.adminToken.current });
    assert((await api("POST", `/namespaces/${namespace.description.name}/reset`)).status < 300);
    for (const each of [clock, realClock]) await each.advance(120_000);
  }

  return {
    "AMQP frames": { generate: generate(false), run, tidy },
    "AMQP messages": { generate: generate(true), run, tidy },
  };
}
