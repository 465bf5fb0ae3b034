import { Link } from "wouter";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

export function NotFound() {
  return (
    <Page title="Page not found">
      <Empty title="Nothing is at this address" action={<Link href="/">Go to the namespaces</Link>} />
    </Page>
  );
}
