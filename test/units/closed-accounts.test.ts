import { expect, test } from "vitest";
import { CpuMeter } from "../../src/capacity/units/cpu-meter.ts";

test("a lasting overload does not hold on to a namespace that has closed", async () => {
  let nowMs = 0;
  const meter = new CpuMeter({ elapsedMs: () => nowMs, cpuMs: () => nowMs, idleMs: () => 0, coreCount: 1 });
  const newAccount = () => {
    const shares = [];
    const setShare = (cores) => shares.push(cores);
    return { units: 1, isClosed: false, shares, setShare, takeWasHeld: () => true, spend() {}, record() {} };
  };
  const [closing, ...staying] = [newAccount(), newAccount(), newAccount()];
  function workOneWindow(accounts) {
    for (const [at, account] of accounts.entries()) meter.addWeight(account, 10 + at * 30);
    nowMs += 100;
    meter.checkpoint();
  }
  for (let window = 0; window < 5; window++) workOneWindow([closing, ...staying]);
  closing.isClosed = true;
  meter.forget(closing);
  closing.shares.length = 0;
  workOneWindow([closing, ...staying]);

  expect(staying[0].shares.at(-1)).toBeLessThan(Number.POSITIVE_INFINITY);
  expect(closing.shares).toEqual([]);
});
