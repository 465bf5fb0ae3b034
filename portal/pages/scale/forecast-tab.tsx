import type { ForecastView } from "../../../src/autoscale/forecast/view.ts";
import type { PredictivePolicy } from "../../../src/autoscale/setting/setting.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { plural } from "../../format.ts";
import { Chart, COLOURS } from "../../ui/chart.tsx";
import { Choices, SelectField } from "../../ui/fields.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { useEditor } from "./editor.ts";
import { minutesOf } from "./model/rules.ts";
import { NoSetting } from "./no-setting.tsx";

const MODES = [
  { value: "Disabled", label: "Disabled", hint: "Only the rules scale." },
  { value: "ForecastOnly", label: "Forecast only", hint: "The forecast is made, and not acted on." },
  { value: "Enabled", label: "Enabled", hint: "Scales out ahead of the forecast. The rules scale in." },
] as const;
const LOOK_AHEADS = [5, 10, 15, 20, 30, 45, 60];

/** The server counts load in percent of one unit. */
const inUnits = (percent: number | null) => percent && percent / 100;

export function ForecastTab() {
  const forecast = useGet<ForecastView>(`${useNamespace().base}/autoscale/forecast`, { live: 300_000 });
  return (
    <>
      <Card
        title="Load and forecast"
        description="The units that the CPU load would fill, a day back and a day ahead."
      >
        <Loaded query={forecast}>
          {({ isReady, daysOfHistory, daysNeeded, points }) => (
            <>
              {!isReady && (
                <Notice>
                  There is no forecast yet. It takes {plural(daysNeeded, "day")} of history, and this
                  namespace has {plural(daysOfHistory, "day")}.
                </Notice>
              )}
              <Chart
                label="Load and forecast"
                height={260}
                reach={1}
                timesMs={points.map(({ time }) => Date.parse(time))}
                series={[
                  { label: "Load", values: points.map(({ actual }) => inUnits(actual)) },
                  {
                    label: "Forecast",
                    style: "dashed",
                    colour: COLOURS.violet,
                    values: points.map((point) => inUnits(point.forecast)),
                  },
                ]}
                empty="No load was recorded in the last day."
              />
            </>
          )}
        </Loaded>
      </Card>
      <Policy />
    </>
  );
}

function Policy() {
  const { resource, saved, editProperties } = useEditor();
  if (!saved && !resource.properties.enabled)
    return <NoSetting>It can then scale ahead of the forecast.</NoSetting>;
  const policy = resource.properties.predictiveAutoscalePolicy ?? { scaleMode: "Disabled" };
  const set = (changes: Partial<PredictivePolicy>) =>
    editProperties({ predictiveAutoscalePolicy: { ...policy, ...changes } });
  const ahead = policy.scaleLookAheadTime === undefined ? 0 : minutesOf(policy.scaleLookAheadTime);
  const options = [...new Set([...LOOK_AHEADS, ahead])]
    .filter(Boolean)
    .map((value) => ({ value, label: plural(value, "minute") }));
  return (
    <Card title="Predictive autoscale" description="Azure offers this only for virtual machines.">
      <Choices
        label="Predictive autoscale"
        isLabelHidden
        options={MODES}
        value={policy.scaleMode}
        onChange={(scaleMode) => set({ scaleMode })}
      />
      {policy.scaleMode === "Enabled" && (
        <div className="row">
          <SelectField
            label="Scale out ahead by"
            options={[{ value: 0, label: "The default" }, ...options]}
            value={ahead}
            onChange={(minutes) => set({ scaleLookAheadTime: minutes ? `PT${minutes}M` : undefined })}
          />
        </div>
      )}
    </Card>
  );
}
