import { useRoute } from "wouter";
import { Page } from "../../ui/page.tsx";
import { EntityList } from "./entity-list.tsx";
import { EntityPage } from "./entity-page.tsx";

export default function QueuesPage() {
  const [, queue] = useRoute("/namespaces/:namespace/queues/:name/:slug?");
  if (queue) return <EntityPage kind="queue" name={decodeURIComponent(queue.name)} slug={queue.slug} />;
  return (
    <Page title="Queues">
      <EntityList kind="queue" />
    </Page>
  );
}
