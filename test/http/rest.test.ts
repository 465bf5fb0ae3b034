import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { entry, keyOf, useHttp } from "./support.ts";

const QUEUE = { queues: [{ name: "q" }] };
const HEAD = "q/messages/head?timeout=0";
const BATCH = { "Content-Type": "application/vnd.microsoft.servicebus.json" };
const brokerProperties = (fields) => ({ BrokerProperties: JSON.stringify(fields) });
const keyRule = (name, letter) => ({ name, rights: [name], primaryKey: keyOf(letter) });

async function receiveOverAmqp(client, count = 1) {
  const receiver = client.createReceiver("q", {
    receiveMode: "receiveAndDelete",
    skipParsingBodyAsJson: true,
    skipConvertingDate: true,
  });
  return receiver.receiveMessages(count);
}

describe("sending", () => {
  test("a POST reaches an AMQP receiver with its body and typed properties", async () => {
    const { call, client } = await useHttp(QUEUE);
    const body = randomBytes(1000);
    const system = {
      MessageId: "m",
      CorrelationId: "c",
      Label: "l",
      To: "t",
      ReplyTo: "r",
      TimeToLive: 90.5,
    };
    const headers = {
      ...brokerProperties({ ...system, SequenceNumber: 99, Unknown: {} }),
      "Content-Type": "application/json",
      Priority: '"High"',
      Quoted: '"42"',
      Bare: "some text",
      Count: "42",
      Price: "2.5",
      Urgent: "true",
      Due: '"Sun, 06 Nov 1994 08:49:37 GMT"',
      Escaped: '"\\u263a \\"x\\""',
      Latin1: '"é"',
      Utf8: Buffer.from('"é☺"').toString("latin1"),
    };
    expect((await call("POST", "q/messages", { headers, body })).status).toBe(201);

    const [message] = await receiveOverAmqp(client);
    expect(message).toMatchObject({
      body,
      contentType: "application/json",
      messageId: "m",
      correlationId: "c",
      subject: "l",
      to: "t",
      replyTo: "r",
      timeToLive: 90_500,
    });
    expect(message.applicationProperties).toEqual({
      Priority: "High",
      Quoted: "42",
      Bare: "some text",
      Count: 42,
      Price: 2.5,
      Urgent: true,
      Due: new Date("1994-11-06T08:49:37Z"),
      Escaped: '☺ "x"',
      Latin1: "é",
      Utf8: "é☺",
    });
  });

  test("HTTP's, proxies' and credential headers never become properties", async () => {
    const { call, client } = await useHttp(QUEUE);
    const names =
      `Accept Accept-Language Cookie User-Agent Referer Via Proxy-Authorization X-Api-Key X-Real-IP
      X-Forwarded-User X-MS-RetryPolicy Sec-Fetch-Mode Cf-Access-Jwt-Assertion X-Amzn-Oidc-Data If-Match One-Hop
      ServiceBusSupplementaryAuthorization`.split(/\s+/);
    const reserved = Object.fromEntries(names.map((name) => [name, "secret"]));
    const headers = { ...reserved, Priority: "u=1, i", Connection: "close, One-Hop", Kept: "1" };
    await call("POST", "q/messages", { headers, body: "x" });
    expect((await receiveOverAmqp(client))[0].applicationProperties).toEqual({ Kept: 1 });
  });

  test("any content type, or none, and an empty body pass through", async () => {
    const { call } = await useHttp(QUEUE);
    await call("POST", "q/messages", { headers: { "Content-Type": "OrderPlaced" }, body: "{" });
    await call("POST", "q/messages");
    expect(await call("DELETE", HEAD)).toMatchObject({
      text: "{",
      headers: { "content-type": "OrderPlaced" },
    });
    expect(await call("DELETE", HEAD)).toMatchObject({ status: 200, text: "" });
  });

  test("a batch keeps its order, its types and every digit of an integer", async () => {
    const { call } = await useHttp(QUEUE);
    const body = `\uFEFF[{"Body":"é1","BrokerProperties":{"Label":"one"},
      "UserProperties":{"Id":9007199254740993,"Text":"7","Flag":false}},{"Body":"2","UserProperties":null}]`;
    expect((await call("POST", "q/messages", { headers: BATCH, body })).status).toBe(201);
    expect(await call("DELETE", HEAD)).toMatchObject({
      text: "é1",
      broker: { Label: "one" },
      headers: { id: "9007199254740993", text: '"7"', flag: "false" },
    });
    expect((await call("DELETE", HEAD)).text).toBe("2");
  });

  test("a scheduled time is UTC in either form, and a long life is kept whole", async () => {
    const { call, clock } = await useHttp(QUEUE);
    const time = new Date(clock.now() + 60_000);
    for (const ScheduledEnqueueTimeUtc of [time.toUTCString(), time.toISOString().slice(0, -1)]) {
      await call("POST", "q/messages", {
        headers: brokerProperties({ ScheduledEnqueueTimeUtc, TimeToLive: 1e7 }),
      });
    }
    await clock.advance(58_000);
    expect((await call("DELETE", HEAD)).status).toBe(204);
    await clock.advance(2000);
    const expected = { ScheduledEnqueueTimeUtc: time.toUTCString(), TimeToLive: 1e7 };
    expect((await call("DELETE", HEAD)).broker).toMatchObject(expected);
    expect((await call("DELETE", HEAD)).broker).toMatchObject(expected);
  });

  test("a session queue needs a SessionId, and is received from over AMQP alone", async () => {
    const { call, client } = await useHttp({ queues: [{ name: "q", requiresSession: true }] });
    expect((await call("POST", "q/messages")).status).toBe(400);
    await call("POST", "q/messages", { headers: brokerProperties({ SessionId: "A" }), body: "1" });
    expect((await call("POST", HEAD)).status).toBe(400);
    expect((await (await client.acceptSession("q", "A")).receiveMessages(1))[0].body).toBe(1);
  });

  test("bad input is refused, and stores nothing", async () => {
    const { call } = await useHttp(QUEUE);
    const batch = (body) => ({ headers: BATCH, body });
    const manyHeaders = (length) => ({
      headers: Object.fromEntries(Array.from({ length }, (_, index) => [`P${index}`, "1"])),
    });
    const requests = [
      { headers: { BrokerProperties: "{Label:'x'}" } },
      { headers: { BrokerProperties: "[]" } },
      { headers: brokerProperties({ Label: {} }) },
      { headers: brokerProperties({ TimeToLive: 0 }) },
      { headers: brokerProperties({ TimeToLive: "soon" }) },
      { headers: brokerProperties({ ScheduledEnqueueTimeUtc: "1/2/2030" }) },
      { headers: brokerProperties({ MessageId: "m".repeat(129) }) },
      manyHeaders(950),
      batch("[]"),
      batch('{"Body":"x"}'),
      batch('[{"Body":"x"},{"body":"y"}]'),
      batch('[{"Body":"x"},{"Body":"y","UserProperties":{"a":[]}}]'),
      batch("[".repeat(500_000)),
      batch(JSON.stringify(Array(4501).fill({ Body: "" }))),
      batch(Buffer.from('[{"Body":"é"}]', "latin1")),
    ];
    for (const [index, request] of requests.entries()) {
      expect((await call("POST", "q/messages", request)).status, `request ${index}`).toBe(400);
    }
    // Past 1,000, Node 20 drops headers and newer ones refuse the request themselves.
    expect((await call("POST", "q/messages", manyHeaders(1500))).status).toBeOneOf([400, 431]);
    expect((await call("DELETE", HEAD)).status).toBe(204);
  });

  test("the limit is 1 MB even where AMQP may send more, whether or not the length is stated", async () => {
    const { call, open } = await useHttp({ queues: [{ name: "q", maxMessageSizeInKilobytes: 4096 }] });
    const body = randomBytes(2 ** 20);
    expect((await call("POST", "q/messages", { body: Buffer.concat([body, Buffer.of(0)]) })).status).toBe(
      403,
    );

    const { request, answer } = open("POST", "q/messages");
    request.write(body);
    request.end(body);
    expect((await answer).status).toBe(403);

    expect((await call("POST", "q/messages", { body })).status).toBe(201);
    expect((await call("DELETE", HEAD)).body.equals(body)).toBe(true);
    expect((await call("DELETE", HEAD)).status).toBe(204);
  });

  test("a body that is cut short stores nothing", async () => {
    const { call, open } = await useHttp(QUEUE);
    const { request, answer } = open("POST", "q/messages");
    request.write("half");
    await call("GET", "q");
    request.destroy();
    await expect(answer).rejects.toThrow();
    await call("POST", "q/messages", { body: "whole" });
    expect((await call("DELETE", HEAD)).text).toBe("whole");
    expect((await call("DELETE", HEAD)).status).toBe(204);
  });
});

