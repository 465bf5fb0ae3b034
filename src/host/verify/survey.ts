/** Reads every record of a data file, and says in a user's words what is damaged. */

import { isIntact } from "../../store/checksum.ts";
import { type LmdbFile, PREFIX_BYTES } from "../../store/lmdb-file.ts";
import { type Fault, Walk } from "../../store/lmdb-walk.ts";
import type { Key, SnapshotRecord } from "../../store/store.ts";
import { REGISTRY_KEYSPACE_ID } from "../registry.ts";

export interface Finding {
  /** Undefined for damage to the file's own structure. */
  readonly keyspaceId?: number;
  readonly text: string;
}

/** By a key's first letter. */
const SUBJECTS: Record<string, string> = {
  A: "autoscale's records",
  H: "a hybrid connection",
  M: "the history of metrics",
  e: "an entity",
  f: "a rule",
  n: "an entity's counts",
  r: "messages' places in a queue",
  s: "a session's state",
  u: "duplicate detection's memory",
  y: "a large message",
  z: "message bodies",
};

function split(key: Key): { keyspaceId: number; key: Key } {
  const prefix = Buffer.from(key.slice(0, PREFIX_BYTES).padEnd(PREFIX_BYTES, "\0"), "latin1");
  return { keyspaceId: prefix.readUInt32BE(), key: key.slice(PREFIX_BYTES) };
}

function subjectOf({ keyspaceId, key }: ReturnType<typeof split>): string {
  if (keyspaceId === REGISTRY_KEYSPACE_ID) return "the host's namespaces, secrets or deployments";
  return SUBJECTS[key.charAt(0)] ?? "an index";
}

function describeFault({ page, problem, lost }: Fault): Finding {
  const text = `At page ${page}, ${problem}.`;
  if (!lost) return { text };
  const [from, to] = [split(lost.from), split(lost.to ?? "")];
  if (lost.to === undefined || from.keyspaceId !== to.keyspaceId) {
    return { text: `${text} Records of any kind may be lost.` };
  }
  const [first, last] = [from.key.charAt(0), to.key.charAt(0)];
  const letters = [first, ...Object.keys(SUBJECTS).filter((letter) => letter > first && letter <= last)];
  const subjects = new Set(letters.map((key) => subjectOf({ keyspaceId: from.keyspaceId, key })));
  return { keyspaceId: from.keyspaceId, text: `${text} It held some of: ${[...subjects].join("; ")}.` };
}

/** Yields the sound records, and adds to `findings` as it goes. */
export function* survey(file: LmdbFile, findings: Finding[]): Generator<SnapshotRecord> {
  // When a page is both free and in a tree, a tree that is otherwise whole is to be believed.
  const trial = new Walk(file);
  for (const _record of trial.records());
  const walk = new Walk(file, { shunsFreePages: trial.faults.some(({ lost }) => lost) });
  for (const record of walk.records()) {
    const name = split(record.key);
    const value = record.value();
    if (isIntact(name.key, value)) yield { ...name, value };
    else findings.push({ keyspaceId: name.keyspaceId, text: `A record is damaged: ${subjectOf(name)}.` });
  }
  if (walk.isTruncated) findings.unshift({ text: "The end of data.mdb is cut off." });
  for (const fault of walk.faults) findings.push(describeFault(fault));
}
