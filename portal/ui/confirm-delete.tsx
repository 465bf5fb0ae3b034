import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { api } from "../api/client.ts";
import { Confirm } from "./dialog.tsx";

interface ConfirmDeleteProps {
  readonly name: string;
  /** Its address in the host API. */
  readonly href: string;
  /** Where to go afterwards, since its own page is gone. */
  readonly nextPath: string;
  readonly asksForName?: boolean;
  readonly children: ReactNode;
  onClose(): void;
}

/** Deletes what the page is about. */
export function ConfirmDelete({ name, href, nextPath, asksForName = true, ...dialog }: ConfirmDeleteProps) {
  const [, navigate] = useLocation();
  return (
    <Confirm
      {...dialog}
      title={`Delete ${name}?`}
      confirmLabel="Delete"
      nameToType={asksForName ? name : undefined}
      action={() => api.delete(href)}
      success={`Deleted ${name}.`}
      onDone={() => navigate(nextPath)}
    />
  );
}
