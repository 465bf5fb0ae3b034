import { HistoryIcon, SearchIcon } from "@primer/octicons-react";
import type { TraceView } from "../../../src/api/host/testing-routes.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { plural } from "../../format.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Empty, Loaded, Notice } from "../../ui/states.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { TraceTable } from "./trace-table.tsx";

const LATEST_EVENTS = 100;

export default function TracePage() {
  const { isTraced } = useNamespace();
  return (
    <Page
      title="Trace"
      description="A message's life: the rules that matched, each delivery, and how it ended."
    >
      {isTraced ? (
        <Trace />
      ) : (
        <Empty icon={HistoryIcon} title="Tracing is off">
          Start the server with <code>--trace</code> to keep a record of its latest messages.
        </Empty>
      )}
    </Page>
  );
}

function Trace() {
  const [{ messageId }, setView] = useUrlState({ messageId: "" });
  const isOfOneMessage = messageId !== "";
  const query = useGet<TraceView>(`${useNamespace().base}/trace`, {
    query: isOfOneMessage ? { messageId } : { top: LATEST_EVENTS },
    live: true,
  });
  const empty = isOfOneMessage ? (
    <Empty icon={SearchIcon} title="No message with this id has been seen" />
  ) : (
    <Empty icon={HistoryIcon} title="No message has moved yet" />
  );
  return (
    <Card
      isFlush
      title={isOfOneMessage ? "One message, oldest step first" : "The latest events, newest first"}
      actions={
        <Search label="Message id" value={messageId} onChange={(text) => setView({ messageId: text })} />
      }
    >
      <Loaded query={query}>
        {({ events, forgotten }) => (
          <>
            {isOfOneMessage && forgotten > 0 && (
              <Notice>The record has made room by forgetting its oldest {plural(forgotten, "event")}.</Notice>
            )}
            <TraceTable
              events={isOfOneMessage ? events : events.toReversed()}
              isOfOneMessage={isOfOneMessage}
              empty={empty}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}
