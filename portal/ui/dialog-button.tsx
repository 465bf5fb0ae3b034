import { type ReactNode, useState } from "react";
import { Button, type ButtonProps, IconButton } from "./button.tsx";

interface Props extends ButtonProps {
  /** With an icon and no children, this names the button. */
  readonly label?: string;
  dialog(close: () => void): ReactNode;
}

export function DialogButton({ dialog, label, icon, ...button }: Props) {
  const [isOpen, setOpen] = useState(false);
  const shared = { ...button, "aria-haspopup": "dialog", onClick: () => setOpen(true) } as const;
  return (
    <>
      {label && icon ? (
        <IconButton {...shared} icon={icon} label={label} />
      ) : (
        <Button {...shared} icon={icon} />
      )}
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}
