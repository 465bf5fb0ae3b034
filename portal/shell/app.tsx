import { Route, Switch } from "wouter";
import { session } from "../api/session.ts";
import { NamespacesPage } from "../pages/namespaces/namespaces-page.tsx";
import { Toasts } from "../ui/toast.tsx";
import { Frame } from "./frame.tsx";
import { NamespaceRoutes } from "./namespace-routes.tsx";
import { NotFound } from "./not-found.tsx";
import { HOST_SECTIONS } from "./sections.ts";
import { SignIn } from "./sign-in.tsx";

export function App() {
  if (session.useValue().isRefused) return <SignIn />;
  return (
    <Frame>
      <Switch>
        <Route path="/" component={NamespacesPage} />
        <Route path="/namespaces/:namespace/*?">
          {({ namespace }) => <NamespaceRoutes key={namespace} name={namespace} />}
        </Route>
        {HOST_SECTIONS.map(({ path, page: Page }) => (
          <Route key={path} path={`${path}/*?`}>
            <Page />
          </Route>
        ))}
        <Route component={NotFound} />
      </Switch>
      <Toasts />
    </Frame>
  );
}
