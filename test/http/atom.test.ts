import { describe, expect, test } from "vitest";
import { entry, keyOf, useHttp } from "./support.ts";

const QUEUE = { queues: [{ name: "q" }] };
const TOPIC = { topics: [{ name: "t", subscriptions: [{ name: "s" }] }] };
const UPDATE = { "If-Match": "*" };
const ALL_RIGHTS = ["Manage", "Send", "Listen"];

const queueXml = (inner) => entry("QueueDescription", inner);
const ruleXml = (inner) => entry("RuleDescription", inner);
const valueOfElement = (text, name) => new RegExp(`<${name}[ >](.*?)</${name}>`, "s").exec(text)?.[1];

describe("documents", () => {
  test("are read by local name, in any order, with any prefix, after a byte order mark", async () => {
    const { call, admin } = await useHttp();
    const body = `\uFEFF<?xml version='1.0' encoding='utf-8'?>\r\n<!-- saved by hand -->
      <ns0:entry xmlns:ns0="http://www.w3.org/2005/Atom" xmlns:x="http://www.w3.org/2001/XMLSchema-instance"
        xmlns:ns1="http://schemas.microsoft.com/netservices/2010/10/servicebus/connect">
        <ns0:content><ns1:QueueDescription>
          <ns1:UserMetadata>a<![CDATA[<b>]]>&#x263A;&lt;</ns1:UserMetadata>
          <ns1:MaxDeliveryCount> 3 </ns1:MaxDeliveryCount>
          <ns1:RequiresSession x:nil="true"/>
          <ns1:MessageCount>7</ns1:MessageCount><ns1:FutureSetting>1</ns1:FutureSetting>
          <ns1:LockDuration>PT10S</ns1:LockDuration>
        </ns1:QueueDescription></ns0:content></ns0:entry>`;
    expect((await call("PUT", "a%2Fb", { body })).status).toBe(201);
    expect(await admin.getQueue("a/b")).toMatchObject({
      userMetadata: "a<b>☺<",
      maxDeliveryCount: 3,
      requiresSession: false,
      lockDuration: "PT10S",
    });
  });

  const metadata = (text) => queueXml(`<UserMetadata>${text}</UserMetadata>`);
  const doctype = '<!DOCTYPE entry [<!ENTITY a "aaaaaaaa"><!ENTITY b "&a;&a;&a;&a;">]>';

  test.each([
    ["nothing", "", "not well formed"],
    ["JSON", "{}", "not well formed"],
    ["a cut document", metadata("x").slice(0, -5), "not well formed"],
    ["crossed tags", queueXml("<A><B></A></B>"), "not well formed"],
    ["two roots", metadata("x") + metadata("y"), "not well formed"],
    ["an unknown entity", metadata("&nbsp;"), "not well formed"],
    ["a forbidden character", metadata("&#0;"), "not well formed"],
    ["a DTD", doctype + metadata("&b;"), "DTD is prohibited"],
    ["UTF-16", Buffer.from(`\uFEFF${metadata("x")}`, "utf16le"), "UTF-8"],
    ["deep nesting", "<a>".repeat(50_000), "nested more than 16"],
    ["too many bytes", metadata("x".repeat(300_000)), "larger than 262144 bytes"],
    ["no entry", "<QueueDescription/>", "must hold entry"],
    ["another description", entry("RuleDescription"), "one QueueDescription or TopicDescription"],
    ["a repeated setting", queueXml("<Status>Active</Status><Status>Disabled</Status>"), "twice"],
    ["elements for a value", metadata("<b>x</b>"), "text alone"],
    ["a wrong type", queueXml("<MaxDeliveryCount>many</MaxDeliveryCount>"), "whole number"],
    ["anonymous access", queueXml("<IsAnonymousAccessible>true</IsAnonymousAccessible>"), "does not support"],
  ])("a PUT of %s is refused and changes nothing", async (_, body, detail) => {
    const { call } = await useHttp({ queues: [{ name: "q", userMetadata: "kept" }] });
    const before = await call("GET", "q");
    const refusal = await call("PUT", "q", { headers: UPDATE, body });
    expect(refusal).toMatchObject({
      status: 400,
      headers: { "content-type": "application/xml; charset=utf-8" },
    });
    expect(refusal.text).toMatch(
      /^<Error><Code>400<\/Code><Detail>SubCode=40000\. [^<]+ TrackingId:[\w-]+, SystemTracker:localhost:q, Timestamp:[\dT:-]+<\/Detail><\/Error>$/,
    );
    expect(refusal.text).toContain(detail);
    expect((await call("GET", "q")).text).toBe(before.text);
  });

  test.each([
    ["no filter", "<Filtre/>"],
    ["a filter with no type", "<Filter><SqlExpression>a=1</SqlExpression></Filter>"],
    ["a filter of an unknown type", '<Filter i:type="Banana"/>'],
    ["a SQL filter with no expression", '<Filter i:type="SqlFilter"/>'],
    ["an empty correlation filter", '<Filter i:type="CorrelationFilter"/>'],
    [
      "an action with no type",
      '<Filter i:type="TrueFilter"/><Action><SqlExpression>SET a=1</SqlExpression></Action>',
    ],
  ])("a rule with %s is refused", async (_, inner) => {
    const { call } = await useHttp(TOPIC);
    expect((await call("PUT", "t/Subscriptions/s/Rules/r", { body: ruleXml(inner) })).status).toBe(400);
    expect((await call("GET", "t/Subscriptions/s/Rules/r")).status).toBe(404);
  });

  test("a rule keeps a 64-bit value, and a key that objects also have", async () => {
    const { call } = await useHttp(TOPIC);
    const value =
      '<Value i:type="l28:long" xmlns:l28="http://www.w3.org/2001/XMLSchema">9007199254740993</Value>';
    const pair = `<KeyValueOfstringanyType><Key>__proto__</Key>${value}</KeyValueOfstringanyType>`;
    const body = ruleXml(`<Filter i:type="CorrelationFilter"><Properties>${pair}</Properties></Filter>`);
    const { text } = await call("PUT", "T/subscriptions/S/rules/r", { body });
    expect(text).toMatch(/<Key>__proto__<\/Key><Value i:type="d6p1:long" [^>]+>9007199254740993</);
    expect(valueOfElement(text, "id")).toContain("/t/Subscriptions/s/Rules/r?");
  });

  test("metadata stays text, and what XML cannot carry does not spoil a list", async () => {
    const userMetadata = "</UserMetadata><Status>Disabled</Status>\r\n\u0000\u001b\ud800\uffff😀";
    const { call, admin } = await useHttp({ queues: [{ name: "q", userMetadata }] });
    const { text } = await call("GET", "$Resources/Queues");
    expect(text).toContain("&lt;/Status&gt;&#xD;\n\uFFFD\uFFFD\uFFFD\uFFFD😀</UserMetadata>");
    expect((await admin.getQueue("q")).status).toBe("Active");
  });

  test("a name stays text in a refusal and in an empty feed", async () => {
    const { call } = await useHttp();
    const path = encodeURIComponent('<script>"\0\r\n');
    const refusal = await call("PUT", path, { body: queueXml() });
    const feed = await call("GET", path);
    expect([refusal.status, feed.status]).toEqual([400, 200]);
    expect(refusal.text + feed.text).not.toMatch(/<script|[\0\r]/);
  });
});

