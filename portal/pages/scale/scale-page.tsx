import { GraphIcon } from "@primer/octicons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, Route, Switch } from "wouter";
import type { EditorView } from "../../../src/api/host/autoscale-editor.ts";
import type { AutoscaleView } from "../../../src/api/host/autoscale-routes.ts";
import { type ApiError, api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { plural } from "../../format.ts";
import { NotFound } from "../../shell/not-found.tsx";
import { Card, Page, Tabs } from "../../ui/page.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { ConfigureTab } from "./configure/configure-tab.tsx";
import { EditorContext, useEditorState } from "./editor.ts";
import { ForecastTab } from "./forecast-tab.tsx";
import { HistoryTab } from "./history-tab.tsx";
import { JsonTab } from "./json-tab.tsx";
import { NotifyTab } from "./notify-tab.tsx";
import { SaveBar } from "./save-bar.tsx";
import { TuneTab } from "./tune-tab.tsx";

const TABS = [
  { path: "", label: "Configure", tab: ConfigureTab },
  { path: "/history", label: "Run history", tab: HistoryTab },
  { path: "/json", label: "JSON", tab: JsonTab },
  { path: "/notify", label: "Notify", tab: NotifyTab },
  { path: "/forecast", label: "Forecast", tab: ForecastTab },
  { path: "/tune", label: "Tune", tab: TuneTab },
];

export default function ScalePage() {
  const { name, tier, base, units, autoscale } = useNamespace();
  if (units === null) {
    const action = (
      <Link href={base} className="button">
        Go to the overview
      </Link>
    );
    return (
      <Page title="Scale">
        <Card>
          <Empty icon={GraphIcon} title="Only Premium namespaces scale" action={action}>
            {name} is {tier}, which has no messaging units. Change its tier to choose units or autoscale.
          </Empty>
        </Card>
      </Page>
    );
  }
  const badges = (
    <>
      <Badge tone="info">{plural(units, "unit")}</Badge>
      {autoscale === "enabled" ? <Badge tone="success">Autoscale on</Badge> : <Badge>Manual</Badge>}
    </>
  );
  return (
    <Page title="Scale" badges={badges}>
      <Tabs label="Scale" tabs={TABS.map(({ path, label }) => ({ label, href: `${base}/scale${path}` }))} />
      <Setting key={name} />
    </Page>
  );
}

function Setting() {
  const { base, autoscale } = useNamespace();
  const choices = useGet<EditorView>(`${base}/autoscale/editor`, { live: 60_000 });
  const saved = useQuery({
    queryKey: [base, "setting"],
    queryFn: ({ signal }) => api.get<AutoscaleView>(`${base}/autoscale`, signal).catch(nullIfAbsent),
    refetchInterval: ({ state }) => (autoscale === null && !state.data ? false : 3000),
  });
  return (
    <Loaded query={choices}>
      {(choices) => <Loaded query={saved}>{(saved) => <Editor choices={choices} saved={saved} />}</Loaded>}
    </Loaded>
  );
}

function nullIfAbsent(error: ApiError): null {
  if (error.code === "notFound") return null;
  throw error;
}

function Editor({ choices, saved }: { choices: EditorView; saved: AutoscaleView | null }) {
  return (
    <EditorContext value={useEditorState(choices, saved)}>
      <Switch>
        {TABS.map(({ path, tab }) => (
          <Route key={path} path={`/namespaces/:namespace/scale${path}`} component={tab} />
        ))}
        <Route component={NotFound} />
      </Switch>
      <SaveBar />
    </EditorContext>
  );
}
