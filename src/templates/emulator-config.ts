/** Reads the `Config.json` of Microsoft's Service Bus emulator, once it is parsed. */

import { configFileErrors } from "../errors/config-file.ts";
import type { InputPath } from "../errors/resources.ts";
import { readEntities } from "../resources/declarations.ts";
import type { EntityDeclaration, Tier } from "../resources/descriptions.ts";
import { type Fields, isObject, readAt, readChoice, readList, Shape } from "../resources/fields.ts";
import { readNamespaceName, UniqueNames } from "../resources/names.ts";
import { type EntityKind, propertyNames } from "../resources/properties.ts";
import { CORRELATION_FIELDS } from "../resources/rule.ts";
import { closestChoice } from "../resources/suggestions.ts";
import { inEmulatorDialect } from "./emulator-dialect.ts";

export interface DeclaredNamespace {
  readonly name: string;
  readonly entities: EntityDeclaration[];
}

interface Reading {
  readonly tier: Tier;
  readonly isEmulator: boolean;
}

// `$schema` is for editors.
const ROOT = new Shape("the file", ["userConfig", "$schema"]);
const USER_CONFIG = new Shape("UserConfig", ["namespaces", "logging"]);
const LOGGING = new Shape("Logging", ["type"]);
const NAMESPACE = new Shape("a namespace", ["name", "queues", "topics"]);
const QUEUE = new Shape("a queue", ["name", "properties", ...propertyNames("queue")]);
const TOPIC = new Shape("a topic", ["name", "properties", "subscriptions", ...propertyNames("topic")]);
const SUBSCRIPTION = new Shape("a subscription", [
  "name",
  "properties",
  "rules",
  ...propertyNames("subscription"),
]);
const ENTITIES = { queue: QUEUE, topic: TOPIC, subscription: SUBSCRIPTION };
const RULE = new Shape("a rule", [
  "name",
  "properties",
  "filterType",
  "sqlFilter",
  "correlationFilter",
  "action",
]);
const SQL = new Shape("a SQL filter or action", ["sqlExpression"]);
const CORRELATION = new Shape(
  "a correlation filter",
  [...CORRELATION_FIELDS, "properties", "requiresPreprocessing"],
  {
    subject: "label",
  },
);

/** Settings belong under `Properties`, but people also write them beside `Name`. */
function readSettings(shape: Shape<string>, input: unknown): Fields {
  const beside = shape.read(input);
  const { properties: _, ...settings } = readAt(["properties"], () =>
    shape.read(beside.properties ?? {}, beside),
  );
  return settings;
}

function readEntity(kind: EntityKind, input: unknown, { tier, isEmulator }: Reading): Fields {
  const settings = readSettings(ENTITIES[kind], input);
  return isEmulator ? inEmulatorDialect(kind, settings, tier) : settings;
}

function isBlank(value: unknown): boolean {
  return value === undefined || (isObject(value) && Object.values(value).every((item) => item === null));
}

function readFilterType(value: unknown): "Sql" | "Correlation" {
  // Resource Manager spells the types `SqlFilter` and `CorrelationFilter`.
  const short = typeof value === "string" ? value.replace(/(?<=sql|correlation)filter$/i, "") : value;
  return readChoice("filterType", short, ["Sql", "Correlation"]);
}

/** Aspire passes on `RequiresPreprocessing`, which has no effect in Azure either. */
function readCorrelation(input: unknown): Fields {
  const { requiresPreprocessing: _, ...fields } = CORRELATION.read(input);
  return fields;
}

/** A rule without its filter is refused: it would match every message. */
function readRule(input: unknown): Fields {
  const { filterType, sqlFilter, correlationFilter, ...settings } = readSettings(RULE, input);
  const declaredType = filterType === undefined ? undefined : readFilterType(filterType);

  const hasSql = !isBlank(sqlFilter);
  const hasCorrelation = !isBlank(correlationFilter);
  if (hasSql && hasCorrelation) throw configFileErrors.twoFilters();
  if (!hasSql && !hasCorrelation) throw configFileErrors.noFilter();
  if (declaredType && declaredType !== (hasSql ? "Sql" : "Correlation")) {
    throw configFileErrors.filterTypeMismatch(declaredType);
  }

  const filter = hasSql
    ? { kind: "sql", ...readAt(["sqlFilter"], () => SQL.read(sqlFilter)) }
    : { kind: "correlation", ...readAt(["correlationFilter"], () => readCorrelation(correlationFilter)) };
  return { ...settings, filter, action: readAt(["action"], () => SQL.read(settings.action ?? {})) };
}