describe("updates", () => {
  test("replace, so an omitted setting returns to its default", async () => {
    const { call, admin } = await useHttp({
      queues: [{ name: "Orders", maxDeliveryCount: 3, userMetadata: "x" }],
    });
    const body = queueXml("<LockDuration>PT10S</LockDuration>");
    expect((await call("PUT", "orders", { headers: UPDATE, body })).status).toBe(200);
    expect(await admin.getQueue("orders")).toMatchObject({
      name: "Orders",
      lockDuration: "PT10S",
      maxDeliveryCount: 10,
      userMetadata: undefined,
    });
  });

  test("keep a subscription's rules, and cannot turn a queue into a topic", async () => {
    const { call, admin } = await useHttp({ ...QUEUE, ...TOPIC });
    const first = '<DefaultRuleDescription><Filter i:type="FalseFilter"/></DefaultRuleDescription>';
    const body = entry("SubscriptionDescription", first);
    expect((await call("PUT", "t/Subscriptions/s", { headers: UPDATE, body })).status).toBe(200);
    expect((await admin.getRule("t", "s", "$Default")).filter.sqlExpression).toBe("1=1");

    expect((await call("PUT", "q", { headers: UPDATE, body: entry("TopicDescription") })).status).toBe(409);
    expect((await call("GET", "q")).text).toContain("<QueueDescription");
  });

  test("make the keys of a new rule, keep those of a known one, and revoke a rule that is left out", async () => {
    const authorizationRules = ["known", "dropped"].map((name) => {
      return { name, rights: ["Send"], primaryKey: keyOf("a"), secondaryKey: keyOf("b") };
    });
    const { admin } = await useHttp({ queues: [{ name: "q", authorizationRules }] });
    const sent = ["known", "new"].map((keyName) => ({ keyName, accessRights: ["Listen"] }));
    const updated = await admin.updateQueue({ ...(await admin.getQueue("q")), authorizationRules: sent });

    const [known, added, ...rest] = updated.authorizationRules;
    expect(known).toMatchObject({
      accessRights: ["Listen"],
      primaryKey: keyOf("a"),
      secondaryKey: keyOf("b"),
    });
    expect(new Set([keyOf("a"), keyOf("b"), added.primaryKey, added.secondaryKey]).size).toBe(4);
    expect(rest).toEqual([]);
  });

  test("with a stale ETag are refused, and messages do not make one stale", async () => {
    const { call } = await useHttp(QUEUE);
    const headers = { "If-Match": (await call("GET", "q")).headers.etag };
    await call("POST", "q/messages", { body: "x" });

    const rivals = [2, 3].map((count) => queueXml(`<MaxDeliveryCount>${count}</MaxDeliveryCount>`));
    const answers = await Promise.all(rivals.map((body) => call("PUT", "q", { headers, body })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 412]);

    expect((await call("DELETE", "q", { headers })).status).toBe(412);
    const { etag } = answers.find(({ status }) => status === 200).headers;
    expect(await call("DELETE", "q", { headers: { "If-Match": etag } })).toMatchObject({
      status: 200,
      text: "",
    });
  });
});