describe("receiving", () => {
  test("an AMQP send is received and deleted with its properties", async () => {
    const { call, client, clock } = await useHttp(QUEUE);
    const applicationProperties = { City: "Tromsø", Count: 3, Urgent: true, Due: new Date(0) };
    const sent = { body: { a: 1 }, messageId: "m", subject: "☺", contentType: "application/json" };
    await client.createSender("q").sendMessages({ ...sent, applicationProperties });

    const received = await call("DELETE", HEAD);
    expect(received).toMatchObject({ status: 200, text: '{"a":1}' });
    expect(received.broker).toMatchObject({
      MessageId: "m",
      Label: "☺",
      DeliveryCount: 1,
      SequenceNumber: 1,
      State: "Active",
      EnqueuedTimeUtc: new Date(clock.now()).toUTCString(),
      TimeToLive: 922_337_203_685.4775,
    });
    expect(Object.keys(received.broker).filter((key) => key.startsWith("Lock"))).toEqual([]);
    expect(received.rawHeaders).toContain("City");
    expect(received.headers).toMatchObject({
      "content-type": "application/json",
      city: '"Troms\\u00f8"',
      count: "3",
      urgent: "true",
      due: '"Thu, 01 Jan 1970 00:00:00 GMT"',
    });

    await clock.advance(120_000);
    expect(await call("DELETE", HEAD)).toMatchObject({ status: 204, text: "" });
  });

  test("a sender cannot set the response's own headers, or have its body run as a page", async () => {
    const { call, client } = await useHttp(QUEUE);
    const names =
      `Set-Cookie Location Content-Length Transfer-Encoding Content-Security-Policy BrokerProperties
      Access-Control-Allow-Origin X-Accel-Redirect Refresh Busway-Properties größe same`.split(/\s+/);
    const displaced = Object.fromEntries([...names, "a b", "a\r\nb", ""].map((name) => [name, "forged"]));
    const applicationProperties = { Same: "a\r\nSet-Cookie: b", ...displaced };
    const body = Buffer.from("<script></script>");
    const sender = client.createSender("q");
    await sender.sendMessages({ body, contentType: "text/html", applicationProperties });
    await sender.sendMessages({ body, contentType: "text/html\r\nSet-Cookie: b" });

    const first = await call("DELETE", HEAD);
    const { "busway-properties": others, ...headers } = first.headers;
    expect(JSON.parse(others)).toEqual(displaced);
    expect(JSON.stringify(headers)).not.toContain("forged");
    expect(first.body).toEqual(body);
    expect(headers).toMatchObject({
      same: '"a\\r\\nSet-Cookie: b"',
      "content-security-policy": "sandbox; default-src 'none'",
      "x-content-type-options": "nosniff",
    });
    expect((await call("DELETE", HEAD)).headers["content-type"]).toBe("application/octet-stream");
  });

  test("a locked message is unlocked, renewed and completed at its Location", async () => {
    const { call, clock, url } = await useHttp(QUEUE);
    await call("POST", "q/messages", { headers: brokerProperties({ MessageId: "a/b" }), body: "x" });

    const first = await call("POST", HEAD);
    expect(first).toMatchObject({ status: 201, text: "x" });
    expect(first.headers.location).toBe(`${url}/q/messages/1/${first.broker.LockToken}`);
    expect(first.broker.LockedUntilUtc).toBe(new Date(clock.now() + 60_000).toUTCString());
    expect((await call("POST", HEAD)).status).toBe(204);
    expect((await call("PUT", first.headers.location)).status).toBe(200);
    for (const method of ["PUT", "POST", "DELETE"]) {
      expect((await call(method, first.headers.location)).status, method).toBe(404);
    }

    const second = await call("POST", HEAD);
    expect(second.broker.DeliveryCount).toBe(2);
    await clock.advance(50_000);
    expect((await call("POST", second.headers.location)).status).toBe(200);
    await clock.advance(50_000);
    expect((await call("DELETE", `q/messages/a%2Fb/${second.broker.LockToken.toUpperCase()}`)).status).toBe(
      200,
    );
    await clock.advance(120_000);
    expect((await call("POST", HEAD)).status).toBe(204);
  });

  test("a subscription and its dead letters are received from", async () => {
    const rules = [{ name: "big", filter: "Size > 10" }];
    const subscriptions = [{ name: "s", maxDeliveryCount: 1, rules }];
    const { call, admin } = await useHttp({ topics: [{ name: "t", subscriptions }] });
    await call("POST", "t/messages", { headers: { Size: "5" }, body: "small" });
    await call("POST", "t/messages", { headers: { Size: "50" }, body: "big" });
    await call("PUT", (await call("POST", "t/subscriptions/s/messages/head?timeout=0")).headers.location);

    const dead = await call("POST", "t/subscriptions/s/%24DeadLetterQueue/messages/head?timeout=0");
    expect(dead).toMatchObject({ text: "big", headers: { deadletterreason: '"MaxDeliveryCountExceeded"' } });
    expect((await call("DELETE", dead.headers.location)).status).toBe(200);
    expect((await admin.getSubscriptionRuntimeProperties("t", "s")).totalMessageCount).toBe(0);
  });

  test("a missing entity is 410, and an operation that an entity lacks is 400", async () => {
    const { call } = await useHttp({ ...QUEUE, topics: [{ name: "t" }] });
    const cases = [
      ["POST", "none/messages", 410],
      ["DELETE", "none/messages/head", 410],
      ["POST", "t/subscriptions/none/messages/head", 410],
      ["POST", "t/messages/head", 400],
      ["POST", "q/$DeadLetterQueue/messages", 400],
      ["POST", "q/$management/messages", 400],
      ["POST", "q/messages/head?timeout=soon", 400],
    ];
    for (const [method, path, status] of cases) expect((await call(method, path)).status, path).toBe(status);
  });
});

