import { AlertIcon, CheckCircleIcon, XIcon } from "@primer/octicons-react";
import { createPortal } from "react-dom";
import { createStore } from "../store.ts";
import { IconButton } from "./button.tsx";

interface Toast {
  readonly id: number;
  readonly text: string;
  readonly tone: "success" | "warning" | "danger";
}

const SHOWN_MS = 5000;
const SHOWN_MAX = 3;
const toasts = createStore<readonly Toast[]>([]);
let lastId = 0;

/** Good news goes by itself, or with the next. Bad news stays until it is dismissed. */
export function toast(text: string, tone: Toast["tone"] = "success"): void {
  const id = ++lastId;
  toasts.set(
    [...toasts.get().filter((shown) => shown.tone === "danger"), { id, text, tone }].slice(-SHOWN_MAX),
  );
  if (tone === "success") setTimeout(dismiss, SHOWN_MS, id);
}

function dismiss(id: number): void {
  toasts.set(toasts.get().filter((shown) => shown.id !== id));
}

/** Outside the root, so that they lie above a dialog. */
export function Toasts() {
  return createPortal(
    <div className="toasts" aria-live="polite">
      {toasts.useValue().map(({ id, text, tone }) => (
        <div key={id} className={`toast ${tone}`}>
          {tone === "success" ? <CheckCircleIcon /> : <AlertIcon />}
          <span>{text}</span>
          <IconButton icon={XIcon} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>,
    document.body,
  );
}
