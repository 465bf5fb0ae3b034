import { SearchIcon } from "@primer/octicons-react";
import { useEffect, useEffectEvent, useState } from "react";

const PAUSE_MS = 200;

/** Reports what was typed once the typing pauses. */
export function Search({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(text: string): void;
}) {
  const [typed, setTyped] = useState<string>();
  const report = useEffectEvent((text: string) => {
    onChange(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => report(typed), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div className="search">
      <SearchIcon />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </div>
  );
}
