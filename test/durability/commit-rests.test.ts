import { expect, test } from "vitest";
import { CommitRests, REST_MS } from "../../src/broker/storage/commit-rests.ts";

/** Commits for three seconds. `waitersAfter` is given the time since the last commit began. */
function run({ commitMs, waitersAfter }) {
  const rests = new CommitRests();
  const totals = { commits: 0, waiters: 0 };
  for (let nowMs = 5000, lastMs = nowMs - commitMs; nowMs < 8000; nowMs += commitMs) {
    if (rests.isResting) nowMs += REST_MS;
    const waiters = waitersAfter(nowMs - lastMs);
    rests.noteCommit(Math.floor(nowMs), waiters);
    lastMs = nowMs;
    totals.commits++;
    totals.waiters += waiters;
  }
  return totals;
}

test("a load that comes at its own pace gets a quarter of the commits", () => {
  const { commits } = run({ commitMs: 0.25, waitersAfter: (gapMs) => gapMs * 20 });
  expect(commits).toBeLessThan(3000 / 0.25 / 4);
});

test("a pause in the load is not blamed on the rests", () => {
  const rests = new CommitRests();
  for (const startMs of [5000, 5300]) {
    for (let nowMs = startMs; nowMs < startMs + 45; nowMs += 0.25) rests.noteCommit(Math.floor(nowMs), 5);
    expect(rests.isResting).toBe(true);
  }
});

test.each([0.125, 0.25, 0.5, 0.625, 0.875, 2])(
  "clients that wait for each commit of %f ms keep their rate",
  (commitMs) => {
    const { waiters } = run({ commitMs, waitersAfter: () => 8 });
    expect(waiters).toBeGreaterThan(0.98 * 8 * (3000 / commitMs));
  },
);
