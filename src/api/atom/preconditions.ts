/** What `If-Match` means: without it a PUT creates, and with it a PUT replaces. */

import { atomErrors } from "../../errors/http.ts";
import { type Call, headerOf } from "../http/call.ts";

/** `currentTag` is undefined when nothing is at the path. */
export function checkPut(call: Call, path: string, currentTag: string | undefined): void {
  const isUpdate = headerOf(call, "If-Match") !== undefined;
  if (currentTag === undefined) {
    if (isUpdate) throw atomErrors.nothingToUpdate();
    return;
  }
  if (!isUpdate) throw atomErrors.alreadyExists(path);
  checkTag(call, path, currentTag);
}

export function checkDelete(call: Call, path: string, currentTag: string | undefined): void {
  if (currentTag === undefined) throw atomErrors.nothingToDelete();
  checkTag(call, path, currentTag);
}

function checkTag(call: Call, path: string, currentTag: string): void {
  // Azure's tags have no quotes, so code written for it may add or drop them.
  const unquoted = (tag: string) => tag.trim().replaceAll('"', "");
  const tags = (headerOf(call, "If-Match") ?? "*").split(",").map(unquoted);
  if (!tags.includes("*") && !tags.includes(unquoted(currentTag))) throw atomErrors.staleTag(path);
}