function readSubscription(input: unknown, reading: Reading): Fields {
  const settings = readEntity("subscription", input, reading);
  const rules = readList("rules", settings.rules, readRule);
  // Here an empty list asks for the default rule, not for a subscription that gets nothing.
  return { ...settings, rules: rules.length === 0 ? undefined : rules };
}

function readTopic(input: unknown, reading: Reading): Fields {
  const settings = readEntity("topic", input, reading);
  const subscriptions = readList("subscriptions", settings.subscriptions, (item) =>
    readSubscription(item, reading),
  );
  return { ...settings, subscriptions };
}

function readNamespace(input: unknown, reading: Reading): DeclaredNamespace {
  const fields = NAMESPACE.read(input);
  const name = readNamespaceName(NAMESPACE.required(fields, "name"));
  const queues = readList("queues", fields.queues, (queue) => readEntity("queue", queue, reading));
  const topics = readList("topics", fields.topics, (topic) => readTopic(topic, reading));
  return { name, entities: readEntities({ queues, topics }, reading.tier, { namespaceName: name }) };
}

/** The emulator demands this setting, so every file has it. Busway logs to stderr whichever it names. */
function checkLogging(input: unknown): void {
  const { type } = LOGGING.read(input);
  const destinations = typeof type === "string" ? type.split(",") : [type ?? "Console"];
  for (const destination of destinations) readChoice("type", destination, ["Console", "File"]);
}

function readUserConfig(input: unknown, reading: Reading): DeclaredNamespace[] {
  const fields = USER_CONFIG.read(input);
  readAt(["logging"], () => checkLogging(fields.logging ?? {}));

  const names = new UniqueNames("another namespace");
  const namespaces = readList("namespaces", fields.namespaces, (item) =>
    names.claim(readNamespace(item, reading)),
  );
  if (namespaces.length === 0) throw configFileErrors.noNamespace();
  return namespaces;
}

export function readEmulatorConfig(input: unknown, tier: Tier, isEmulator = false): DeclaredNamespace[] {
  const keys = isObject(input) ? Object.keys(input) : [];
  if (!keys.some((key) => closestChoice(key, ["UserConfig"]))) throw configFileErrors.otherFormat();

  const userConfig = ROOT.required(ROOT.read(input), "userConfig");
  return readAt(["userConfig"], () => readUserConfig(userConfig, { tier, isEmulator }));
}

/** The file's keys for the steps of a refusal's path that are named otherwise. */
const KEYS_IN_FILE = new Map([
  ["filter", ["sqlfilter", "correlationfilter"]],
  ["expression", ["sqlexpression"]],
  ["label", ["subject"]],
]);

function findKey(value: unknown, step: string): string | undefined {
  if (!isObject(value)) return undefined;
  if (Object.hasOwn(value, step)) return step;
  const spellings = [step.toLowerCase(), ...(KEYS_IN_FILE.get(step) ?? [])];
  const keys = Object.keys(value).filter((key) => spellings.includes(key.toLowerCase()));
  return keys.find((key) => !isBlank(value[key])) ?? keys[0];
}

/** A refusal's path as the file spells it, as far as the file has it. */
export function pathInFile(value: unknown, [step, ...rest]: InputPath): InputPath {
  if (step === undefined) return [];
  if (typeof step === "number") return Array.isArray(value) ? [step, ...pathInFile(value[step], rest)] : [];
  if (!isObject(value)) return [];

  const key = findKey(value, step);
  if (key !== undefined) return [key, ...pathInFile(value[key], rest)];

  const propertiesKey = findKey(value, "properties");
  if (propertiesKey === undefined || findKey(value[propertiesKey], step) === undefined) return [];
  return [propertiesKey, ...pathInFile(value[propertiesKey], [step, ...rest])];
}
