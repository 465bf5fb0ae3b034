import type { Icon } from "@primer/octicons-react";
import type { ComponentProps } from "react";

export interface ButtonProps extends ComponentProps<"button"> {
  readonly variant?: "plain" | "primary" | "danger" | "quiet";
  readonly icon?: Icon;
  /** Ignores clicks but keeps the focus, which a disabled button would lose. */
  readonly isBusy?: boolean;
}

export function Button({
  variant = "plain",
  icon: Icon,
  isBusy,
  className = "",
  children,
  onClick,
  ...rest
}: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${variant} ${className}`}
      aria-disabled={isBusy || undefined}
      onClick={isBusy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: ButtonProps & { icon: Icon; label: string }) {
  return (
    <Button variant="quiet" className={`icon-only ${className}`} aria-label={label} title={label} {...rest} />
  );
}
