import type { Notice } from "./notices.ts";

/** Why a notice did not arrive. */
export interface Failure {
  /** It never quotes a server's reply or a URL, since either may hold a secret. */
  readonly cause: string;
  /** What is worth trying again, if anything is. */
  readonly retry?: Notice;
}

export function codeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === "string" && /^\w+$/.test(code) ? code : "unknown error";
}
