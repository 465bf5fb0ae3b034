/** Dialogs are open while they are rendered. `DialogButton` renders one on a click. */

import { Dialog as Base } from "@base-ui/react/dialog";
import { XIcon } from "@primer/octicons-react";
import { type ReactNode, useRef } from "react";
import type { ActionOptions } from "../api/queries.ts";
import { Button, IconButton } from "./button.tsx";
import { TextField } from "./fields.tsx";
import { type AnyForm, Form, useForm } from "./form.tsx";

interface DialogProps {
  readonly title: string;
  /** A panel slides in from the side, at full height. */
  readonly size?: "normal" | "wide" | "panel";
  /** A stray click outside must not throw away what was typed. */
  readonly holdsInput?: boolean;
  readonly children?: ReactNode;
  onClose(): void;
}

export function Dialog({ title, size = "normal", holdsInput, onClose, children }: DialogProps) {
  const popup = useRef<HTMLDivElement>(null);
  const firstField = () =>
    popup.current?.querySelector<HTMLElement>("form :is(input, textarea, select):enabled") ?? true;
  return (
    <Base.Root open onOpenChange={onClose} disablePointerDismissal={holdsInput}>
      <Base.Portal>
        <Base.Backdrop className="backdrop" forceRender />
        <Base.Popup ref={popup} className={`dialog ${size}`} initialFocus={firstField}>
          <div className="dialog-head">
            <Base.Title>{title}</Base.Title>
            <IconButton icon={XIcon} label="Close" onClick={onClose} />
          </div>
          <div className="dialog-body stack">{children}</div>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

interface FormDialogProps extends DialogProps {
  readonly form: AnyForm;
  readonly submitLabel: string;
  readonly isDestructive?: boolean;
  readonly canSubmit?: boolean;
}

export function FormDialog({
  form,
  submitLabel,
  isDestructive,
  canSubmit = true,
  children,
  ...dialog
}: FormDialogProps) {
  const footer = (
    <>
      <Button onClick={dialog.onClose}>Cancel</Button>
      <Button
        type="submit"
        variant={isDestructive ? "danger" : "primary"}
        isBusy={form.isPending}
        disabled={!canSubmit}
      >
        {submitLabel}
      </Button>
    </>
  );
  return (
    <Dialog holdsInput {...dialog}>
      <Form form={form} footer={footer}>
        {children}
      </Form>
    </Dialog>
  );
}

interface ConfirmProps<Result>
  extends DialogProps,
    Pick<ActionOptions<Result, unknown>, "success" | "onDone"> {
  readonly confirmLabel: string;
  /** For what cannot be undone and is large: the user must type this first. */
  readonly nameToType?: string;
  readonly isDestructive?: boolean;
  action(): Promise<Result>;
}

export function Confirm<Result>(props: ConfirmProps<Result>) {
  const { confirmLabel, nameToType, action, success, onDone, children, ...dialog } = props;
  const form = useForm({ typed: "" }, () => action(), {
    success,
    onDone(result, input) {
      dialog.onClose();
      onDone?.(result, input);
    },
  });
  const canSubmit = form.values.typed.trim() === (nameToType ?? "");
  return (
    <FormDialog isDestructive {...dialog} form={form} submitLabel={confirmLabel} canSubmit={canSubmit}>
      <div>{children}</div>
      {nameToType && <TextField {...form.field("typed")} label={`Type ${nameToType} to confirm`} />}
    </FormDialog>
  );
}
