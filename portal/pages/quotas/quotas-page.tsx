import { PencilIcon, SearchIcon } from "@primer/octicons-react";
import type { QuotasView, QuotaView } from "../../../src/api/host/quota-view.ts";
import { showAmount, writeAmount } from "../../../src/resources/quotas/amounts.ts";
import { api, path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { Meter } from "../../ui/meter.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { RefusalsCard } from "./refusals-card.tsx";

/** Each answer visits every entity and connection. */
const REFRESH_MS = 5000;
const EXAMPLES = { count: "500", bytes: "512KB or 2GB", ms: "90s or 10min" };

const titleOf = ({ title }: QuotaView) => title.charAt(0).toUpperCase() + title.slice(1);
const amount = (value: number | null, { unit }: QuotaView) =>
  value === null ? <span className="muted">–</span> : showAmount(value, unit);

const COLUMNS: Column<QuotaView>[] = [
  {
    header: "Quota",
    cell: (quota) => (
      <>
        {titleOf(quota)}
        {quota.usedBy && (
          <div className="muted expression">
            Most: {quota.usedBy}
            {quota.entityLimit !== null && `, which may hold ${showAmount(quota.entityLimit, quota.unit)}`}
          </div>
        )}
      </>
    ),
  },
  {
    header: "Share",
    isMinor: true,
    cell: ({ use, peak, limit, entityLimit }) =>
      limit !== null && peak !== null && <Meter use={use ?? 0} peak={peak} limit={entityLimit ?? limit} />,
  },
  { header: "Use", kind: "number", cell: (quota) => amount(quota.use, quota) },
  { header: "Peak", kind: "number", isMinor: true, cell: (quota) => amount(quota.peak, quota) },
  {
    header: "Limit",
    kind: "number",
    cell: ({ limit, unit }) => <strong>{showAmount(limit ?? Infinity, unit)}</strong>,
  },
  {
    header: "Set by",
    isMinor: true,
    cell: ({ source, setBy }) =>
      source === "custom" ? <Badge tone="info">Custom</Badge> : <span className="muted">{setBy}</span>,
  },
  {
    header: "Change",
    kind: "actions",
    cell: (quota) =>
      quota.isAdjustable && (
        <DialogButton
          icon={PencilIcon}
          label={`Change ${quota.name}`}
          dialog={(close) => <ChangeQuota quota={quota} onClose={close} />}
        />
      ),
  },
];

export default function QuotasPage() {
  const query = useGet<QuotasView>(`${useNamespace().base}/quotas`, { live: REFRESH_MS });
  const [{ search }, setView] = useUrlState({ search: "" });
  const isFound = ({ name, title }: QuotaView) =>
    `${name} ${title}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Page
      title="Quotas"
      description="Azure's limits, with their use now and their peak since the server started."
    >
      <Loaded query={query}>
        {({ quotas, refusals }) => (
          <>
            <RefusalsCard refusals={refusals} />
            <Card isFlush>
              <div className="toolbar">
                <Search label="Search quotas" value={search} onChange={(text) => setView({ search: text })} />
              </div>
              <Table
                label="Quotas"
                columns={COLUMNS}
                rows={quotas.filter(isFound)}
                keyOf={({ name }) => name}
                empty={<Empty icon={SearchIcon} title="No quota has such a name" />}
              />
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function ChangeQuota({ quota, onClose }: { quota: QuotaView; onClose(): void }) {
  const { base } = useNamespace();
  const { name, limit, unit, source, tag } = quota;
  const current = writeAmount(limit ?? Infinity, unit);
  const form = useForm(
    { limit: source === "custom" ? current : "" },
    (values) => api.patch(base + path`/quotas/${name}`, { limit: values.limit.trim() || "default" }),
    {
      success: "Saved.",
      onDone: onClose,
      fieldOf: () => "limit",
    },
  );
  return (
    <FormDialog title={titleOf(quota)} form={form} submitLabel="Save" onClose={onClose}>
      <TextField
        {...form.field("limit")}
        label="Limit"
        placeholder={source === "custom" ? "The default" : current}
        hint={`Such as ${EXAMPLES[unit]}. Left empty, it is the default.`}
      />
      <p className="muted">
        It holds at once, and is kept in the namespace's tag <code>{tag}</code>.
      </p>
    </FormDialog>
  );
}
