import { SearchIcon, SyncIcon } from "@primer/octicons-react";
import { type ReactNode, useState } from "react";
import type { FoundMessagesView } from "../../../src/api/host/inspect-routes.ts";
import type { Query } from "../../api/client.ts";
import { queryClient } from "../../api/queries.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { SelectField } from "../../ui/fields.tsx";
import { Card } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { CursorPager, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { DeleteButton, ResubmitButton, type Source, useSourcePaths } from "./message-actions.tsx";
import { messageColumns } from "./message-columns.tsx";
import { MessagePanel } from "./message-panel.tsx";
import { ScanProgress, useScan } from "./scan.tsx";

const PAGE_SIZE = 50;
const ORDERS = [
  { value: "oldest", label: "Oldest first" },
  { value: "newest", label: "Newest first" },
];

interface Props {
  readonly source: Source;
  /** What the tab itself narrows the list to, and the controls for it. */
  readonly filter: Query;
  readonly controls?: ReactNode;
  /** They are about the whole queue, so they are hidden while only a part of it is shown. */
  readonly actions?: ReactNode;
  readonly empty: ReactNode;
}

const messagesIn = (pages: readonly FoundMessagesView[]) => pages.flatMap(({ messages }) => messages);

export function MessageList({ source, filter, controls, actions, empty }: Props) {
  const [view, setView] = useUrlState({ search: "", order: "oldest", from: "", message: "" });
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const isFiltered = view.search !== "" || Object.values(filter).some((value) => value !== undefined);
  const query = {
    ...filter,
    search: view.search || undefined,
    order: view.order,
    from: view.from || undefined,
    top: PAGE_SIZE,
  };
  const scan = useScan<FoundMessagesView>(`${useSourcePaths(source).inspect}/messages`, query, {
    onwards: (pages) =>
      messagesIn(pages).length < PAGE_SIZE ? { top: PAGE_SIZE - messagesIn(pages).length } : undefined,
    // A full page holds still while it is read.
    isLive: (pages) => !isFiltered && messagesIn(pages).length < PAGE_SIZE,
  });
  const messages = messagesIn(scan.pages);
  const shown = messages.map(({ sequenceNumber }) => sequenceNumber);
  // Only what is on screen can be acted on.
  const selected = shown.filter((number) => ticked.includes(number));
  const chosen = {
    source,
    choice: { sequenceNumbers: selected },
    count: selected.length,
    onDone: () => setTicked([]),
  };
  const columns = messageColumns({
    isDeadLetters: source.subqueue !== "main",
    hasSessions: source.entity.kind !== "topic" && source.entity.requiresSession,
    selected: new Set(selected),
    toggle: (number) =>
      setTicked(selected.includes(number) ? selected.filter((it) => it !== number) : [...selected, number]),
    open: (message) => setView({ message }, { isNewEntry: true }),
  });
  const noMatch = (
    <Empty
      icon={SearchIcon}
      title={
        scan.isScanning
          ? "Nothing yet"
          : scan.next === null
            ? "No message matches"
            : "Nothing in this stretch"
      }
    />
  );

  return (
    <Card isFlush>
      <div className="toolbar">
        <Search
          label="Search bodies and properties"
          value={view.search}
          onChange={(search) => setView({ search, from: "" })}
        />
        {controls}
        <SelectField
          label="Order"
          isLabelHidden
          options={ORDERS}
          value={view.order}
          onChange={(order) => setView({ order, from: "" })}
        />
        <IconButton icon={SyncIcon} label="Refresh" onClick={() => queryClient.invalidateQueries()} />
        <span className="row push">
          {selected.length === 0 ? (
            !isFiltered && actions
          ) : (
            <>
              <Button
                variant="quiet"
                onClick={() => setTicked(selected.length === shown.length ? [] : shown)}
              >
                {selected.length === shown.length ? "Select none" : `Select all ${shown.length}`}
              </Button>
              <ResubmitButton {...chosen} />
              <DeleteButton {...chosen} />
            </>
          )}
        </span>
      </div>
      <Loaded query={scan.query}>
        {() => (
          <Table
            label="Messages"
            columns={columns}
            rows={messages}
            keyOf={({ sequenceNumber }) => sequenceNumber}
            empty={isFiltered || view.from ? noMatch : empty}
          />
        )}
      </Loaded>
      <CursorPager
        from={view.from}
        next={scan.isScanning ? undefined : scan.next?.toString()}
        onChange={(from) => setView({ from })}
      >
        {scan.isScanning && <ScanProgress verb="Searching" scan={scan} />}
      </CursorPager>
      {view.message && (
        <MessagePanel
          source={source}
          sequenceNumber={view.message}
          onClose={() => setView({ message: "" })}
        />
      )}
    </Card>
  );
}
