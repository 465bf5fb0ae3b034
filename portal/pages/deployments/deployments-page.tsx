import { Route, Switch } from "wouter";
import { NotFound } from "../../shell/not-found.tsx";
import { Page, Tabs } from "../../ui/page.tsx";
import { DeployTab } from "./deploy-tab.tsx";
import { ExportTab } from "./export-tab.tsx";
import { HistoryTab } from "./history-tab.tsx";

const TABS = [
  { href: "/deployments", label: "Deploy", tab: DeployTab },
  { href: "/deployments/history", label: "History", tab: HistoryTab },
  { href: "/deployments/export", label: "Export", tab: ExportTab },
];

export default function DeploymentsPage() {
  return (
    <Page title="Deployments" description="The ARM templates that you deploy to Azure run here as they are.">
      <Tabs label="Deployments" tabs={TABS} />
      <Switch>
        {TABS.map(({ href, tab }) => (
          <Route key={href} path={href} component={tab} />
        ))}
        <Route component={NotFound} />
      </Switch>
    </Page>
  );
}
