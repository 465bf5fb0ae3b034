import { useLocation } from "wouter";
import type { Figures } from "../../../src/autoscale/tune/tuning.ts";
import type { TuningView } from "../../../src/autoscale/tune/view.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { formatNumber, formatTime } from "../../format.ts";
import { Button } from "../../ui/button.tsx";
import { Choices, SelectField, TextField } from "../../ui/fields.tsx";
import { Form, useForm } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Badge, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { newWeekly } from "./configure/schedule-fields.tsx";
import { useEditor } from "./editor.ts";
import { toDraft, withProperties } from "./model/draft.ts";
import { inPageWords } from "./model/wording.ts";
import { NoSetting } from "./no-setting.tsx";

const GOALS = [
  { value: "balance", label: "A balance", hint: "Weighs cost against overload." },
  { value: "budget", label: "A budget", hint: "The least overload for the money." },
  { value: "maxOverload", label: "A tolerance", hint: "The least cost for the overload." },
];
const TONES = { better: "success", "trade-off": "info", "present-is-better": "warning" } as const;

export function TuneTab() {
  const { base } = useNamespace();
  const { resource, saved, draft, choices, zones } = useEditor();
  const { timeZone } = newWeekly(draft.conditions, choices);
  const form = useForm(
    { goal: "balance", budget: "", maxOverload: "0.1", minimum: 0, maximum: 0, timeZone },
    (values) =>
      api.post<TuningView>(`${base}/autoscale/tune`, {
        resource,
        timeZone: values.timeZone,
        minimum: values.minimum || undefined,
        maximum: values.maximum || undefined,
        budget: values.goal === "budget" ? values.budget : undefined,
        maxOverload: values.goal === "maxOverload" ? values.maxOverload : undefined,
      }),
  );
  if (!saved && !resource.properties.enabled)
    return <NoSetting>It can then be tuned on this namespace's history.</NoSetting>;
  const { goal } = form.values;
  const sizes = [{ value: 0, label: "As it is" }, ...choices.sizes];
  const submit = (
    <Button type="submit" variant={form.result ? "plain" : "primary"} isBusy={form.isPending}>
      {form.isPending ? "Tuning…" : "Tune"}
    </Button>
  );
  return (
    <>
      <Card
        title="Tune the setting"
        description="Searches thresholds, durations, cooldowns and schedules on this namespace's own history. Nothing is saved."
      >
        <Form form={form} footer={submit}>
          <Choices {...form.field("goal")} label="Aim for" options={GOALS} />
          <div className="columns">
            {goal === "budget" && (
              <TextField {...form.field("budget")} type="number" step="any" label="Budget a month" />
            )}
            {goal === "maxOverload" && (
              <TextField
                {...form.field("maxOverload")}
                type="number"
                step="any"
                label="Overloaded minutes (%)"
              />
            )}
            <SelectField {...form.field("minimum")} label="Minimum" options={sizes} />
            <SelectField {...form.field("maximum")} label="Maximum" options={sizes} />
            <SelectField {...form.field("timeZone")} label="Time zone" options={zones.options()} />
          </div>
        </Form>
      </Card>
      {form.result && <Result tuning={form.result} />}
    </>
  );
}

type Row = Figures & { readonly name: string; readonly isChosen?: boolean };

function columnsOf(unitHourPrice: number): Column<Row>[] {
  return [
    {
      header: "Setting",
      cell: ({ name, isChosen }) => (
        <>
          {name} {isChosen && <Badge tone="success">Chosen</Badge>}
        </>
      ),
    },
    {
      header: "Cost a month",
      kind: "number",
      cell: (row) => formatNumber(Math.round(row.unitHoursPerMonth * unitHourPrice)),
    },
    { header: "Unit hours", kind: "number", isMinor: true, cell: (row) => formatNumber(row.unitHours) },
    { header: "Overloaded", kind: "number", cell: (row) => `${formatNumber(row.overloadedMinutes)} min` },
    {
      header: "Of all minutes",
      kind: "number",
      isMinor: true,
      cell: (row) => `${formatNumber(row.overloadedPercent)}%`,
    },
  ];
}

function Result({ tuning }: { tuning: TuningView }) {
  const { base } = useNamespace();
  const { zones, edit } = useEditor();
  const [, navigate] = useLocation();
  const { verdict, summary, notes, heldOut, fitted, tradeOff, unitHourPrice } = tuning;
  const columns = columnsOf(unitHourPrice);
  const during = ({ from, until }: typeof heldOut) => `${formatTime(from)} to ${formatTime(until)}`;

  function review(): void {
    edit(toDraft(withProperties(tuning.resource, { enabled: true }), zones.offsetOf));
    navigate(`${base}/scale`);
  }

  const action = (
    <Button variant={verdict === "present-is-better" ? "plain" : "primary"} onClick={review}>
      Review the tuned setting
    </Button>
  );
  return (
    <>
      <Notice tone={TONES[verdict]}>
        <strong>{inPageWords(summary)}</strong>
        {notes.map((note) => (
          <p key={note}>{inPageWords(note)}</p>
        ))}
      </Notice>
      <Card
        title="On history that it was not fitted to"
        description={`${during(heldOut)}, in the worst case of Azure's delays.`}
        actions={action}
        isFlush
      >
        <Table
          label="Present and tuned"
          columns={columns}
          rows={[
            { ...heldOut.present, name: "Present" },
            { ...heldOut.tuned, name: "Tuned" },
          ]}
          keyOf={({ name }) => name}
        />
      </Card>
      <Card
        title="Cost against overload"
        description={`The best that was found for ${during(fitted)}, at ${unitHourPrice} a unit hour.`}
        isFlush
      >
        <Table
          label="Cost against overload"
          columns={columns}
          rows={tradeOff.map((figures, index) => ({ ...figures, name: `Option ${index + 1}` }))}
          keyOf={({ name }) => name}
        />
      </Card>
    </>
  );
}
