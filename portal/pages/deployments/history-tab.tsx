import { RocketIcon } from "@primer/octicons-react";
import type { DeploymentList } from "../../../src/api/host/deployment-list.ts";
import { useGet } from "../../api/queries.ts";
import { formatTime } from "../../format.ts";
import { Card } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { describeCounts } from "./report.tsx";

const COLUMNS: Column<DeploymentList["deployments"][number]>[] = [
  { header: "Deployment", cell: ({ name }) => <strong>{name}</strong> },
  { header: "Resource group", isMinor: true, cell: ({ resourceGroup }) => resourceGroup },
  { header: "Time", cell: ({ time }) => formatTime(time) },
  { header: "State", cell: ({ state }) => (state === "Failed" ? "Failed: deploy it again" : state) },
  { header: "Resources", cell: ({ counts }) => describeCounts(counts, false) },
];

export function HistoryTab() {
  const empty = (
    <Empty icon={RocketIcon} title="No deployments yet">
      Those made here, with busway deploy or through Resource Manager's API are listed.
    </Empty>
  );
  return (
    <Card isFlush>
      <Loaded query={useGet<DeploymentList>("/deployments", { live: 15_000 })}>
        {({ deployments }) => (
          <Table
            label="Latest deployments"
            columns={COLUMNS}
            rows={deployments}
            keyOf={({ resourceGroup, name }) => `${resourceGroup}/${name}`}
            empty={empty}
          />
        )}
      </Loaded>
    </Card>
  );
}
