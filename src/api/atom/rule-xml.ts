/** A subscription's rule, to and from XML. */

import type { RuleInfo } from "../../broker/contract.ts";
import { atomErrors } from "../../errors/http.ts";
import { capitalized } from "../../errors/resources.ts";
import { CORRELATION_FIELDS, readRuleForm } from "../../resources/rule.ts";
import type { Filter, RuleDescription, RuleValues, SqlExpression } from "../../rules/description.ts";
import { element, elements, type Markup } from "../http/xml-writer.ts";
import { type Entry, xmlTime } from "./atom.ts";
import type { XmlElement } from "./xml-reader.ts";

const PAIR = "KeyValueOfstringanyType";
const SCHEMA = "http://www.w3.org/2001/XMLSchema";
const DOTNET_SCHEMA = "http://schemas.microsoft.com/2003/10/Serialization/";
const COMPATIBILITY_LEVEL = 20;

/** The filter is required, so that a misspelt element cannot yield a rule that matches everything. */
export function readRule(name: string, description: XmlElement): RuleDescription {
  const filter = readFilter(description.required("Filter"));
  const action = description.optional("Action");
  return readRuleForm({ name, filter, action: action && readAction(action) });
}

function readFilter(filter: XmlElement): unknown {
  switch (filter.type) {
    case "TrueFilter":
      return { kind: "true" };
    case "FalseFilter":
      return { kind: "false" };
    case "SqlFilter":
      return readSql(filter);
    case "CorrelationFilter": {
      const tests = CORRELATION_FIELDS.map((field) => [field, filter.optional(capitalized(field))?.text]);
      const properties = readValues(filter.optional("Properties"));
      return { kind: "correlation", ...Object.fromEntries(tests), properties };
    }
    default:
      throw atomErrors.unknownType(
        "Filter",
        filter.type,
        "SqlFilter, CorrelationFilter, TrueFilter or FalseFilter",
      );
  }
}

function readAction(action: XmlElement): unknown {
  if (action.type === "SqlRuleAction") return readSql(action);
  if (action.type === "EmptyRuleAction") return undefined;
  throw atomErrors.unknownType("Action", action.type, "SqlRuleAction or EmptyRuleAction");
}

function readSql(sql: XmlElement): unknown {
  const parameters = readValues(sql.optional("Parameters"));
  return { kind: "sql", expression: sql.required("SqlExpression").text, parameters };
}

function readValues(parent: XmlElement | undefined): unknown {
  const values = new Map<string, unknown>();
  for (const pair of parent?.all(PAIR) ?? []) {
    const key = pair.required("Key").text;
    const { type = "string", text } = pair.required("Value");
    if (values.has(key)) throw atomErrors.repeatedElement(key, PAIR);
    values.set(key, { type, value: type === "string" ? text : text.trim() });
  }
  return Object.fromEntries(values);
}

export function ruleEntry(subscriptionPath: string, { rule, createdAtMs }: RuleInfo): Entry {
  return {
    path: `${subscriptionPath}/Rules/${rule.name}`,
    title: rule.name,
    createdAtMs,
    updatedAtMs: createdAtMs,
    elementName: "RuleDescription",
    fields: elements({
      Filter: filterXml(rule.filter),
      Action: rule.action
        ? sqlXml("Action", "SqlRuleAction", rule.action)
        : element("Action", [], { "i:type": "EmptyRuleAction" }),
      CreatedAt: xmlTime(createdAtMs),
      Name: rule.name,
    }),
  };
}

function filterXml(filter: Filter): Markup {
  switch (filter.kind) {
    case "true":
      return sqlXml("Filter", "TrueFilter", { expression: "1=1" });
    case "false":
      return sqlXml("Filter", "FalseFilter", { expression: "1=0" });
    case "sql":
      return sqlXml("Filter", "SqlFilter", filter);
    case "correlation": {
      const tests = Object.fromEntries(
        CORRELATION_FIELDS.map((field) => [capitalized(field), filter[field]]),
      );
      const children = elements({ ...tests, Properties: valuesXml(filter.properties) });
      return element("Filter", children, { "i:type": "CorrelationFilter" });
    }
  }
}

function sqlXml(name: string, type: string, { expression, parameters }: SqlExpression): Markup {
  const children = elements({
    SqlExpression: expression,
    CompatibilityLevel: COMPATIBILITY_LEVEL,
    Parameters: valuesXml(parameters),
  });
  return element(name, children, { "i:type": type });
}

function valuesXml(values: RuleValues | undefined): Markup[] | undefined {
  if (!values) return undefined;
  return Object.entries(values).map(([key, { type, value }]) => {
    // The JS SDK finds the type by skipping five characters, so the prefix must have four.
    const attributes = { "i:type": `d6p1:${type}`, "xmlns:d6p1": type === "guid" ? DOTNET_SCHEMA : SCHEMA };
    return element(PAIR, [element("Key", key), element("Value", value, attributes)]);
  });
}
