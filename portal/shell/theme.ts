import { createStore } from "../store.ts";

export type Theme = "light" | "dark";

const KEY = "busway.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (systemIsDark.matches ? "dark" : "light");

export const theme = createStore<Theme>("light");

export function applyTheme(): void {
  const chosen = localStorage.getItem(KEY);
  const current = chosen === "light" || chosen === "dark" ? chosen : systemTheme();
  document.documentElement.dataset.theme = current;
  theme.set(current);
}

/** Choosing the system's own theme goes back to following the system. */
export function toggleTheme(): void {
  const next = theme.get() === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, next);
  applyTheme();
}

systemIsDark.addEventListener("change", applyTheme);