describe("versions and pages", () => {
  test("each api-version shows its own elements, and an old one does not reset what it cannot see", async () => {
    const { call } = await useHttp({ topics: [{ ...TOPIC.topics[0], maxMessageSizeInKilobytes: 2048 }] });
    const body = entry("TopicDescription");
    const oldest = await call("PUT", "t?api-version=2017-04", { headers: UPDATE, body });
    expect(oldest.status).toBe(200);
    expect(oldest.text).not.toMatch(/MaxMessageSize|FilterCount/);

    const middle = await call("GET", "t?api-version=2021-05&enrich=True");
    expect(middle.text).toContain("<MaxMessageSizeInKilobytes>2048<");
    expect(middle.text).not.toContain("FilterCount");
    expect((await call("GET", "t?api-version=2024-05")).text).toContain("<CorrelationFilterCount>0<");

    expect((await call("PUT", "new?api-version=latest", { body })).status).toBe(400);
    expect((await call("GET", "new")).text).toContain(">Publicly Listed Services</title>");
  });

  test("a page is as long as asked, and links to itself and then to the next", async () => {
    const queues = Array.from({ length: 130 }, (_, index) => ({ name: `q${index}` }));
    const { call, url } = await useHttp({ queues });
    const { text, headers } = await call(
      "GET",
      "%24resources/queues/?%24skip=5&%24top=120&api-version=2021-05",
    );
    expect(headers["content-type"]).toBe("application/atom+xml;type=feed;charset=utf-8");

    const [head, ...entries] = text.split("<entry>");
    const page = (skip) => `${url}/$Resources/Queues?api-version=2021-05&amp;$skip=${skip}&amp;$top=120`;
    expect(entries).toHaveLength(120);
    expect([...head.matchAll(/<link rel="(\w+)" href="([^"]+)"/g)].map((match) => match.slice(1))).toEqual([
      ["self", page(5)],
      ["next", page(125)],
    ]);
    expect((await call("GET", "$Resources/Queues?$top=-1")).status).toBe(400);
  });

  test("a rule with no name in its URL takes its body's, and is refused if that has none", async () => {
    const { call, admin } = await useHttp(TOPIC);
    const update = (name) => {
      const filter = `<Filter i:type="SqlFilter"><SqlExpression>a = 1</SqlExpression></Filter>`;
      const body = entry("RuleDescription", `${filter}${name}`);
      return call("PUT", "t/Subscriptions/s/Rules/", { headers: { "If-Match": "*" }, body });
    };
    const defaultFilter = async () => (await admin.getRule("t", "s", "$Default")).filter.sqlExpression;
    for (const name of ["", "<Name/>"]) expect((await update(name)).status).toBe(400);
    expect(await defaultFilter()).toBe("1=1");
    expect((await update("<Name>$Default</Name>")).status).toBe(200);
    expect(await defaultFilter()).toBe("a = 1");
  });

  test("a list cannot be written or deleted", async () => {
    const { call, admin } = await useHttp(TOPIC);
    for (const path of [
      "$Resources/Topics",
      "t/Subscriptions",
      "t/Subscriptions/s/Rules",
      "$namespaceinfo",
    ]) {
      expect((await call("DELETE", path)).status, path).toBe(400);
    }
    expect((await call("POST", "t")).status).toBe(400);
    expect(await admin.ruleExists("t", "s", "$Default")).toBe(true);
  });
});

