import { changeRule, createOrDelete, update } from "./administering.ts";
import { attach, grant } from "./links.ts";
import { peek, purge, receive, receiveDeferred, resubmit } from "./receiving.ts";
import { cancel, schedule, send, transact } from "./sending.ts";
import { getState, renewSession, setState } from "./sessions.ts";
import { renew, settle } from "./settling.ts";

/** What a client may do next, and how often. */
export const ACTIONS = [
  [18, send],
  [3, schedule],
  [3, cancel],
  [9, transact],
  [16, attach],
  [16, grant],
  [24, receive],
  [6, receiveDeferred],
  [70, settle],
  [4, renew],
  [8, setState],
  [6, getState],
  [2, renewSession],
  [4, peek],
  [1, purge],
  [1, resubmit],
  [4, update],
  [1, changeRule],
  [2, createOrDelete],
];
