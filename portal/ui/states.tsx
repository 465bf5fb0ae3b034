/** What a view shows in place of its data, or beside it. */

import { AlertIcon, CheckCircleIcon, type Icon, InboxIcon, InfoIcon } from "@primer/octicons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatNumber } from "../format.ts";
import { Button } from "./button.tsx";

export type Tone = "neutral" | "info" | "success" | "warning" | "danger";

const ICONS = {
  neutral: InfoIcon,
  info: InfoIcon,
  success: CheckCircleIcon,
  warning: AlertIcon,
  danger: AlertIcon,
};

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

/** A zero recedes, and a count that should be zero stands out. */
export function Count({ value, isAlarming }: { value: number; isAlarming?: boolean }) {
  const emphasis = isAlarming ? "alarming" : undefined;
  return <span className={value === 0 ? "muted" : emphasis}>{formatNumber(value)}</span>;
}

export function Notice({ tone = "info", children }: { tone?: Tone; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

interface EmptyProps {
  readonly icon?: Icon;
  readonly title: string;
  readonly action?: ReactNode;
  readonly children?: ReactNode;
}

export function Empty({ icon: Icon = InboxIcon, title, action, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon size={24} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

/** When a refresh fails the last data stays, so that a restart of the server loses nothing typed. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch(): unknown };
  children(data: Data): ReactNode;
}) {
  const { data, error, refetch } = query;
  if (data !== undefined && error?.code !== "notFound") {
    return (
      <>
        {error && (
          <div className="stale">
            <Notice tone="warning">{error.message} What is shown may be out of date.</Notice>
          </div>
        )}
        {children(data)}
      </>
    );
  }
  if (!error) return <Loading />;
  return (
    <div role="alert">
      <Empty
        icon={AlertIcon}
        title={error.code === "notFound" ? "Not found" : "This could not be loaded"}
        action={<Button onClick={() => refetch()}>Try again</Button>}
      >
        {error.message}
      </Empty>
    </div>
  );
}
