/** Commits of all this node's keyspaces, in groups: one round trip and one sync for each group. */

import { LeaseLost } from "../../errors/postgres.ts";
import { GroupCommit } from "../group-commit.ts";
import type { Key, Writes } from "../store.ts";
import type { Connections } from "./connections.ts";
import type { Leases, Tenure } from "./leases.ts";
import { packWrites } from "./packing.ts";
import type { Vacuum } from "./vacuum.ts";

interface Commit {
  readonly tenure: Tenure;
  readonly writes: Writes;
  isAccepted: boolean;
}

type Group = Map<Tenure, Map<Key, Buffer | undefined>>;

const COMMIT = { name: "commit", text: "CALL busway.commit_group($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL)" };

export class Writer {
  readonly #connections: Connections;
  readonly #leases: Leases;
  readonly #vacuum: Vacuum;
  readonly #commits = new GroupCommit<Commit>((commits) => this.#transact(commits));

  constructor(connections: Connections, leases: Leases, vacuum: Vacuum) {
    this.#vacuum = vacuum;
    this.#connections = connections;
    this.#leases = leases;
  }

  async commit(tenure: Tenure, writes: Writes): Promise<void> {
    const commit = { tenure, writes: new Map(writes), isAccepted: false };
    await this.#commits.commit([commit]);
    if (!commit.isAccepted) throw new LeaseLost();
  }

  idle(): Promise<void> {
    return this.#commits.idle();
  }

  async #transact(commits: readonly Commit[]): Promise<void> {
    const current = commits.filter(({ tenure }) => this.#leases.isCurrent(tenure));
    if (current.length === 0) return;
    const group = merge(current);
    for (const tenure of group.keys()) {
      if (tenure.isInDoubt) await this.#leases.settle(tenure);
    }
    const accepted = await this.#send(group);
    for (const commit of current) {
      commit.isAccepted = accepted.includes(String(commit.tenure.keyspaceId));
      if (!commit.isAccepted) this.#leases.end(commit.tenure);
      for (const value of commit.writes.values()) this.#vacuum.countWrite(value?.length ?? 0);
    }
  }

  async #send(group: Group): Promise<string[]> {
    const values = [this.#leases.nodeId, ...parametersOf(group)];
    try {
      const [row] = await this.#connections.query<{ accepted: string[] }>(COMMIT, values);
      return row?.accepted ?? [];
    } catch (error) {
      for (const tenure of group.keys()) {
        tenure.epoch++;
        tenure.isInDoubt = true;
      }
      throw error;
    }
  }
}

/** One statement may touch a row only once, so the last write of each key stands for all. */
function merge(commits: readonly Commit[]): Group {
  const group: Group = new Map();
  for (const { tenure, writes } of commits) {
    const merged = group.get(tenure) ?? new Map();
    for (const [key, value] of writes) merged.set(key, value);
    group.set(tenure, merged);
  }
  return group;
}

function parametersOf(group: Group): unknown[] {
  const tenures = [...group.keys()];
  const writes = [...group].flatMap(([{ keyspaceId }, merged]) =>
    Array.from(merged, ([key, value]) => ({ keyspaceId, key, value })),
  );
  return [
    tenures.map(({ keyspaceId }) => keyspaceId),
    tenures.map(({ fence }) => fence),
    tenures.map(({ epoch }) => epoch),
    ...packWrites(writes),
  ];
}
