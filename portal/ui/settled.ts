import { useEffect, useState } from "react";

const PAUSE_MS = 200;

/** The value as it was at the last pause in its changes, so that typing does not ask the server at each key. */
export function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
