import { BACKLOG, MetricChart, PeriodPicker, TRAFFIC } from "../metric-chart.tsx";
import { type Entity, entityAddress } from "./entity.ts";

export default function MetricsTab({ entity }: { entity: Entity }) {
  const address = entityAddress(entity);
  return (
    <>
      <PeriodPicker />
      <div className="halves">
        <MetricChart
          title="Messages a minute"
          entity={address}
          lines={entity.kind === "subscription" ? TRAFFIC.slice(1) : TRAFFIC}
        />
        <MetricChart title="Backlog" entity={address} lines={BACKLOG} />
      </div>
    </>
  );
}
