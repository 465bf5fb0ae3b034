/** A subscription's rules. */

import { ResourceError } from "../../../errors/resources.ts";
import { templateErrors } from "../../../errors/templates.ts";
import { type Fields, isObject, readAt, readChoice } from "../../../resources/fields.ts";
import { entityPath, pathKey } from "../../../resources/paths.ts";
import { checkRuleQuotas } from "../../../resources/quotas/declaration-checks.ts";
import { CORRELATION_FIELDS, readRuleForm } from "../../../resources/rule.ts";
import {
  DEFAULT_RULE,
  type Filter,
  type RuleDescription,
  type RuleValues,
} from "../../../rules/description.ts";
import { areEqual, type JsonObject, sameText } from "../../language/values.ts";
import { WHOLE_LIST } from "../namespace-draft.ts";
import { ENTITY_TYPES, findEntity, parentEntity, pathOf } from "./entity.ts";
import { Form, type Notes, RESOURCE, type ResourceKind } from "./kind.ts";

const HINTS = ["compatibilityLevel", "requiresPreprocessing"];
const COMPATIBILITY_LEVEL = 20;
const RULE = new Form("a rule", ["filterType", "sqlFilter", "correlationFilter", "action", "filter"]);
// Resource Manager has no `parameters`. They are here so that any rule can be exported.
const SQL = new Form("a SQL filter or action", ["sqlExpression", "parameters"], HINTS);
const CORRELATION = new Form("a correlation filter", [...CORRELATION_FIELDS, "properties"], HINTS);

/** Resource Manager writes the true and false filters as SQL. */
const CONSTANTS = { true: "1=1", false: "1=0" } as const;

function readSqlFilter(input: unknown, notes: Notes): Fields | undefined {
  const fields = SQL.read(input ?? {}, notes);
  if ((fields.sqlExpression ?? "") === "") return undefined;
  const [kind] = Object.entries(CONSTANTS).find(([, text]) => text === fields.sqlExpression) ?? [];
  return kind ? { kind } : { kind: "sql", ...fields };
}

function readCorrelationFilter(input: unknown, notes: Notes): Fields | undefined {
  const fields = CORRELATION.read(input ?? {}, notes);
  const isBlank = Object.values(fields).every((value) => value === "" || areEqual(value, {}));
  return isBlank ? undefined : { kind: "correlation", ...fields };
}

/** Azure takes a rule with nothing but an action. Any other key may be a filter in the wrong place. */
function isUnfiltered(body: JsonObject, properties: unknown): boolean {
  const givenKeys = (object: object) =>
    Object.entries(object).flatMap(([key, value]) => (value === null ? [] : key));
  if (!isObject(properties) || givenKeys(body).some((key) => /filter|expression/i.test(key))) return false;
  return givenKeys(properties).every((key) => sameText(key, "action"));
}

/** A rule without its filter is refused: it would match every message. */
function readRule(name: string | undefined, input: unknown, notes: Notes) {
  const fields = RULE.read(input, notes);
  // `filter` is how templates wrote a SQL filter before 2017.
  const sqlKey = fields.filter === undefined ? "sqlFilter" : "filter";
  const sql = readAt([sqlKey], () => readSqlFilter(fields[sqlKey], notes));
  const correlation = readAt(["correlationFilter"], () =>
    readCorrelationFilter(fields.correlationFilter, notes),
  );
  const usualType = correlation && !sql ? "CorrelationFilter" : "SqlFilter";
  const type = readChoice("filterType", fields.filterType ?? usualType, ["SqlFilter", "CorrelationFilter"]);
  const [filterKey, filter] = type === "SqlFilter" ? [sqlKey, sql] : ["correlationFilter", correlation];
  if (!filter) throw templateErrors.noFilter(type, filterKey);
  if (sql && correlation) notes.warn(`The rule has two filters, and only its ${filterKey} has an effect.`);

  const action = readAt(["action"], () => SQL.read(fields.action ?? {}, notes));
  return { input: { name, filter, action }, filterKey };
}

/** The same refusal, with its path as the resource has it. */
function inResource(error: unknown, filterKey: string): unknown {
  if (!(error instanceof ResourceError) || error.path[0] === "name") return error;
  const path = error.path.map((step, index) => (index === 0 && step === "filter" ? filterKey : step));
  return new ResourceError(error.reason, { kind: error.kind, path: ["properties", ...path] });
}