describe("long polls", () => {
  /** The second call is answered only after the server has taken up the first. */
  async function startPoll({ open, call }, method, options) {
    const poll = open(method, "q/messages/head?timeout=30", options);
    await new Promise((resolve) => poll.request.end(resolve));
    await call("GET", "q");
    return poll;
  }

  test("end with the first message to arrive", async () => {
    const http = await useHttp(QUEUE);
    const { answer } = await startPoll(http, "DELETE");
    await http.call("POST", "q/messages", { body: "late" });
    expect(await answer).toMatchObject({ status: 200, text: "late" });
  });

  test("end empty after their timeout", async () => {
    const { call } = await useHttp(QUEUE);
    expect((await call("POST", "q/messages/head?timeout=1")).status).toBe(204);
  });

  test.each(["DELETE", "POST"])("by %s take nothing once the caller has gone", async (method) => {
    const http = await useHttp(QUEUE);
    const { request, answer } = await startPoll(http, method);
    request.destroy();
    await expect(answer).rejects.toThrow();
    await http.call("GET", "q");

    await http.call("POST", "q/messages", { body: "kept" });
    expect(await http.call("DELETE", HEAD)).toMatchObject({ text: "kept", broker: { DeliveryCount: 1 } });
  });

  test("give nothing to a key that was revoked during the wait", async () => {
    const http = await useHttp({ queues: [{ name: "q", authorizationRules: [keyRule("Listen", "l")] }] });
    const { answer } = await startPoll(http, "DELETE", { token: http.sas("q", "Listen", keyOf("l")) });
    await http.call("PUT", "q", { headers: { "If-Match": "*" }, body: entry("QueueDescription") });

    await http.call("POST", "q/messages", { body: "kept" });
    expect((await answer).status).toBe(401);
    expect(await http.call("DELETE", HEAD)).toMatchObject({ text: "kept", broker: { DeliveryCount: 1 } });
  });
});

