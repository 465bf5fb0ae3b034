import { AlertIcon } from "@primer/octicons-react";
import { Component, type ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

interface Props {
  readonly location: string;
  readonly children: ReactNode;
}

/** Keeps the side bar alive when a page fails, most likely because an upgrade has replaced its script. */
export class CrashGuard extends Component<Props, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError() {
    return { hasFailed: true };
  }

  override componentDidUpdate({ location }: Props) {
    if (this.state.hasFailed && location !== this.props.location) this.setState({ hasFailed: false });
  }

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Empty
          icon={AlertIcon}
          title="Busway may have been stopped or upgraded"
          action={<Button onClick={() => window.location.reload()}>Reload</Button>}
        />
      </Page>
    );
  }
}
