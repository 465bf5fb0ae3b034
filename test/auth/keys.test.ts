import { createHmac } from "node:crypto";
import { createSasTokenProvider } from "@azure/core-amqp";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CREDENTIAL_LENGTH_MAX, createAuthenticator } from "../../src/auth/namespace-authenticator.ts";
import { signSas } from "../../src/auth/sas.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";

const HOUR_MS = 3_600_000;
const rule = (name, ...rights) => ({ name, rights, primaryKey: `${name}+1/=`, secondaryKey: `${name}+2/=` });

function setUp() {
  const clock = new ManualClock(Math.floor(Date.now() / 1000) * 1000);
  const state = {
    rules: [rule("root", "Manage"), rule("sender", "Send"), rule("listener", "Listen")],
    entities: new Map([
      ["orders", [rule("own", "Manage"), { ...rule("sender", "Listen"), primaryKey: "the queue's key" }]],
      ["shop/events", [rule("reader", "Listen")]],
    ]),
  };
  const authenticator = createAuthenticator({
    namespace: () => ({ name: "busway", tier: "Premium", authorizationRules: state.rules }),
    entityRules: (path) => state.entities.get(path) ?? [],
    realClock: clock,
  });
  const sign = (keyName, path = "", changes = {}) =>
    signSas({
      resource: `sb://localhost:5672/${path}`,
      keyName,
      key: `${keyName}+1/=`,
      expiresAtMs: clock.now() + HOUR_MS,
      ...changes,
    });
  return { clock, state, authenticator, sign, grant: (...args) => authenticator.token(sign(...args)) };
}

const refusal = (text) => ({ kind: "unauthorized", message: expect.stringContaining(text) });