describe("rights", () => {
  const KEYED = {
    queues: [{ name: "q", authorizationRules: [keyRule("Send", "s"), keyRule("Listen", "l")] }],
  };

  test("sending needs Send, and everything else Listen", async () => {
    const { call, sas } = await useHttp(KEYED);
    const sender = { token: sas("q", "Send", keyOf("s")) };
    const listener = { token: sas("q", "Listen", keyOf("l")) };
    expect((await call("POST", "q/messages", listener)).status).toBe(401);
    expect((await call("POST", "q/messages", sender)).status).toBe(201);
    expect((await call("DELETE", HEAD, sender)).status).toBe(401);

    const { location } = (await call("POST", HEAD, listener)).headers;
    for (const method of ["PUT", "POST", "DELETE"])
      expect((await call(method, location, sender)).status).toBe(401);
    expect((await call("DELETE", location, listener)).status).toBe(200);
  });

  test("a bearer token has the rights of its role", async () => {
    const { call, bus } = await useHttp(QUEUE);
    const bearer = async (role) => {
      const request = { token: `Bearer ${bus.adminToken}`, headers: { "Content-Type": "application/json" } };
      const body = JSON.stringify({ role });
      const { text } = await call("POST", "$busway/namespaces/busway/tokens", { ...request, body });
      return { token: `Bearer ${JSON.parse(text).token}` };
    };
    const sender = await bearer("Sender");
    expect((await call("POST", "q/messages", sender)).status).toBe(201);
    expect((await call("DELETE", HEAD, sender)).status).toBe(401);
    expect((await call("GET", "q", sender)).status).toBe(401);
    expect((await call("GET", "q", await bearer("Owner"))).text).toContain("<MessageCount>1<");
  });

  test("a namespace's key may sign the whole URL", async () => {
    const { call, sas } = await useHttp(QUEUE);
    expect((await call("POST", "q/messages", { token: sas("q/messages") })).status).toBe(201);
    expect((await call("DELETE", HEAD, { token: sas("q/messages/head") })).status).toBe(200);
  });

  test("an entity's key may sign the whole URL", async () => {
    const { call, sas } = await useHttp(KEYED);
    expect((await call("POST", "q/messages", { token: sas("q/messages", "Send", keyOf("s")) })).status).toBe(
      201,
    );
    expect((await call("DELETE", HEAD, { token: sas("q/messages/head", "Listen", keyOf("l")) })).status).toBe(
      200,
    );
  });
});

