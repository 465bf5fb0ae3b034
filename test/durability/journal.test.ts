import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Journal } from "../../src/broker/storage/journal.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";

function newJournal() {
  const commitSizes = [];
  const keyspace = { commit: async (writes) => void commitSizes.push(writes.size) };
  const journal = new Journal({ keyspace, realClock: new ManualClock(0), onReleased() {}, onFailure() {} });
  let nextKey = 0;

  function write() {
    journal.put(`key${nextKey++}`, Buffer.from("value"));
    return journal.committed();
  }

  async function writeOneEachTurn(count) {
    const committed = [];
    for (let turn = 0; turn < count; turn++) {
      committed.push(write());
      await nextTurn();
    }
    await Promise.all(committed);
  }

  return { commitSizes, write, writeOneEachTurn };
}

test("a lone client's commit waits for no company", async () => {
  const { commitSizes, write, writeOneEachTurn } = newJournal();
  await Promise.all([write(), write()]);
  await writeOneEachTurn(3);
  expect(commitSizes).toEqual([2, 1, 1, 1]);
});

test("after a shared commit, the next gathers while turns bring more, but not for long", async () => {
  const { commitSizes, write, writeOneEachTurn } = newJournal();
  await Promise.all([write(), write(), write(), write()]);
  await writeOneEachTurn(6);
  expect(commitSizes).toEqual([4, 4, 2]);
});
