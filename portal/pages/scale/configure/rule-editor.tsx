import { PlusIcon, TrashIcon } from "@primer/octicons-react";
import { parseBusUri } from "../../../../src/autoscale/setting/resource-uri.ts";
import {
  AGGREGATIONS,
  type Dimension,
  OPERATORS,
  STATISTICS,
} from "../../../../src/autoscale/setting/setting.ts";
import { findMetric, METRICS, SERVICE_BUS } from "../../../../src/metrics/catalogue.ts";
import { ApiError } from "../../../api/client.ts";
import { useNamespace } from "../../../api/namespace.ts";
import { Button, IconButton } from "../../../ui/button.tsx";
import { FormDialog } from "../../../ui/dialog.tsx";
import { Checkbox, SelectField, TextField } from "../../../ui/fields.tsx";
import { type Binding, useForm } from "../../../ui/form.tsx";
import { useSettled } from "../../../ui/settled.ts";
import { checkResource, useEditor } from "../editor.ts";
import type { RuleJson } from "../model/conditions.ts";
import { withProperties } from "../model/draft.ts";
import {
  fromFields,
  isPercent,
  metricLabel,
  OPERATIONS,
  OPERATOR_WORDS,
  type RuleFields,
  toFields,
} from "../model/rules.ts";
import { inPageWords } from "../model/wording.ts";
import { RuleChart } from "../rule-chart.tsx";

const METRIC_OPTIONS = Object.values(METRICS)
  .filter(({ namespace }) => namespace === SERVICE_BUS)
  .map(({ name }) => ({ value: name, label: metricLabel(name) }));
const OPERATOR_OPTIONS = OPERATORS.map((value) => ({ value, label: OPERATOR_WORDS[value].label }));
const FILTER_OPERATORS = [
  { value: "Equals", label: "is one of" },
  { value: "NotEquals", label: "is none of" },
] as const;

interface Props {
  readonly rule: RuleJson;
  readonly submitLabel: string;
  onDone(rule: RuleJson): void;
  onClose(): void;
}

export function RuleEditor({ rule, submitLabel, onDone, onClose }: Props) {
  const { base, name } = useNamespace();
  const { advised } = useEditor().choices;

  /** Alone in a setting, so that a fault elsewhere in the draft does not hide one here. */
  async function check(fields: RuleFields): Promise<RuleJson> {
    const edited = fromFields(fields, rule);
    const profiles = advised.properties.profiles.map((profile) => ({ ...profile, rules: [edited] }));
    const { findings } = await checkResource(base, withProperties(advised, { profiles }));
    const refusal = findings.find(({ code }) => code === "invalid");
    if (refusal) throw new ApiError({ ...refusal, message: inPageWords(refusal.message) });
    return edited;
  }

  const form = useForm(toFields(rule), check, {
    onDone(edited) {
      onClose();
      onDone(edited);
    },
  });
  const { metricName, operation } = form.values;
  const edited = fromFields(form.values, rule);
  const charted: RuleJson = JSON.parse(useSettled(JSON.stringify(edited)));
  const metric = findMetric(metricName);
  const source = parseBusUri(rule.metricTrigger.metricResourceUri);
  const isOwn = source?.namespaceName.toLowerCase() === name.toLowerCase() && !source.entityPath;

  function setMetric(next: string): void {
    const { kind, unit, dimensions: known = [] } = findMetric(next) ?? {};
    const dimensions = form.values.dimensions.filter((each) => known.some((it) => it === each.DimensionName));
    // An average of a count is the mean over entities, which is rarely what is meant.
    form.set({
      metricName: next,
      dimensions,
      statistic: kind === "sample" || unit === "Percent" ? "Average" : "Sum",
    });
  }

  return (
    <FormDialog title="Scale rule" size="panel" form={form} submitLabel={submitLabel} onClose={onClose}>
      <SelectField
        {...form.field("metricName")}
        label="Metric name"
        options={METRIC_OPTIONS}
        hint={isOwn ? metric?.description : `Read from ${rule.metricTrigger.metricResourceUri}`}
        onChange={setMetric}
      />
      <Filters
        {...form.field("dimensions")}
        names={metric?.dimensions.filter((each) => each !== "Replica") ?? []}
      />
      <RuleChart rules={[charted]} period={{ from: "1h", refreshMs: 10_000 }} height={150} />
      <div className="columns">
        <SelectField {...form.field("operator")} label="Operator" options={OPERATOR_OPTIONS} />
        <TextField
          {...form.field("threshold")}
          type="number"
          step="any"
          label={isPercent(edited.metricTrigger) ? "Threshold (%)" : "Threshold"}
        />
        <TextField {...form.field("timeWindow")} type="number" label="Duration (minutes)" />
        <SelectField
          {...form.field("timeAggregation")}
          label="Time aggregation"
          options={AGGREGATIONS}
          hint="Over the duration."
        />
        <SelectField
          {...form.field("statistic")}
          label="Time grain statistic"
          options={STATISTICS}
          hint="Within each grain."
        />
        <TextField {...form.field("timeGrain")} type="number" label="Time grain (minutes)" />
      </div>
      <Checkbox {...form.field("dividePerInstance")} label="Divide the metric by the number of units" />
      <h3 className="divided">Action</h3>
      <div className="columns">
        <SelectField {...form.field("operation")} label="Operation" options={OPERATIONS} />
        {!operation.endsWith("ServiceAllowedNextValue") && (
          <TextField
            {...form.field("value")}
            type="number"
            label={operation.includes("Percent") ? "Percentage" : "Messaging units"}
          />
        )}
        <TextField {...form.field("cooldown")} type="number" step="any" label="Cool down (minutes)" />
      </div>
    </FormDialog>
  );
}

function Filters({
  value: filters,
  names,
  onChange,
}: Binding<readonly Dimension[]> & { names: readonly string[] }) {
  const unused = names.find((name) => !filters.some(({ DimensionName }) => DimensionName === name));
  if (filters.length === 0 && !unused) return null;
  return (
    <div className="entries">
      {filters.map((filter, index) => {
        const set = (changes: Partial<Dimension>) => onChange(filters.with(index, { ...filter, ...changes }));
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: a dimension may be filtered twice.
          <div key={index} className="entry">
            <SelectField
              label="Dimension name"
              isLabelHidden
              options={names}
              value={filter.DimensionName}
              onChange={(DimensionName) => set({ DimensionName })}
            />
            <SelectField
              label="Dimension operator"
              isLabelHidden
              options={FILTER_OPERATORS}
              value={filter.Operator}
              onChange={(Operator) => set({ Operator })}
            />
            <TextField
              label="Dimension values"
              isLabelHidden
              required
              placeholder="orders, invoices"
              value={filter.Values.join(",")}
              onChange={(text) => set({ Values: text.split(",") })}
            />
            <IconButton
              icon={TrashIcon}
              label={`Remove filter ${index + 1}`}
              onClick={() => onChange(filters.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      {unused && (
        <Button
          icon={PlusIcon}
          onClick={() => onChange([...filters, { DimensionName: unused, Operator: "Equals", Values: [] }])}
        >
          Add a filter
        </Button>
      )}
    </div>
  );
}
