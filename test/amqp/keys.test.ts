import { describe, expect, test } from "vitest";
import { int, list, stringMap } from "../../src/amqp/values.ts";
import { attachFields, encodeMessage, frame, SASL_HEADER, saslInit } from "./frames.ts";
import { START_MS, useServer } from "./raw-client.ts";

const UNAUTHORIZED = "amqp:unauthorized-access";
const Q = "sb://localhost/q";
const keyFor = (right) => ({ keyName: right, key: Buffer.alloc(32, right).toString("base64") });
const ruleFor = (right) => ({ name: right, rights: [right], primaryKey: keyFor(right).key });

async function useCbs() {
  const queues = [{ name: "q", authorizationRules: [ruleFor("Send"), ruleFor("Listen")] }, { name: "q2" }];
  const server = await useServer({ queues, topics: [{ name: "t" }] });
  const client = await server.anonymous();
  const request = await client.node("$cbs");
  const put = async (name, token) =>
    (await request({ operation: "put-token", name }, token))["status-code"].value;
  return { ...server, client, request, put };
}

test("without a token, no entity can be reached or probed for", async () => {
  const { client } = await useCbs();
  for (const address of ["q", "absent", "q/$management"]) {
    for (const role of [true, false])
      expect((await client.refusal(role, address)).condition).toBe(UNAUTHORIZED);
  }
});

test.each([
  ["a wrong key", (token) => token(Q, { key: "wrong" })],
  ["an unknown rule", (token) => token(Q, { keyName: "nobody" })],
  ["a changed expiry", (token) => token(Q).replace("se=", "se=1")],
  ["an expired token", (token) => token(Q, { expiresAtMs: START_MS })],
  ["another entity's token", (token) => token(`${Q}2`)],
  ["text that is no token", () => "SharedAccessSignature %"],
])("%s gets 401 and opens nothing", async (_, make) => {
  const { client, put, token } = await useCbs();
  expect(await put(Q, make(token))).toBe(401);
  expect((await client.refusal(false, "q")).condition).toBe(UNAUTHORIZED);
});

test.each(["amqps://localhost/q", "sb://localhost:5672/Q", "amqp://localhost/q/"])(
  "a token for %s opens the entity and its parts, and no other",
  async (audience) => {
    const { client, put, token } = await useCbs();
    expect(await put(audience, token(audience))).toBe(202);
    for (const address of ["q", "q/$management", "q/$DeadLetterQueue"]) await client.receiver(address);
    expect((await client.refusal(true, "q2")).condition).toBe(UNAUTHORIZED);
  },
);

test.each(["absent", "absent/$management", "absent/$DeadLetterQueue", "absent/Subscriptions/s"])(
  "only a valid token for %s learns that it is missing",
  async (path) => {
    const { request, put, token } = await useCbs();
    const name = `sb://localhost/${path}`;
    expect(await put(name, token(name, { key: "wrong" }))).toBe(401);
    expect(await put(name, token(Q))).toBe(401);
    expect(await request({ operation: "put-token", name }, token(name))).toMatchObject({
      "status-code": int(404),
      "status-description": expect.stringContaining(`The messaging entity '${path}' could not be found.`),
    });
  },
);

test("a missing subscription is reported for its link, and not for its token", async () => {
  const { client, put, token } = await useCbs();
  expect(await put("sb://localhost/t/Subscriptions/absent", token("sb://localhost/t"))).toBe(202);
  expect((await client.refusal(true, "t/Subscriptions/absent")).condition).toBe("amqp:not-found");
});

test("a broad token counts for the audience that it was put for", async () => {
  const { client, put, token } = await useCbs();
  expect(await put("sb://localhost/q2", token("sb://localhost/"))).toBe(202);
  await client.receiver("q2");
  expect((await client.refusal(true, "q")).condition).toBe(UNAUTHORIZED);
  await put("sb://localhost/", token("sb://localhost/"));
  await client.receiver("q");
});

test.each([
  ["Send", true, "peek-message"],
  ["Listen", false, "schedule-message"],
])("%s alone opens only its own links and operations", async (right, refusedRole, refusedOperation) => {
  const { client, put, token } = await useCbs();
  await put(Q, token(Q, keyFor(right)));
  await (refusedRole ? client.sender("q") : client.receiver("q"));
  expect((await client.refusal(refusedRole, "q")).condition).toBe(UNAUTHORIZED);
  const request = await client.node("q/$management");
  const reply = await request(
    { operation: `com.microsoft:${refusedOperation}` },
    stringMap({ messages: list([]) }),
  );
  expect(reply.statusCode).toEqual(int(401));
});

test("an attach may follow its token without waiting", async () => {
  const { client, token } = await useCbs();
  const payload = encodeMessage({
    application: stringMap({ operation: "put-token", name: Q }),
    value: token(Q),
  });
  client.write(
    frame("transfer", { handle: 0, deliveryId: 0, payload }),
    frame("attach", attachFields(9, true, "q")),
  );
  expect((await client.next("attach", { handle: 9 })).source.address).toBe("q");
});

describe("over time", () => {
  test("expiry detaches the links that a renewal has not kept", async () => {
    const { client, put, token, realClock } = await useCbs();
    for (const audience of [Q, `${Q}2`])
      await put(audience, token(audience, { expiresAtMs: START_MS + 30_000 }));
    const [kept, lost] = [await client.sender("q"), await client.sender("q2")];
    await realClock.advance(29_999);
    await put(Q, token(Q));
    expect((await client.deliver(lost, { value: "in time" })).state.kind).toBe("accepted");
    await realClock.advance(1);
    expect(await client.next("detach")).toMatchObject({
      handle: lost.handle,
      closed: true,
      error: { condition: UNAUTHORIZED },
    });
    expect((await client.deliver(kept, { value: "renewed" })).state.kind).toBe("accepted");
  });

  test("a token that replaces another takes away what it does not give", async () => {
    const { client, put, token } = await useCbs();
    await put(Q, token(Q));
    const { handle } = await client.receiver("q");
    await put(Q, token(Q, keyFor("Send")));
    expect((await client.next("detach", { handle })).error.condition).toBe(UNAUTHORIZED);
  });

  test("a connection with no valid token is closed after 20 seconds, and one with a password is not", async () => {
    const { client, put, root, realClock } = await useCbs();
    const withPassword = await root();
    await realClock.advance(19_999);
    expect(await put(Q, "no token")).toBe(401);
    await realClock.advance(1);
    expect((await client.next("close")).error.condition).toBe(UNAUTHORIZED);
    await client.ended;
    await withPassword.sender("q");
  });

  test("heartbeats follow the real clock", async () => {
    const { root, realClock } = await useServer();
    const client = await root({ idleTimeOut: 10_000 });
    await client.roundTrip();
    client.frames.length = 0;
    await realClock.advance(15_000);
    await client.roundTrip();
    expect(client.frames).toEqual(Array(3).fill({ kind: "heartbeat" }));
  });
});

test("a wrong password ends the connection", async () => {
  const client = await (await useServer()).dial();
  client.write(SASL_HEADER, saslInit("PLAIN", "\0RootManageSharedAccessKey\0wrong"));
  expect((await client.next("saslOutcome")).code).toBe(1);
  await client.ended;
});

test("a connection without a token gets only a few links", async () => {
  const { client } = await useCbs();
  for (let count = 2; count < 64; count++) client.requestLink(false, "$cbs");
  expect((await client.refusal(false, "$cbs")).condition).toBe("amqp:resource-limit-exceeded");
});
