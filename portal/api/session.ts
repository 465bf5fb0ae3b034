/**
 * The admin token. It lasts as long as the tab: a later program on the same port must not find it in
 * local storage. Open tabs share it, so that a link opened in a new one needs no second sign-in.
 */

import { createStore } from "../store.ts";

type Note = { kind: "wanted" } | { kind: "offered"; token: string } | { kind: "signedOut" };

const KEY = "busway.token";
const otherTabs = new BroadcastChannel(KEY);
const tell = (note: Note) => otherTabs.postMessage(note);

/** With no token the server is still asked, since it may need none. */
export const session = createStore({ token: sessionStorage.getItem(KEY) ?? "", isRefused: false });

export function startSession(): void {
  takeTokenFromLink();
  addEventListener("hashchange", takeTokenFromLink);
  otherTabs.onmessage = ({ data: note }: MessageEvent<Note>) => {
    const { token, isRefused } = session.get();
    const isSignedIn = token !== "" && !isRefused;
    if (note.kind === "wanted" && isSignedIn) tell({ kind: "offered", token });
    if (note.kind === "offered" && !isSignedIn) signIn(note.token);
    if (note.kind === "signedOut") forgetToken();
  };
  if (session.get().token === "") tell({ kind: "wanted" });
}

export function signIn(token: string): void {
  sessionStorage.setItem(KEY, token);
  session.set({ token, isRefused: false });
}

export function signOut(): void {
  forgetToken();
  tell({ kind: "signedOut" });
}

export function noteRefusal(token: string): void {
  const current = session.get();
  if (token !== current.token || current.isRefused) return;
  sessionStorage.removeItem(KEY);
  session.set({ token, isRefused: true });
}

export function tokenInLink(link: string): string | null {
  return new URLSearchParams(link.split("#")[1]).get("token");
}

function forgetToken(): void {
  sessionStorage.removeItem(KEY);
  session.set({ token: "", isRefused: true });
}

function takeTokenFromLink(): void {
  const token = tokenInLink(location.hash);
  if (token === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  signIn(token);
}
