import { Link, useRoute } from "wouter";
import { useNamespace } from "../../api/namespace.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";
import { EntityList } from "./entity-list.tsx";
import { EntityPage } from "./entity-page.tsx";

export default function TopicsPage() {
  const { tier, base } = useNamespace();
  const [, topic] = useRoute("/namespaces/:namespace/topics/:name/:slug?");
  const [, subscription] = useRoute("/namespaces/:namespace/topics/:topic/subscriptions/:name/:slug?");
  if (topic) return <EntityPage kind="topic" name={decodeURIComponent(topic.name)} slug={topic.slug} />;
  if (subscription) {
    const { name, slug, topic: topicName } = subscription;
    return (
      <EntityPage
        kind="subscription"
        name={decodeURIComponent(name)}
        topicName={decodeURIComponent(topicName)}
        slug={slug}
      />
    );
  }
  return (
    <Page title="Topics">
      {tier === "Basic" ? (
        <Card>
          <Empty
            title="The Basic tier has no topics"
            action={<Link href={`${base}/settings`}>Change the tier</Link>}
          />
        </Card>
      ) : (
        <EntityList kind="topic" />
      )}
    </Page>
  );
}
