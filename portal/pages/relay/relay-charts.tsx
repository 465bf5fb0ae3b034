import { formatBytes } from "../../format.ts";
import { COLOURS } from "../../ui/chart.tsx";
import { type Line, MetricChart } from "../metric-chart.tsx";

const LISTENERS: Line[] = [
  { metric: "ActiveListeners", label: "Listeners", read: "maximum", colour: COLOURS.violet },
];
const BYTES: Line[] = [{ metric: "BytesTransferred", label: "Both ways", colour: COLOURS.teal }];

/** Of one hybrid connection, or of the whole namespace. */
export function RelayCharts({ entity }: { entity?: string }) {
  return (
    <>
      <MetricChart title="Bytes a minute" lines={BYTES} entity={entity} format={formatBytes} />
      <MetricChart title="Listeners" lines={LISTENERS} entity={entity} />
    </>
  );
}
