import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { describeEntity } from "../../src/resources/entity.ts";
import { entityPath } from "../../src/resources/paths.ts";
import { propertyNames } from "../../src/resources/properties.ts";
import { readConfigFile } from "../../src/templates/config-file.ts";

const folder = mkdtempSync(join(tmpdir(), "busway-config-"));
const file = join(folder, "Config.json");
afterAll(() => rmSync(folder, { recursive: true }));

function read(content, tier = undefined) {
  writeFileSync(file, content);
  return readConfigFile(file, tier);
}

async function refusalOf(reading) {
  const error = await reading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(BuswayError);
  expect(error.message).not.toMatch(/[\r\n]/);
  return error.message;
}

/** The file is written without its `^`, and the refusal must point to where that stood. */
async function expectRefusedAtMark(marked, text) {
  const linesBefore = marked.slice(0, marked.indexOf("^")).split("\n");
  const place = `${file}:${linesBefore.length}:${linesBefore.at(-1).length + 1}: `;
  const message = await refusalOf(read(marked.replace("^", "")));
  expect(message.slice(0, place.length)).toBe(place);
  expect(message).toContain(text);
}

const inConfig = (text) => `{\n  "UserConfig": {\n    ${text}\n  }\n}`;
const inNamespace = (text) => inConfig(`"Namespaces": [{\n  "Name": "n",\n  ${text} }]`);
const inQueue = (text) => inNamespace(`"Queues": [{ "Name": "first" },\n  { "Name": "q", ${text} }]`);
const inSubscription = (text) =>
  inNamespace(`"Topics": [{ "Name": "t", "Subscriptions": [{ "Name": "s",\n${text} }] }]`);
const inRule = (text) => inSubscription(`"Rules": [{ "Name": "r", "Properties": {\n${text} } }]`);
const SQL_FILTER = `"SqlFilter": { "SqlExpression": "a = 1" }`;

const lastEntity = async (content) => (await read(content))[0].entities.at(-1);
const paths = ({ entities }) => entities.map(({ description }) => entityPath(description));

