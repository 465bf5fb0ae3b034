import { Page } from "../../ui/page.tsx";
import { KeysCard } from "./keys-card.tsx";

export default function KeysPage() {
  return (
    <Page title="Keys">
      <KeysCard />
    </Page>
  );
}
