import { useEffect } from "react";
import { Route, Switch, useRoute } from "wouter";
import type { NamespaceView } from "../../src/api/host/namespace-view.ts";
import { NamespaceContext, namespacePath } from "../api/namespace.ts";
import { useGet } from "../api/queries.ts";
import { Loaded } from "../ui/states.tsx";
import { NotFound } from "./not-found.tsx";
import { NAMESPACE_SECTIONS, sectionsOf } from "./sections.ts";

export function NamespaceRoutes({ name }: { name: string }) {
  const query = useGet<NamespaceView>(namespacePath(name), { live: true });
  // The page's script travels while the namespace is being read.
  const slug = useRoute("/namespaces/:namespace/:slug/*?")[1]?.slug;
  useEffect(
    () => NAMESPACE_SECTIONS.find(({ path }) => path.slice(1) === (slug ?? ""))?.page.preload(),
    [slug],
  );
  return (
    <Loaded query={query}>
      {(namespace) => (
        <NamespaceContext value={namespace}>
          <Switch>
            {sectionsOf(namespace.kind).map(({ path, page: Page }) => (
              <Route key={path} path={`/namespaces/:namespace${path && `${path}/*?`}`}>
                <Page />
              </Route>
            ))}
            <Route component={NotFound} />
          </Switch>
        </NamespaceContext>
      )}
    </Loaded>
  );
}
