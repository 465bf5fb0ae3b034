/** What a deployment would change, or has changed. */

import { type ReactNode, useState } from "react";
import type { Change } from "../../../src/templates/arm/changes.ts";
import type { Deployment } from "../../../src/templates/deployment/deploy.ts";
import { formatNumber } from "../../format.ts";
import { Secret } from "../../ui/copy.tsx";
import { Card, Facts } from "../../ui/page.tsx";
import { Pager } from "../../ui/pager.tsx";
import { Badge, Empty, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";

type Counts = Record<Change["changeType"], number>;

const PAGE_SIZE = 50;
/** In the order in which they are listed. */
const KINDS = {
  Delete: { label: "Delete", tone: "danger", planned: "to delete", done: "deleted" },
  Modify: { label: "Modify", tone: "warning", planned: "to modify", done: "modified" },
  Create: { label: "Create", tone: "success", planned: "to create", done: "created" },
  NoChange: { label: "No change", tone: "neutral", planned: "unchanged", done: "unchanged" },
} as const;
const ORDER = Object.keys(KINDS) as Change["changeType"][];

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export function countChanges({ changes }: Deployment): Counts {
  const counts = ORDER.map((kind) => [kind, changes.filter(({ changeType }) => changeType === kind).length]);
  return Object.fromEntries(counts);
}

export function describeCounts(counts: Counts, isPlanned: boolean): string {
  const parts = ORDER.filter((kind) => counts[kind] > 0).map(
    (kind) => `${formatNumber(counts[kind])} ${KINDS[kind][isPlanned ? "planned" : "done"]}`,
  );
  return parts.join(", ") || "No resources";
}

const COLUMNS: Column<Change>[] = [
  {
    header: "Change",
    cell: ({ changeType }) => <Badge tone={KINDS[changeType].tone}>{KINDS[changeType].label}</Badge>,
  },
  { header: "Resource", cell: (change) => <Resource {...change} /> },
  {
    header: "Type",
    isMinor: true,
    cell: ({ type }) => <span className="muted">{type.replace(/^[^/]*\//, "")}</span>,
  },
];

function Resource({ name, delta }: Change) {
  return (
    <div className="delta">
      <strong>{name}</strong>
      {delta.map(({ path, before, after }) => (
        <code key={path}>
          {path}: {before !== undefined && <del>{asText(before)}</del>}
          {before !== undefined && after !== undefined && " → "}
          {after !== undefined && <ins>{asText(after)}</ins>}
        </code>
      ))}
    </div>
  );
}

/** The report appears below a form that may fill the screen. */
const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

export function Report({ deployment, action }: { deployment: Deployment; action: ReactNode }) {
  const { isWhatIf, changes, skipped, unenforced, warnings, outputs } = deployment;
  const [skip, setSkip] = useState(0);
  const rows = ORDER.flatMap((kind) => changes.filter(({ changeType }) => changeType === kind));
  const values = Object.entries(outputs).map(([name, { value, isSecret }]) => [
    name,
    isSecret ? (
      <Secret key={name} value={asText(value)} label={name} />
    ) : (
      <code key={name}>{asText(value)}</code>
    ),
  ]);
  return (
    <div className="stack" ref={reveal}>
      <Card
        title={isWhatIf ? "Changes" : `Deployed ${deployment.name}`}
        description={`${describeCounts(countChanges(deployment), isWhatIf)}.${isWhatIf ? " Nothing is applied yet." : ""}`}
        actions={action}
        isFlush
      >
        <Table
          label="Changes"
          columns={COLUMNS}
          rows={rows.slice(skip, skip + PAGE_SIZE)}
          keyOf={({ resourceId }) => resourceId}
          empty={<Empty title="The template has no resource of Service Bus" />}
        />
        <Pager skip={skip} pageSize={PAGE_SIZE} total={rows.length} onChange={setSkip} />
      </Card>
      <Notes
        tone="warning"
        title="Not enforced here"
        lines={unenforced.map(({ name, message }) => `${name}: ${message}`)}
      />
      <Notes
        tone="warning"
        title="Warnings"
        lines={warnings.map(({ name, message }) => `${name}: ${message}`)}
      />
      <Notes
        tone="info"
        title="Skipped"
        lines={skipped.map(({ type, name, reason }) => `${name} (${type}): ${reason}`)}
      />
      {values.length > 0 && (
        <Card title="Outputs">
          <Facts facts={Object.fromEntries(values)} />
        </Card>
      )}
    </div>
  );
}

export function Notes({
  tone,
  title,
  lines,
}: {
  tone: "warning" | "info";
  title: string;
  lines: readonly string[];
}) {
  if (lines.length === 0) return null;
  return (
    <Notice tone={tone}>
      <strong>{title}</strong>
      {[...new Set(lines)].map((line) => (
        <p key={line}>{line}</p>
      ))}
    </Notice>
  );
}