describe("credentials", () => {
  test("without a good one, what exists and what does not look the same", async () => {
    const { call, sas } = await useHttp({ ...QUEUE, ...TOPIC });
    const paths = [
      "q",
      "none",
      "t/Subscriptions/s",
      "$namespaceinfo",
      "$Resources/Queues",
      "q/messages/head",
    ];
    for (const token of [
      null,
      "Bearer a.b.c",
      "Basic dTpw",
      sas("", "RootManageSharedAccessKey", keyOf("x")),
    ]) {
      const requests = paths.flatMap((path) =>
        ["GET", "DELETE"].map((method) => call(method, path, { token })),
      );
      const answers = await Promise.all(requests);
      const details = new Set(answers.map(({ text }) => text.split("TrackingId")[0]));
      expect([...details]).toEqual([expect.stringContaining("<Code>401</Code>")]);
    }
  });

  test("a request is refused before its body is sent", async () => {
    const { open, sas } = await useHttp(QUEUE);
    for (const [method, path] of [
      ["PUT", "new"],
      ["POST", "q/messages"],
    ]) {
      const { request, answer } = open(method, path, {
        token: sas("other"),
        headers: { "Content-Length": 1000 },
      });
      request.flushHeaders();
      expect((await answer).status).toBe(401);
      request.destroy();
    }
  });

  test("a key that is revoked while the body arrives changes nothing", async () => {
    const authorizationRules = [{ name: "owner", rights: ALL_RIGHTS, primaryKey: keyOf("a") }];
    const { open, call, sas, admin } = await useHttp({ queues: [{ name: "q", authorizationRules }] });
    const { request, answer } = open("PUT", "q", { token: sas("q", "owner", keyOf("a")), headers: UPDATE });
    request.write(" ");
    await call("GET", "q");
    await call("PUT", "q", { headers: UPDATE, body: queueXml() });

    request.end(queueXml("<UserMetadata>late</UserMetadata>"));
    expect((await answer).status).toBe(401);
    expect((await admin.getQueue("q")).userMetadata).toBeUndefined();
  });

  test.each([
    ["ForwardTo", "ServiceBusSupplementaryAuthorization"],
    ["ForwardDeadLetteredMessagesTo", "ServiceBusDlqSupplementaryAuthorization"],
  ])("%s needs Manage on its target, shown in %s", async (setting, header) => {
    const authorizationRules = [{ name: "sender", rights: ["Send"], primaryKey: keyOf("a") }];
    const { call, sas } = await useHttp({ queues: [{ name: "target", authorizationRules }] });
    const create = async (target, headers) => {
      const body = queueXml(`<${setting}>sb://localhost/${target}</${setting}>`);
      return (await call("PUT", "q", { token: sas("q"), headers, body })).status;
    };
    expect(await create("target", {})).toBe(401);
    expect(await create("missing", {})).toBe(401);
    expect(await create("target", { [header]: sas("target", "sender", keyOf("a")) })).toBe(401);
    expect(await create("target", { [header]: sas("target") })).toBe(201);
  });

  test.each(["q/eu", "q/rules", "q/messages"])("the key of q does not show the queue %s", async (name) => {
    const authorizationRules = [{ name: "owner", rights: ALL_RIGHTS, primaryKey: keyOf("a") }];
    const { call, sas } = await useHttp({ queues: [{ name: "q", authorizationRules }, { name }] });
    expect((await call("GET", name, { token: sas(name, "owner", keyOf("a")) })).status).toBe(401);
  });
});
