import { SignJWT, UnsecuredJWT } from "jose";
import { describe, expect, test, vi } from "vitest";
import { createBearerTokens } from "../../src/auth/bearer/bearer-tokens.ts";
import { DISCOVERY_MS_MAX } from "../../src/auth/bearer/openid-discovery.ts";
import {
  FETCH_INTERVAL_MS_MIN,
  KEYS_FRESH_MS,
  KEYS_USABLE_MS,
  OpenIdIssuer,
} from "../../src/auth/bearer/openid-issuer.ts";
import { createAuthenticator } from "../../src/auth/namespace-authenticator.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { recordingLog, startIssuer } from "./support.ts";

const OWNER = "Azure Service Bus Data Owner";
const refusal = (text) => ({ kind: "unauthorized", message: expect.stringContaining(text) });
const rightsOn = (grant, path) => ["Send", "Listen", "Manage"].filter((right) => grant.allows(path, right));

function setUp(issuerUrl, audience) {
  const realClock = new ManualClock(Math.floor(Date.now() / 1000) * 1000);
  const log = recordingLog();
  const host = { secret: "first secret" };
  const openId = issuerUrl && new OpenIdIssuer({ url: issuerUrl, audience, realClock, log });
  const namespace = (name) => {
    const isDefaultNamespace = name === "busway";
    const secret = () => host.secret;
    const bearer = createBearerTokens({ namespaceName: name, isDefaultNamespace, secret, openId, realClock });
    const description = { name, tier: "Premium", authorizationRules: [] };
    const options = { namespace: () => description, entityRules: () => [], realClock, bearer };
    return { ...createAuthenticator(options), issue: bearer.issue };
  };
  return { clock: realClock, log, host, main: namespace("busway"), sales: namespace("Sales") };
}

describe("Busway's own tokens", () => {
  test.each([
    ["Owner", ["Send", "Listen", "Manage"]],
    ["sender", ["Send"]],
    ["RECEIVER", ["Listen"]],
  ])("%s has the rights %j, over $cbs, HTTP and SASL", async (role, rights) => {
    const { sales } = setUp();
    const { token } = await sales.issue({ role });
    const grants = [sales.token(token), sales.token(`Bearer ${token}`), sales.password("$jwt", token)];
    for (const grant of await Promise.all(grants)) expect(rightsOn(grant, "q")).toEqual(rights);
  });

  test("a token for an entity reaches its parts and nothing else", async () => {
    const { main } = setUp();
    const grant = await main.token((await main.issue({ role: "Receiver", entity: "/Events/" })).token);
    const inside = ["events", "EVENTS/$management", "events/Subscriptions/a/$DeadLetterQueue"];
    const outside = ["", "events2", "events/eu", "$Resources/Queues"];
    expect([...inside, ...outside].filter((path) => grant.allows(path, "Listen"))).toEqual(inside);
  });

  test("a token for a subscription reaches its rules, and not its topic", async () => {
    const { main } = setUp();
    const grant = await main.token((await main.issue({ role: "Owner", entity: "t/Subscriptions/a" })).token);
    const paths = ["t/Subscriptions/a/Rules/r", "t/Subscriptions/ab", "t"];
    expect(paths.map((path) => grant.allows(path, "Manage"))).toEqual([true, false, false]);
  });

  test("a token never opens another namespace, though both share a secret", async () => {
    const { main, sales } = setUp();
    const { token } = await sales.issue({ role: "Owner" });
    await expect(main.token(token)).rejects.toMatchObject(refusal("InvalidSignature"));
  });

  test("a token lasts its lifetime and no longer", async () => {
    const { main, clock } = setUp();
    const { token, expiresAtMs } = await main.issue({ role: "Sender", lifetimeMs: 60_000 });
    const grant = await main.token(token);
    expect([expiresAtMs, grant.expiresAtMs]).toEqual([clock.now() + 60_000, clock.now() + 60_000]);
    await clock.advance(60_000);
    expect(rightsOn(grant, "q")).toEqual([]);
    await expect(main.token(token)).rejects.toMatchObject(refusal("ExpiredToken"));
    await clock.advance(3_600_000);
    await expect(main.token(token)).rejects.toMatchObject(refusal("ExpiredToken"));
  });

  test("a new secret revokes tokens and their grants", async () => {
    const { main, host } = setUp();
    const { token } = await main.issue({ role: "Owner" });
    const grant = await main.token(token);
    host.secret = "second secret";
    expect(rightsOn(grant, "q")).toEqual([]);
    await expect(main.token(token)).rejects.toMatchObject(refusal("InvalidSignature"));
  });

  test.each([
    [{ role: "Admin" }, "Owner, Sender or Receiver"],
    [{ role: "Owner", entity: "" }, "entity"],
    [{ role: "Owner", lifetimeMs: 0 }, "lifetime"],
    [{ role: "Owner", lifetimeMs: Infinity }, "lifetime"],
    [{ role: "Owner", lifetimeMs: Number.NaN }, "lifetime"],
  ])("the request %j is refused", async (request, text) => {
    await expect(setUp().main.issue(request)).rejects.toThrow(text);
  });

  test("unsigned, foreign and garbled tokens are refused", async () => {
    const { main } = setUp();
    const claims = { aud: "https://servicebus.azure.net", exp: 9_999_999_999, roles: [OWNER] };
    const unsigned = (iss) => main.token(new UnsecuredJWT({ ...claims, iss }).encode());
    await expect(unsigned("busway")).rejects.toMatchObject(refusal("InvalidSignature"));
    await expect(unsigned("another")).rejects.toMatchObject(refusal("InvalidIssuer"));
    await expect(main.token("a.b.c")).rejects.toMatchObject(refusal("MalformedToken"));
  });
});