describe("names that look like operations", () => {
  test("q and q/messages are apart, and a token for the second does not open the first", async () => {
    const { call, sas, admin } = await useHttp(QUEUE);
    await admin.createQueue("q/messages");
    const token = sas("q/messages");
    expect((await call("POST", "q/messages", { token })).status).toBe(401);
    expect((await call("DELETE", HEAD, { token })).status).toBe(401);

    await call("POST", "q/messages/messages", { token, body: "inner" });
    await call("POST", "q/messages", { body: "outer" });
    expect((await call("DELETE", "q/messages/messages/head", { token })).text).toBe("inner");
    await admin.deleteQueue("q/messages");
    expect((await call("DELETE", HEAD)).text).toBe("outer");
  });

  test("a DELETE that could mean a receive or an entity does neither", async () => {
    const { call, admin } = await useHttp({ queues: [{ name: "q" }, { name: "q/messages/head" }] });
    await call("POST", "q/messages");
    expect((await call("DELETE", HEAD)).status).toBe(400);
    expect((await admin.getQueueRuntimeProperties("q")).totalMessageCount).toBe(1);

    await admin.deleteQueue("q");
    await admin.deleteQueue("q/messages/head");
    expect(await admin.queueExists("q/messages/head")).toBe(false);
  });

  test("a subscription called messages can have a rule named by a GUID", async () => {
    const { admin } = await useHttp({ topics: [{ name: "t", subscriptions: [{ name: "messages" }] }] });
    const name = randomUUID();
    expect((await admin.createRule("t", "messages", name, { sqlExpression: "a = 1" })).name).toBe(name);
    await admin.deleteRule("t", "messages", name);
    expect(await admin.ruleExists("t", "messages", name)).toBe(false);
  });
});
