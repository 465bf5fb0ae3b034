import { type Command, Option } from "commander";
import type { RuleView } from "../../api/host/rule-routes.ts";
import { MESSAGE_TEXT_FIELDS } from "../../api/host/terms.ts";
import type { Filter } from "../../rules/description.ts";
import { addCollection } from "./collection.ts";
import { addPropertyOptions, applicationProperties, flagOf, given } from "./flags.ts";

const MATCHED_FIELDS = MESSAGE_TEXT_FIELDS.filter((field) => field !== "partitionKey");
const CORRELATION_OPTIONS = [...MATCHED_FIELDS, "property", "properties"];

export function addRuleCommands(program: Command): void {
  addCollection<RuleView>(program, {
    noun: "rule",
    parents: ["topic", "subscription"],
    columns: {
      NAME: ({ name }) => name,
      FILTER: ({ filter }) => summaryOf(filter),
      ACTION: ({ action }) => action?.expression,
    },
    addOptions(command) {
      command.addOption(
        new Option("--sql <expression>", "match by a SQL filter").conflicts(CORRELATION_OPTIONS),
      );
      command.option("--action <expression>", "a SQL action, or '' for none");
      command.optionsGroup("A correlation filter, whose tests must all hold:");
      for (const field of MATCHED_FIELDS) command.option(`${flagOf(field)} <text>`, "match this value");
      addPropertyOptions(command, "match");
    },
    propertiesOf(command, current) {
      const { sql, action } = command.opts();
      return { filter: sql ?? correlationFilterOf(command, current?.filter), action };
    },
  });
}

/** The flags are laid over a correlation filter that is there, and replace a filter of any other kind. */
function correlationFilterOf(command: Command, current: Filter | undefined): object | undefined {
  if (Object.keys(given(command, CORRELATION_OPTIONS)).length === 0) return undefined;
  const kept = current?.kind === "correlation" ? current : undefined;
  const { subject = kept?.label, ...tests } = given(command, MATCHED_FIELDS);
  const properties = { ...kept?.properties, ...applicationProperties(command) };
  return { ...kept, ...tests, kind: "correlation", label: subject, properties };
}

function summaryOf(filter: Filter): string {
  if (filter.kind === "sql") return filter.expression;
  if (filter.kind !== "correlation") return filter.kind;
  const { kind: _kind, properties = {}, ...fields } = filter;
  const fieldTests = Object.entries(fields).map(([name, value]) => `sys.${name}=${value}`);
  const propertyTests = Object.entries(properties).map(([name, { value }]) => `${name}=${value}`);
  return [...fieldTests, ...propertyTests].join(", ");
}