describe("shared access signatures", () => {
  test("the JS SDK's token is accepted, and signSas writes the same one", async () => {
    const { authenticator, sign } = setUp();
    const provider = createSasTokenProvider({ name: "root", key: "root+1/=" });
    const { token, expiresOnTimestamp } = await provider.getToken("sb://localhost:5672/Orders");
    expect((await authenticator.token(token)).expiresAtMs).toBe(expiresOnTimestamp * 1000);
    expect(sign("root", "Orders", { expiresAtMs: expiresOnTimestamp * 1000 })).toBe(token);
  });

  test.each([
    ["lower-cased with its escapes", "amqps%3a%2f%2flocalhost%3a5671%2forders"],
    ["with a query", "https%3a%2f%2flocalhost%2forders%3fapi-version%3d2021-05%26x%3d%2fa"],
    ["not escaped", "amqp://elsewhere.example/ORDERS/"],
    ["with no scheme", "shop.servicebus.windows.net%2Forders"],
    ["with a port and no scheme", "busway%3A5672%2Forders"],
    ["with an IPv6 host", encodeURIComponent("sb://[::1]:5672/orders")],
  ])("a resource %s is signed as sent, and scopes the token", async (_, sr) => {
    const { authenticator } = setUp();
    const sig = encodeURIComponent(
      createHmac("sha256", "root+1/=").update(`${sr}\n9999999999`).digest("base64"),
    );
    const grant = await authenticator.token(
      `SharedAccessSignature sig=${sig}&se=9999999999&skn=ROOT&sr=${sr}`,
    );
    expect([grant.allows("Orders", "Send"), grant.allows("other", "Send")]).toEqual([true, false]);
  });

  test.each([
    ["root", "", "anything/at/all", true],
    ["root", "orders", "ORDERS/$DeadLetterQueue", true],
    ["root", "orders", "orders/$management", true],
    ["root", "orders", "orders/eu", true],
    ["root", "orders", "orders2", false],
    ["root", "orders", "", false],
    ["root", "orders/$management", "orders", false],
    ["own", "orders", "orders/$Transfer/$DeadLetterQueue", true],
    ["own", "orders/$management", "orders/$management", true],
    ["own", "orders", "orders/eu", false],
    ["own", "orders/eu", "orders/eu", false],
    ["own", "orders", "orders/rules", false],
    ["own", "orders/messages", "orders/messages", false],
    ["reader", "shop/events", "shop/events/Subscriptions/a/$management", true],
    ["reader", "shop/events/Subscriptions/a", "shop/events/subscriptions/A", true],
    ["reader", "shop/events/Subscriptions/a", "shop/events/Subscriptions/ab", false],
  ])("rule %s signing '%s' reaches '%s': %s", async (keyName, scope, path, isAllowed) => {
    expect((await setUp().grant(keyName, scope)).allows(path, "Listen")).toBe(isAllowed);
  });

  test.each([
    ["root", ["Send", "Listen", "Manage"]],
    ["sender", ["Send"]],
    ["listener", ["Listen"]],
  ])("rule %s has the rights %j", async (keyName, rights) => {
    const grant = await setUp().grant(keyName);
    expect(["Send", "Listen", "Manage"].filter((right) => grant.allows("q", right))).toEqual(rights);
  });

  test("when a queue and its namespace have rules of one name, the key decides", async () => {
    const { grant } = setUp();
    const ofQueue = await grant("sender", "orders", { key: "the queue's key" });
    const ofNamespace = await grant("sender", "orders");
    expect([ofQueue.allows("orders", "Listen"), ofQueue.allows("orders", "Send")]).toEqual([true, false]);
    expect([ofNamespace.allows("orders", "Listen"), ofNamespace.allows("orders", "Send")]).toEqual([
      false,
      true,
    ]);
  });

  test.each([
    ["a wrong key", "root", "", { key: "guess" }],
    ["an empty key", "root", "", { key: "" }],
    ["an unknown rule", "nobody", "", {}],
    ["a queue's rule for the namespace", "own", "", {}],
    ["a queue's rule for another queue", "own", "orders2", {}],
    ["a wrong key, whatever the expiry", "root", "", { key: "guess", expiresAtMs: 0 }],
  ])("%s is an invalid signature", async (_, ...args) => {
    await expect(setUp().grant(...args)).rejects.toMatchObject(refusal("InvalidSignature"));
  });

  test("a token and its grant expire at the stated second", async () => {
    const { authenticator, clock, sign } = setUp();
    const token = sign("root");
    const grant = await authenticator.token(token);
    await clock.advance(HOUR_MS - 1);
    expect(grant.allows("q", "Send")).toBe(true);
    await clock.advance(1);
    expect(grant.allows("q", "Send")).toBe(false);
    await expect(authenticator.token(token)).rejects.toMatchObject(refusal("ExpiredToken"));
  });

  test("a grant follows its key through a rotation, and its rule's rights", async () => {
    const { grant, state } = setUp();
    const [first, second] = [await grant("root"), await grant("root", "", { key: "root+2/=" })];
    state.rules = [{ name: "root", rights: ["Send"], primaryKey: "new", secondaryKey: "root+1/=" }];
    expect([first.allows("q", "Send"), first.allows("q", "Listen")]).toEqual([true, false]);
    expect(second.allows("q", "Send")).toBe(false);
    state.rules = [];
    expect(first.allows("q", "Send")).toBe(false);
  });

  test("a queue's key may sign the URL of a REST call, for that call alone", async () => {
    const grant = await setUp().grant("own", "orders/messages");
    expect(grant.allows("orders", "Send", "orders/messages")).toBe(true);
    expect(grant.allows("orders", "Send")).toBe(false);
  });

  test("a queue's grant ends with the queue", async () => {
    const { grant, state } = setUp();
    const own = await grant("own", "orders");
    expect(own.allows("orders", "Send")).toBe(true);
    state.entities.delete("orders");
    expect(own.allows("orders", "Send")).toBe(false);
  });

  test.each([
    ["a repeated resource", (token) => `${token}&sr=sb%3A%2F%2Fh%2F`, "'sr'"],
    ["no signature", (token) => token.replace("sig=", "gis="), "'sig'"],
    ["an expiry that is no number", (token) => token.replace("se=", "se=0x"), "'se'"],
    ["no prefix", (token) => token.slice(22), "neither"],
    ["too much text", (token) => `${token}&`.padEnd(CREDENTIAL_LENGTH_MAX + 1, "x"), "longer than 16384"],
  ])("a token with %s is malformed", async (_, change, text) => {
    const { authenticator, sign } = setUp();
    await expect(authenticator.token(change(sign("root", "q")))).rejects.toMatchObject(refusal(text));
  });

  test("a bare queue name as the resource does not open the namespace", async () => {
    await expect(setUp().grant("root", "", { resource: "orders" })).rejects.toMatchObject(refusal("'sr'"));
  });

  test("no edit of a token widens it, or gets anything but a refusal", async () => {
    const { authenticator, sign } = setUp();
    const token = sign("sender", "q");
    const { expiresAtMs } = await authenticator.token(token);
    const edit = fc.tuple(fc.nat(token.length), fc.nat(4), fc.string({ unit: "binary-ascii", maxLength: 3 }));
    const property = fc.asyncProperty(edit, async ([at, removed, added]) => {
      const edited = token.slice(0, at) + added + token.slice(at + removed);
      const outcome = await authenticator.token(edited).catch((error) => error);
      if (outcome instanceof Error) return outcome.kind === "unauthorized";
      return outcome.expiresAtMs === expiresAtMs && !outcome.allows("other", "Send");
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("a key as a password", () => {
  test("has its rule's rights until the key is replaced", async () => {
    const { authenticator, state } = setUp();
    const grant = await authenticator.password("Sender", "sender+2/=");
    expect(grant.expiresAtMs).toBe(Infinity);
    expect([grant.allows("any", "Send"), grant.allows("any", "Listen")]).toEqual([true, false]);
    state.rules = [{ ...rule("sender", "Send"), secondaryKey: "new" }];
    expect(grant.allows("any", "Send")).toBe(false);
  });

  test.each([
    ["root", "sender+1/="],
    ["root", ""],
    ["own", "own+1/="],
  ])("%s with '%s' is refused", async (user, password) => {
    await expect(setUp().authenticator.password(user, password)).rejects.toMatchObject(
      refusal("name and key"),
    );
  });
});