describe("an OpenID issuer's tokens", () => {
  test("a role that stands alone is for the default namespace only", async () => {
    const issuer = await startIssuer();
    await issuer.addKey("RS256");
    const { main, sales } = setUp(`${issuer.url}/`);
    const token = await issuer.sign({ roles: [OWNER], aud: "https://servicebus.azure.net/" });
    expect(rightsOn(await main.token(token), "q")).toEqual(["Send", "Listen", "Manage"]);
    await expect(sales.token(token)).rejects.toMatchObject(refusal("no role for the namespace 'sales'"));
  });

  test("roles name their namespace and entity, and add up", async () => {
    const issuer = await startIssuer();
    const { main, sales } = setUp(issuer.url);
    const roles = [
      "Reports.Read",
      7,
      "Azure Service Bus Data Sender@sales",
      "AzureServiceBusDataReceiver@SALES/Orders",
    ];
    const token = await issuer.sign({ roles });
    const grant = await sales.token(token);
    expect([rightsOn(grant, "orders"), rightsOn(grant, "other")]).toEqual([["Send", "Listen"], ["Send"]]);
    await expect(main.token(token)).rejects.toMatchObject(refusal("no role"));
  });

  test.each([
    [{ aud: "https://storage.azure.com" }, "InvalidAudience"],
    [{ iss: "http://127.0.0.1/another" }, "InvalidIssuer"],
    [{ exp: 1 }, "ExpiredToken"],
    [{ exp: undefined }, "'exp'"],
    [{ nbf: 9_999_999_999 }, "'nbf'"],
    [{ roles: undefined }, "no role"],
    [{ roles: ["Owner", `${OWNER}@`, `${OWNER}@busway/`, `${OWNER}s`] }, "no role"],
  ])("the claims %j are refused", async (claims, text) => {
    const issuer = await startIssuer();
    const token = await issuer.sign({ roles: [OWNER], ...claims });
    await expect(setUp(issuer.url).main.token(token)).rejects.toMatchObject(refusal(text));
  });

  test("the operator's audience replaces Azure's", async () => {
    const issuer = await startIssuer();
    const { main } = setUp(issuer.url, "api://busway");
    const grant = await main.token(await issuer.sign({ roles: OWNER, aud: ["other", "api://busway"] }));
    expect(grant.allows("q", "Manage")).toBe(true);
    await expect(main.token(await issuer.sign({ roles: OWNER }))).rejects.toMatchObject(
      refusal("api://busway"),
    );
  });

  test("a token signed with another key, or with the public key as a secret, is refused", async () => {
    const [issuer, impostor] = [await startIssuer(), await startIssuer()];
    const { main } = setUp(issuer.url);
    const { kid, jwk } = issuer.keys[0];
    const claims = {
      iss: issuer.url,
      aud: "https://servicebus.azure.net",
      exp: 9_999_999_999,
      roles: [OWNER],
    };
    const tokens = [
      await impostor.sign(claims, { ...impostor.keys[0], kid }),
      await new SignJWT(claims)
        .setProtectedHeader({ alg: "HS256", kid })
        .sign(Buffer.from(JSON.stringify(jwk))),
    ];
    for (const token of tokens)
      await expect(main.token(token)).rejects.toMatchObject(refusal("InvalidSignature"));
  });

  test("keys are fetched once, and again for a new key, but not for every unknown one", async () => {
    const issuer = await startIssuer();
    const { main, clock } = setUp(issuer.url);
    const first = await issuer.sign({ roles: [OWNER] });
    await Promise.all([main.token(first), main.token(first), main.token(first)]);
    await issuer.addKey();
    const second = await issuer.sign({ roles: [OWNER] });
    await expect(main.token(second)).rejects.toMatchObject(refusal("InvalidSignature"));
    expect(issuer.requests).toHaveLength(2);
    await clock.advance(FETCH_INTERVAL_MS_MIN);
    expect((await main.token(second)).allows("q", "Send")).toBe(true);
    expect(issuer.requests).toHaveLength(4);

    issuer.keys.shift();
    await clock.advance(KEYS_FRESH_MS);
    await expect(main.token(first)).rejects.toMatchObject(refusal("InvalidSignature"));
  });

  test("known keys last through an outage, up to a limit, and the issuer's return is noticed", async () => {
    const issuer = await startIssuer();
    const { main, clock, log } = setUp(issuer.url);
    const token = await issuer.sign({ roles: [OWNER] });
    await main.token(token);
    issuer.answer = (_, response) => response.writeHead(503).end();
    await clock.advance(KEYS_FRESH_MS);
    expect((await main.token(token)).allows("q", "Send")).toBe(true);
    expect(log.lines).toMatchObject([{ level: "warn", reason: expect.stringContaining("status 503") }]);
    await clock.advance(KEYS_USABLE_MS);
    await expect(main.token(token)).rejects.toMatchObject({ kind: "serverBusy" });
    issuer.answer = undefined;
    await clock.advance(FETCH_INTERVAL_MS_MIN);
    expect((await main.token(token)).allows("q", "Send")).toBe(true);
  });

  test.each([
    ["names another issuer", (response) => response.end('{"issuer":"http://127.0.0.1/x"}')],
    [
      "no https jwks_uri",
      (response, issuer) => response.end(JSON.stringify({ issuer, jwks_uri: "data:,{}" })),
    ],
    ["redirect", (response) => response.writeHead(302, { location: "/tenant/keys" }).end()],
    ["over 1048576 bytes", (response) => response.end(" ".repeat(1_048_577))],
    ["JSON", (response) => response.end("<html>")],
  ])("a bad discovery document is logged: %s", async (reason, answer) => {
    const issuer = await startIssuer();
    issuer.answer = (_, response) => answer(response, issuer.url);
    const { main, log } = setUp(issuer.url);
    await expect(main.token(await issuer.sign({ roles: [OWNER] }))).rejects.toMatchObject({
      kind: "serverBusy",
    });
    expect(log.lines[0].reason).toContain(reason);
    expect(issuer.requests).toHaveLength(1);
  });

  test("an issuer that never finishes its answer is given up on", async () => {
    const issuer = await startIssuer();
    issuer.answer = (_, response) => response.write("{");
    const { main, clock } = setUp(issuer.url);
    const outcome = main.token(await issuer.sign({ roles: [OWNER] })).catch((error) => error);
    await vi.waitUntil(() => issuer.requests.length > 0, { interval: 5, timeout: 10_000 });
    await clock.advance(DISCOVERY_MS_MAX);
    expect(await outcome).toMatchObject({ kind: "serverBusy" });
  });

  test.each(["http://login.example", "login.example", "file:///keys"])("%s cannot be the issuer", (url) => {
    expect(() => setUp(url)).toThrow("Give its https:// address");
  });
});
