import { ChevronLeftIcon, ChevronRightIcon } from "@primer/octicons-react";
import { type ReactNode, useState } from "react";
import { formatNumber } from "../format.ts";
import { IconButton } from "./button.tsx";

interface PagerProps {
  readonly skip: number;
  readonly pageSize: number;
  readonly total: number;
  onChange(skip: number): void;
}

export function Pager({ skip, pageSize, total, onChange }: PagerProps) {
  if (skip === 0 && total <= pageSize) return null;
  const last = Math.min(skip + pageSize, total);
  return (
    <div className="pager">
      <span className="muted">
        {formatNumber(Math.min(skip + 1, last))}–{formatNumber(last)} of {formatNumber(total)}
      </span>
      <IconButton
        icon={ChevronLeftIcon}
        label="Previous page"
        disabled={skip === 0}
        onClick={() => onChange(Math.max(skip - pageSize, 0))}
      />
      <IconButton
        icon={ChevronRightIcon}
        label="Next page"
        disabled={last === total}
        onClick={() => onChange(skip + pageSize)}
      />
    </div>
  );
}

interface CursorPagerProps {
  /** Where this page starts: the empty text on the first. */
  readonly from: string;
  readonly next: string | undefined;
  readonly children?: ReactNode;
  onChange(from: string): void;
}

/** For lists that can only be read onwards. From a page that was linked to, back is the first. */
export function CursorPager({ from, next, onChange, children }: CursorPagerProps) {
  const [cameFrom] = useState(() => new Map<string, string>());
  if (from === "" && next === undefined && !children) return null;
  function goOn(to: string) {
    cameFrom.set(to, from);
    onChange(to);
  }
  return (
    <div className="pager">
      {children}
      <IconButton
        icon={ChevronLeftIcon}
        label="Previous page"
        disabled={from === ""}
        onClick={() => onChange(cameFrom.get(from) ?? "")}
      />
      <IconButton
        icon={ChevronRightIcon}
        label="Next page"
        disabled={next === undefined}
        onClick={() => goOn(next as string)}
      />
    </div>
  );
}