/** A value that plain JSON would bring back as another type is written with its type. */
function writeValues(values: RuleValues | undefined): JsonObject | undefined {
  const entries = Object.entries(values ?? {}).map(([name, typed]) => {
    if (typed.type === "string") return [name, typed.value];
    const isPlain = typed.type === "int" || typed.type === "boolean";
    return [
      name,
      isPlain && /^(true|false|0|-?[1-9]\d*)$/.test(typed.value) ? JSON.parse(typed.value) : typed,
    ];
  });
  return values && Object.fromEntries(entries);
}

function writeSql(expression: string, parameters?: RuleValues): JsonObject {
  return {
    sqlExpression: expression,
    compatibilityLevel: COMPATIBILITY_LEVEL,
    parameters: writeValues(parameters),
  };
}

function writeFilter(filter: Filter): JsonObject {
  if (filter.kind === "correlation") {
    const { kind: _, properties, ...fields } = filter;
    return {
      filterType: "CorrelationFilter",
      correlationFilter: { ...fields, properties: writeValues(properties) },
    };
  }
  const sqlFilter =
    filter.kind === "sql" ? writeSql(filter.expression, filter.parameters) : writeSql(CONSTANTS[filter.kind]);
  return { filterType: "SqlFilter", sqlFilter };
}

export function writeRule({ filter, action }: RuleDescription): JsonObject {
  return { ...writeFilter(filter), action: action ? writeSql(action.expression, action.parameters) : {} };
}

export const ruleKind: ResourceKind = {
  type: `${ENTITY_TYPES.subscription}/rules`,

  get(draft, ref) {
    const rule = draft.namespaceOf(ref)?.rule(pathOf("subscription", ref), ref.names[3] ?? "");
    return rule && { name: rule.name, properties: writeRule(rule) };
  },

  list(draft, collection) {
    const subscription = findEntity("subscription", draft, collection);
    const admin = draft.namespaceOf(collection)?.live?.broker.admin;
    return (
      subscription && admin?.listRules(entityPath(subscription), WHOLE_LIST).map(({ rule }) => rule.name)
    );
  },

  put(draft, ref, body, notes) {
    const namespace = draft.parentOf(ref);
    const subscription = parentEntity("subscription", draft, ref);
    const rules = namespace.editRules(subscription);
    const [, , , name = ""] = ref.names;
    let { properties = {} } = RESOURCE.read(body, notes);
    if (isUnfiltered(body, properties)) {
      notes.warn("The rule has no filter, so as in Azure it matches every message.");
      properties = { ...(properties as JsonObject), sqlFilter: { sqlExpression: CONSTANTS.true } };
    }
    const current = rules.get(pathKey(name));
    const { input, filterKey } = readAt(["properties"], () =>
      readRule(current?.name ?? name, properties, notes),
    );

    // As in Azure, the first rule takes the place of the one that came with the subscription.
    const key = pathKey(entityPath(subscription));
    const defaultKey = pathKey(DEFAULT_RULE.name);
    if (pathKey(name) === defaultKey) namespace.declaredDefaults.add(key);
    if (!namespace.declaredDefaults.has(key) && rules.size === 1 && isDefaultRule(rules.get(defaultKey))) {
      rules.clear();
      notes.alsoChanges({ ...ref, names: ref.names.with(3, DEFAULT_RULE.name) });
    }
    try {
      const rule = readRuleForm(input);
      // Rules that differ here, such as a true filter and `1=1`, can be one and the same in a template.
      if (current && areEqual(writeRule(current), writeRule(rule))) return;
      checkRuleQuotas(namespace.quotas, rule, current);
      rules.set(pathKey(name), rule);
    } catch (error) {
      throw inResource(error, filterKey);
    }
  },

  async delete(draft, ref) {
    await draft.parentOf(ref).live?.broker.admin.deleteRule(pathOf("subscription", ref), ref.names[3] ?? "");
  },
};

function isDefaultRule(rule: RuleDescription | undefined): boolean {
  return rule?.filter.kind === "true" && !rule.action;
}
