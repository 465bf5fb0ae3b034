import { FilterIcon, PencilIcon, PlusIcon, TrashIcon } from "@primer/octicons-react";
import { Link } from "wouter";
import type { RuleView } from "../../../src/api/host/rule-routes.ts";
import { api, path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { Confirm } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Card } from "../../ui/page.tsx";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { type Column, CursorPager, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { type Entity, entityHref, topicOf } from "../entities/entity.ts";
import { FilterText } from "./filter-text.tsx";
import { RuleDialog } from "./rule-dialog.tsx";

const PAGE_SIZE = 50;

export function RulesTab({ entity }: { entity: Entity }) {
  const { base } = useNamespace();
  const collection = `${entityHref(base, entity)}/rules`;
  const [{ skip }, setView] = useUrlState({ skip: "" });
  const query = useGet<RuleView[]>(collection, {
    query: { skip: skip || 0, top: PAGE_SIZE + 1 },
    keepsPrevious: true,
  });
  const rules = query.data ?? [];
  const takesAll = rules.find(({ filter, action }) => filter.kind === "true" && !action);
  const actions = (
    <>
      <Link className="button" href={base + path`/topics/${topicOf(entity) ?? ""}/tester`}>
        Test a message
      </Link>
      <DialogButton
        icon={PlusIcon}
        dialog={(close) => <RuleDialog collection={collection} onClose={close} />}
      >
        Add rule
      </DialogButton>
    </>
  );
  return (
    <>
      {takesAll && rules.length > 1 && (
        <Notice tone="warning">
          {takesAll.name} lets every message in, so the other filters keep none out. Delete it to filter.
        </Notice>
      )}
      <Card
        isFlush
        title="Rules"
        description="The subscription gets a message that any one of them chooses."
        actions={actions}
      >
        <Loaded query={query}>
          {() => (
            <Table
              label="Rules"
              columns={columnsOf(collection)}
              rows={rules.slice(0, PAGE_SIZE)}
              keyOf={({ name }) => name}
              empty={
                <Empty icon={FilterIcon} title="No rules">
                  Without a rule, this subscription gets no messages.
                </Empty>
              }
            />
          )}
        </Loaded>
        <CursorPager
          from={skip}
          next={rules.length > PAGE_SIZE ? String(Number(skip) + PAGE_SIZE) : undefined}
          onChange={(next) => setView({ skip: next })}
        />
      </Card>
    </>
  );
}

function columnsOf(collection: string): Column<RuleView>[] {
  return [
    { header: "Name", cell: ({ name }) => <strong>{name}</strong> },
    { header: "Filter", cell: ({ filter }) => <FilterText filter={filter} /> },
    {
      header: "Action",
      isMinor: true,
      cell: ({ action }) => <code className="expression">{action?.expression}</code>,
    },
    {
      header: "Changes",
      kind: "actions",
      cell: (rule) => (
        <>
          <DialogButton
            icon={PencilIcon}
            label={`Edit ${rule.name}`}
            disabled={rule.filter.kind === "sql" && rule.filter.isSelector}
            dialog={(close) => <RuleDialog collection={collection} rule={rule} onClose={close} />}
          />
          <DialogButton
            icon={TrashIcon}
            label={`Delete ${rule.name}`}
            dialog={(close) => (
              <Confirm
                title={`Delete the rule ${rule.name}?`}
                confirmLabel="Delete"
                action={() => api.delete(collection + path`/${rule.name}`)}
                success={`Deleted ${rule.name}.`}
                onClose={close}
              >
                From now on, messages that only this rule chooses will not reach the subscription.
              </Confirm>
            )}
          />
        </>
      ),
    },
  ];
}