describe("read as meant", () => {
  const clean = inQueue(`"Properties": { "MaxDeliveryCount": 3, "RequiresSession": true }`);

  test.each([
    ["a clean file", clean],
    ["a byte order mark and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    ["keys in lower case", clean.toLowerCase()],
    ["$schema", clean.replace("{", `{ "$schema": "Config-schema.json",`)],
    ["settings beside Name", inQueue(`"MaxDeliveryCount": 3, "Properties": { "RequiresSession": true }`)],
    [
      "comments and trailing commas",
      inQueue(`/* a */ "MaxDeliveryCount": 3, // b\n "RequiresSession": true,`),
    ],
    ["values as strings", inQueue(`"MaxDeliveryCount": "3", "RequiresSession": "True"`)],
    [
      "blanks",
      inQueue(`"MaxDeliveryCount": 3.0, "RequiresSession": true, "ForwardTo": "", "Properties": null`),
    ],
  ])("%s", async (_, content) => {
    const description = describeEntity(
      "queue",
      { name: "q", maxDeliveryCount: 3, requiresSession: true },
      "Premium",
    );
    expect(await lastEntity(content)).toStrictEqual({ description });
  });

  test.each(["File", "console", "File,Console", "Console, File"])(
    "Logging of type %s, and no entities",
    async (type) => {
      const content = inConfig(`"Logging": { "Type": "${type}" }, "Namespaces": [{ "Name": "a" }]`);
      expect(await read(content)).toEqual([{ name: "a", entities: [] }]);
    },
  );

  test("two namespaces, each with orders", async () => {
    const Namespaces = ["b", "a"].map((Name) => ({ Name, Queues: [{ Name: "orders" }] }));
    const namespaces = await read(JSON.stringify({ UserConfig: { Namespaces } }));
    expect(namespaces.map((namespace) => [namespace.name, ...paths(namespace)])).toEqual([
      ["b", "orders"],
      ["a", "orders"],
    ]);
  });

  test("250 queues, each forwarding to a later one", async () => {
    const queues = Array.from({ length: 250 }, (_, index) => ({ Name: `q${index}`, ForwardTo: "q249" }));
    queues[249].ForwardTo = "";
    const [namespace] = await read(inNamespace(`"Queues": ${JSON.stringify(queues)}`));
    expect(paths(namespace)).toEqual(queues.map(({ Name }) => Name));
  });

  test("the largest delivery count and a long time to live", async () => {
    const { description } = await lastEntity(
      inQueue(`"MaxDeliveryCount": 2147483647, "DefaultMessageTimeToLive": "P14D"`),
    );
    expect(description).toMatchObject({ maxDeliveryCount: 2147483647, defaultMessageTimeToLive: "P14D" });
  });

  test.each([`"FilterType": "Sql",`, `"FilterType": "SqlFilter",`, `"CorrelationFilter": {},`, ""])(
    "a SQL rule with %j",
    async (before) => {
      const { rules } = await lastEntity(
        inRule(`${before} ${SQL_FILTER}, "Action": { "SqlExpression": "SET b = 2" }`),
      );
      expect(rules).toStrictEqual([
        { name: "r", filter: { kind: "sql", expression: "a = 1" }, action: { expression: "SET b = 2" } },
      ]);
    },
  );

  test("a correlation rule, with its properties' names and types intact", async () => {
    const properties = `{ "Id": 9007199254740993, "__proto__": "1", "type": true }`;
    const { rules } = await lastEntity(
      inRule(`"CorrelationFilter": { "Label": "L", "Properties": ${properties} }`),
    );
    expect(rules[0].filter.label).toBe("L");
    expect(Object.entries(rules[0].filter.properties)).toEqual([
      ["Id", { type: "long", value: "9007199254740993" }],
      ["__proto__", { type: "string", value: "1" }],
      ["type", { type: "boolean", value: "true" }],
    ]);
  });

  test("an empty list of rules asks for the default", async () => {
    expect(await lastEntity(inSubscription(`"Rules": []`))).not.toHaveProperty("rules");
  });
});

describe("refused with its place", () => {
  test.each([
    [inQueue(`"Properties": { ^"LockDuration": "5 minutes" }`), "Did you mean 'PT5M'?"],
    [inQueue(`^"lockduration": "PT6M", "Properties": {}`), "exceeds the allowed maximum of '5' minutes"],
    [inQueue(`"Properties": { ^"MaxDeliveryCnt": 3 }`), "Did you mean 'MaxDeliveryCount'?"],
    [inQueue(`^"Propertys": {}`), "Did you mean 'Properties'?"],
    [inQueue(`^"Properties": []`), "Write it as an object"],
    [inQueue(`^"__proto__": {}`), "'__proto__' is not a property of a queue"],
    [inQueue(`"Status": "Active", ^"Status": "Disabled"`), "'Status' is given twice"],
    [inQueue(`"Status": "Active", ^"STATUS": "Disabled"`), "'STATUS' is given twice"],
    [inQueue(`"Status": "Active", "Properties": { ^"Status": "Disabled" }`), "'Status' is given twice"],
    [inQueue(`"Properties": { ^"Properties": {} }`), "'Properties' is given twice"],
    [inQueue(`"Properties": { ^"ForwardTo": "gone" }`), "Create a queue or topic named 'gone'"],
    [
      inQueue(`"AuthorizationRules": [{ "Name": "a", "Rights": ["Send", ^"Read"] }]`),
      "Listen, Send or Manage",
    ],
    [inNamespace(`^"Entities": []`), "use Name, Queues or Topics"],
    [inNamespace(`^"Queues": { "Name": "q" }`), "must be a list"],
    [inNamespace(`"Queues": [^{}]`), "'Name' is missing from a queue"],
    [inNamespace(`"Queues": [^"q"]`), "Expected a queue"],
    [inNamespace(`"Queues": [{ ^"Name": "a b" }]`), "not allowed by Service Bus"],
    [
      inNamespace(`"Queues": [{ "Name": "a" }], "Topics": [{ ^"Name": "A" }]`),
      "already used by another queue or topic",
    ],
    [
      inNamespace(`"Topics": [{ "Name": "t", "Properties": { ^"RequiresSession": true } }]`),
      "not a property of a topic",
    ],
    [inSubscription(`"Properties": { ^"ForwardDeadLetteredMessagesTo": "gone" }`), "does not exist"],
    [inSubscription(`"Rules": [^{ "Name": "r", "FilterType": "Sql" }]`), "has no filter"],
    [
      inSubscription(`"Rules": [^{ "Name": "r", ${SQL_FILTER}, "CorrelationFilter": { "To": "a" } }]`),
      "has both",
    ],
    [inRule(`^"FilterType": "Banana", ${SQL_FILTER}`), "must be Sql or Correlation"],
    [inRule(`^"FilterType": "Correlation", ${SQL_FILTER}`), "has no CorrelationFilter"],
    [inRule(`^"SqlExpression": "a = 1"`), "not a property of a rule"],
    [
      inRule(`"CorrelationFilter": {}, ^"SqlFilter": { "SqlExpression": "a ==" }`),
      "error parsing the SQL expression",
    ],
    [inRule(`^"SqlFilter": { "SqlExpression": "a = 'two\\nlines" }`), "was not terminated"],
    [inRule(`"SqlFilter": { ^"Expression": "a = 1" }`), "Did you mean 'SqlExpression'?"],
    [inRule(`${SQL_FILTER}, ^"Action": { "SqlExpression": "SET" }`), "error parsing the SQL expression"],
    [inRule(`"CorrelationFilter": { ^"Lable": "a" }`), "Did you mean 'Label'?"],
    [inRule(`"CorrelationFilter": { ^"CorrelationId": 1 }`), "text, in quotes"],
    [inRule(`"CorrelationFilter": { "Properties": { ^"p": [1] } }`), "Use text, a number, true or false"],
    [inConfig(`^"Namespaces": []`), "declares no namespace"],
    [inConfig(`^"NamespaceConfig": []`), "Did you mean 'Namespaces'?"],
    [inConfig(`"Namespaces": [{ "Name": "a" }, { ^"Name": "A" }]`), "already used by another namespace"],
    [inConfig(`"Logging": { ^"Type": "Syslog" }`), "must be Console or File"],
    [inConfig(`"Logging": { ^"Level": "Debug" }`), "'Level' is not a property of Logging"],
    [`{ ^"UserConfg": {} }`, "Did you mean 'UserConfig'?"],
    [`^{ "Queues": [] }`, "has no 'UserConfig'"],
    [`^[]`, "has no 'UserConfig'"],
    ["^ // nothing", "The file is empty"],
    [inQueue(`"Status": "Active"\n ^"LockDuration": "PT1M"`), "A comma or a closing bracket is missing"],
    [inQueue(`"Status": ^'Active'`), "straight double quotes"],
    [inQueue(`"RequiresSession": ^True`), "lower case"],
    [`{ "UserConfig": {}^`, "Add '}'"],
    [`{} ^{}`, "text after the end"],
    [`${"[".repeat(64)}^${"[".repeat(100_000)}`, "more than 64 levels"],
  ])("case %#", expectRefusedAtMark);

  test("what the tier lacks", async () => {
    const message = await refusalOf(read(inQueue(`"RequiresSession": true`), "Basic"));
    expect(message).toContain("the namespace 'n' is using the 'Basic' Tier");
  });
});

test("a file that cannot be read is refused with the cause", async () => {
  expect(await refusalOf(readConfigFile(join(folder, "gone.json")))).toContain(
    "gone.json: The file does not exist.",
  );
  expect(await refusalOf(readConfigFile(folder))).toContain("This is a folder.");
  expect(await refusalOf(readConfigFile("main.bicep"))).toContain("The file does not exist.");
  expect(await refusalOf(read(Buffer.from("\uFEFF{}", "utf16le")))).toContain(
    "Save it with the UTF-8 encoding.",
  );
  expect(await refusalOf(read(Buffer.alloc(16 * 2 ** 20 + 1, " ")))).toContain("larger than 16 MiB");
});

test("the manual's example loads, and its tables name every property", async () => {
  const manual = readFileSync(new URL("../../docs/configuration.md", import.meta.url), "utf8");
  const [namespace] = await read(/```jsonc\r?\n(.*?)```/s.exec(manual)[1]);
  expect(paths(namespace)).toContain("events/Subscriptions/large");
  for (const name of ["queue", "subscription"].flatMap(propertyNames)) {
    expect(manual.toLowerCase()).toMatch(new RegExp(`^\\| \`${name.toLowerCase()}\` +\\|`, "m"));
  }
});

const samples = fileURLToPath(new URL("../../../shared/samples/", import.meta.url));

describe.skipIf(!existsSync(samples))("public files, where ../shared/samples has them", () => {
  const sample = (name) => readConfigFile(join(samples, "emulator-configs", name));

  test("Microsoft's default", async () => {
    const [{ name, entities }] = await sample("01-microsoft-default.json");
    expect(name).toBe("sbemulatorns");
    expect(entities[0].description).toMatchObject({
      name: "queue.1",
      maxDeliveryCount: 3,
      duplicateDetectionHistoryTimeWindow: "PT20S",
    });
    expect(entities.slice(2).map(({ rules }) => rules?.[0])).toMatchObject([
      { filter: { contentType: "application/json" } },
      { filter: { properties: { prop1: { type: "string", value: "value1" } } } },
      undefined,
      { filter: { kind: "sql" }, action: { expression: "SET sys.To = 'Entity'" } },
    ]);
  });

  test.each([
    ["04-bom-flat-mixed-case.json", 9, { name: "ServiceControl.ThroughputData", maxDeliveryCount: 10 }],
    ["07-testcontainers-custom-queue.json", 1, { name: "custom-queue.1", defaultMessageTimeToLive: "PT1H" }],
    ["09-sessions.json", 7, { topicName: "contoso", name: "shopping", requiresSession: true }],
    ["10-minimal-names-only.json", 2, { name: "mysubscription", maxDeliveryCount: 10 }],
  ])("%s loads", async (name, count, last) => {
    const [{ entities }] = await sample(name);
    expect(entities).toHaveLength(count);
    expect(entities.at(-1).description).toMatchObject(last);
  });

  test.each([
    ["05-namespaceconfig-wrong-shape.json", /:6:5: .* Did you mean 'Namespaces'\?/],
    ["17-foreign-camelcase-forwardto.json", /:1:1: This file has no 'UserConfig'\. Lay it out as/],
  ])("%s is refused", async (name, text) => {
    expect(await refusalOf(sample(name))).toMatch(text);
  });

  test("every template is recognised as one", async () => {
    const names = readdirSync(join(samples, "templates")).filter((name) => name.endsWith(".json"));
    expect(names).not.toHaveLength(0);
    for (const name of names) {
      expect(await readConfigFile(join(samples, "templates", name))).toHaveProperty("content");
    }
  });
});
