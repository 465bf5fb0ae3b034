import type { Filter, RuleDescription, RuleValue, RuleValues } from "../../../src/rules/description.ts";
import { api, path } from "../../api/client.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Choices, type Option, TextArea, TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { type PropertyRow, PropertyRows, toRecord } from "../../ui/property-rows.tsx";
import { CORRELATION_FIELDS, CORRELATION_LABELS, type CorrelationField } from "./filter-text.tsx";

const KINDS: Option<Filter["kind"]>[] = [
  { value: "sql", label: "SQL" },
  { value: "correlation", label: "Correlation" },
  { value: "true", label: "Every message" },
  { value: "false", label: "No message" },
];
const TYPES = ["string", "int", "long", "double", "boolean", "dateTime", "duration", "guid"] as const;

type Rows = readonly PropertyRow<RuleValue["type"]>[];

function valuesOf(rule?: RuleDescription) {
  const rowsOf = (values: RuleValues = {}): Rows =>
    Object.entries(values).map(([name, value]) => ({ name, ...value }));
  const sql = rule?.filter.kind === "sql" ? rule.filter : undefined;
  const correlation = rule?.filter.kind === "correlation" ? rule.filter : undefined;
  const fields = Object.fromEntries(CORRELATION_FIELDS.map((name) => [name, correlation?.[name] ?? ""]));
  return {
    name: rule?.name ?? "",
    kind: rule?.filter.kind ?? "sql",
    filter: sql?.expression ?? "",
    filterParameters: rowsOf(sql?.parameters),
    ...(fields as Record<CorrelationField, string>),
    properties: rowsOf(correlation?.properties),
    action: rule?.action?.expression ?? "",
    actionParameters: rowsOf(rule?.action?.parameters),
  };
}

function ruleOf(values: ReturnType<typeof valuesOf>): object {
  const { kind } = values;
  const record = (field: "filterParameters" | "properties" | "actionParameters") =>
    toRecord(field, values[field], ({ type, value }) => ({ type, value }));
  const sql = kind === "sql" && { expression: values.filter, parameters: record("filterParameters") };
  const correlation = kind === "correlation" && {
    ...Object.fromEntries(CORRELATION_FIELDS.map((name) => [name, values[name]])),
    properties: record("properties"),
  };
  return {
    name: values.name.trim(),
    filter: { kind, ...sql, ...correlation },
    action: { expression: values.action, parameters: record("actionParameters") },
  };
}

interface Props {
  /** Of the subscription's rules, in the host API. */
  readonly collection: string;
  readonly rule?: RuleDescription;
  onClose(): void;
}

export function RuleDialog({ collection, rule, onClose }: Props) {
  const form = useForm(
    valuesOf(rule),
    (values) =>
      rule
        ? api.patch(collection + path`/${rule.name}`, ruleOf(values))
        : api.post(collection, ruleOf(values)),
    {
      success: "Saved the rule.",
      onDone: onClose,
    },
  );
  const { kind } = form.values;
  // Few rules have parameters, so their editor appears with the first `@`.
  const parametersOf = (expression: "filter" | "action") =>
    (form.values[expression].includes("@") || form.values[`${expression}Parameters`].length > 0) && (
      <PropertyRows
        {...form.field(`${expression}Parameters`)}
        label={`Parameters of the ${expression}`}
        noun={`${expression} parameter`}
        types={TYPES}
      />
    );
  return (
    <FormDialog
      title={rule ? `Edit ${rule.name}` : "Add rule"}
      size="wide"
      form={form}
      submitLabel="Save"
      onClose={onClose}
    >
      {!rule && <TextField {...form.field("name")} label="Name" required />}
      <Choices {...form.field("kind")} label="Filter" options={KINDS} />
      {kind === "sql" && (
        <TextArea
          {...form.field("filter")}
          label="Expression"
          rows={3}
          placeholder="region = 'eu' AND total > 100"
          required
        />
      )}
      {kind === "sql" && parametersOf("filter")}
      {kind === "correlation" && (
        <>
          <div className="columns">
            {CORRELATION_FIELDS.map((name) => (
              <TextField key={name} {...form.field(name)} label={CORRELATION_LABELS[name]} />
            ))}
          </div>
          <PropertyRows
            {...form.field("properties")}
            label="Custom properties"
            noun="property"
            types={TYPES}
          />
        </>
      )}
      <TextArea
        {...form.field("action")}
        label="Action"
        rows={2}
        placeholder="SET priority = 'high'"
        hint="Optional. A rule with an action makes a copy of its own."
      />
      {parametersOf("action")}
    </FormDialog>
  );
}
