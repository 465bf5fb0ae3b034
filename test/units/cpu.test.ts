import { expect, test, vi } from "vitest";
import { Budget } from "../../src/capacity/units/budget.ts";
import { CpuMeter } from "../../src/capacity/units/cpu-meter.ts";
import { readUnitSettings } from "../../src/capacity/units/unit-settings.ts";
import { Quotas } from "../../src/resources/quotas/quotas.ts";
import { Machine } from "./machine.ts";

const READ_CPU_MS = 0.5;

/** Namespaces on a simulated process, with connections that read as the real ones do. */
function simulate(options = {}) {
  const machine = new Machine();
  const meter = new CpuMeter(machine);
  const unitSettings = readUnitSettings({ throttle: true, ...options });
  const connections = [];

  function namespace(units) {
    const description = { name: "orders", tier: units ? "Premium" : "Standard", units };
    const owner = { description, quotas: new Quotas(description), metrics: { set() {} } };
    const budget = new Budget({ meter, unitSettings, realClock: machine }, owner);
    budget.refit();
    return budget;
  }

  /** It always has input, unless `cores` says how much it wants. */
  function connect({ cpu }, { isSender = true, cores = Number.POSITIVE_INFINITY, offThreadMs = 0 } = {}) {
    const startMs = machine.elapsedMs();
    const connection = { usedMs: 0, isHeld: false, isOpen: true, poll };
    let wakeAtMs = startMs;
    function read() {
      connection.isHeld = false;
      connection.usedMs += READ_CPU_MS;
      machine.work(READ_CPU_MS);
      machine.workOnAnotherThread(offThreadMs);
      wakeAtMs += READ_CPU_MS / cores;
      if (wakeAtMs > machine.elapsedMs()) machine.at(machine.now() + READ_CPU_MS / cores, () => {});
    }
    function poll() {
      if (connection.isHeld || !connection.isOpen || machine.elapsedMs() < wakeAtMs) return false;
      cpu.enter();
      connection.isHeld = cpu.pacer.mustWait(isSender);
      if (connection.isHeld) cpu.pacer.wait(isSender, read);
      else read();
      return true;
    }
    connections.push(connection);
    return connection;
  }

  const run = (durationMs) =>
    machine.run(durationMs, () => connections.filter(({ poll }) => poll()).length > 0);

  /** The cores that each connection gets, once things have settled. */
  async function rates() {
    await run(1500);
    const before = connections.map(({ usedMs }) => usedMs);
    await run(2000);
    return connections.map(({ usedMs }, at) => (usedMs - before[at]) / 2000);
  }

  return { machine, namespace, connect, run, rates };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number);

test.each([1, 2, 4, 8, 16])("a flood of %i units gets that many sixteenths of a core", async (units) => {
  const { namespace, connect, rates } = simulate();
  const budget = namespace(units);
  connect(budget);
  expect(((await rates())[0] * 16) / units).toBeCloseTo(1, 1);
  expect(budget.usage().cpuPercent).toBeGreaterThan(95);
});

test("other threads' time is charged to the namespace that caused it, but 16 units never wait", async () => {
  const small = simulate();
  small.connect(small.namespace(4), { offThreadMs: READ_CPU_MS });
  expect((await small.rates())[0]).toBeCloseTo(1 / 8, 2);

  const whole = simulate();
  whole.connect(whole.namespace(16), { offThreadMs: READ_CPU_MS });
  expect((await whole.rates())[0]).toBeCloseTo(1, 2);
});

test("the same load shows half the usage on twice the units, and none once it stops", async () => {
  const { machine, namespace, connect, run } = simulate();
  const budgets = [namespace(2), namespace(4)];
  const connections = budgets.map((budget) => connect(budget, { cores: 0.1 }));
  await run(2000);
  expect(budgets.map((budget) => Math.round(budget.usage().cpuPercent / 5) * 5)).toEqual([80, 40]);

  for (const connection of connections) connection.isOpen = false;
  await run(2000);
  expect(budgets.map((budget) => budget.usage().cpuPercent)).toEqual([0, 0]);
  expect(machine.timers.size).toBe(0);
});

test("a namespace looks full for as long as it pays for one costly request", async () => {
  const { machine, namespace, run } = simulate();
  const budget = namespace(1);
  budget.cpu.enter();
  machine.work(130);
  const percents = [];
  for (let sample = 0; sample < 6; sample++) {
    await run(500);
    percents.push(Math.round(budget.usage().cpuPercent));
  }
  expect(percents.slice(0, 3)).toEqual([100, 100, 100]);
  expect(percents.at(-1)).toBe(0);
});

test("bursts that wait a little, at a low usage, never get server-busy", async () => {
  const { namespace, connect, run } = simulate();
  const budget = namespace(2);
  namespace(1).addConnection({ heldBytes: 0 });
  const bursts = connect(budget);
  for (let burst = 0; burst < 30; burst++) {
    for (const [isOpen, durationMs] of [
      [true, 100],
      [false, 400],
    ] as const) {
      bursts.isOpen = isOpen;
      await run(durationMs);
      budget.admitSend(1, 0);
    }
  }
  expect(budget.usage().cpuPercent).toBeGreaterThan(15);
});

test("what the host or an embedding program does is not charged to a quiet namespace", async () => {
  const { machine, namespace } = simulate();
  const budget = namespace(1);
  await machine.run(2000, () => {
    machine.work(50);
    budget.cpu.enter();
    machine.work(0.01);
    return true;
  });
  expect(budget.usage().cpuPercent).toBeLessThan(2);
});

test("a namespace that other processes starve looks full", async () => {
  const { machine, namespace, connect, rates } = simulate();
  const budget = namespace(16);
  machine.speed = 0.2;
  connect(budget);
  expect((await rates())[0]).toBeCloseTo(0.2, 2);
  expect(budget.usage().cpuPercent).toBeGreaterThan(95);
});

test("an overloaded core is shared by units, not by connections, and both namespaces look full", async () => {
  const { namespace, connect, rates } = simulate();
  const [large, small] = [namespace(16), namespace(8)];
  connect(large);
  for (let count = 0; count < 6; count++) connect(small);
  const [ofLarge, ...ofSmall] = await rates();
  expect(ofLarge / sum(ofSmall)).toBeGreaterThan(1.8);
  expect(ofLarge / sum(ofSmall)).toBeLessThan(2.2);
  expect(ofLarge + sum(ofSmall)).toBeGreaterThan(0.85);
  expect(Math.min(large.usage().cpuPercent, small.usage().cpuPercent)).toBeGreaterThan(80);
});

test("what a namespace leaves of its share goes to the others, and all of it when it stops", async () => {
  const { namespace, connect, rates } = simulate();
  connect(namespace(16));
  const modest = connect(namespace(16), { cores: 0.1 });
  const [ofFlood, ofModest] = await rates();
  expect(ofModest).toBeCloseTo(0.1, 2);
  expect(ofFlood).toBeGreaterThan(0.75);
  modest.isOpen = false;
  expect((await rates())[0]).toBeCloseTo(1, 2);
});

test("a namespace without units has no budget, and the weight of one unit on an overloaded core", async () => {
  const { namespace, connect, rates } = simulate();
  const standard = namespace(undefined);
  connect(standard);
  expect((await rates())[0]).toBeCloseTo(1, 2);
  expect(standard.usage().cpuPercent).toBeUndefined();
  connect(namespace(16));
  await rates();
  expect((await rates())[0]).toBeLessThan(1 / 16);
});

test("receivers go before a flood of senders, and a long drain does not shut the senders out", async () => {
  const { namespace, connect, rates } = simulate();
  const budget = namespace(1);
  connect(budget, { isSender: false, cores: 0.03 });
  for (let count = 0; count < 20; count++) connect(budget);
  const [ofReceiver, ...ofSenders] = await rates();
  expect(ofReceiver).toBeCloseTo(0.03, 2);
  expect(ofReceiver + sum(ofSenders)).toBeCloseTo(1 / 16, 2);

  connect(budget, { isSender: false });
  const draining = await rates();
  expect(sum(draining.slice(1, -1))).toBeGreaterThan(0.01);
  expect(sum(draining)).toBeCloseTo(1 / 16, 2);
});

test("beside a connected neighbour, a flood never runs for long, not even on its savings", async () => {
  const { machine, namespace, connect, run } = simulate();
  namespace(1).addConnection({ heldBytes: 0 });
  const flood = connect(namespace(4));
  await run(20);
  expect(flood.usedMs).toBeLessThan(20 / 4 + 5);
  expect(machine.idleMs()).toBeGreaterThan(10);
});

test("the host hears once that messages flow", () => {
  const onFirstLoad = vi.fn();
  const meter = new CpuMeter(new Machine(), onFirstLoad);
  meter.noteCommitted(15 * 2 ** 20);
  expect(onFirstLoad).not.toHaveBeenCalled();
  meter.noteCommitted(2 ** 20);
  meter.noteCommitted(2 ** 20);
  expect(onFirstLoad).toHaveBeenCalledOnce();
});

test("the operator's size of a unit counts", async () => {
  const { namespace, connect, rates } = simulate({ unitCpu: "10%" });
  connect(namespace(2));
  expect((await rates())[0]).toBeCloseTo(0.2, 2);
});

test("without throttling, usage is measured and nothing waits or is refused", async () => {
  const { namespace, connect, rates } = simulate({ throttle: false });
  const budget = namespace(1);
  connect(budget);
  expect((await rates())[0]).toBeCloseTo(1, 2);
  expect(budget.usage().cpuPercent).toBe(100);
});

test("server-busy comes after ten seconds of back-pressure, in spells, and ends with the flood", async () => {
  const { namespace, connect, run } = simulate();
  const budget = namespace(1);
  const flood = connect(budget);
  const send = () => budget.admitSend(1, 0);
  await run(9900);
  expect(send).not.toThrow();
  await run(1100);
  expect(send).toThrow(/Error code : 50002.*CPU budget of its 1 messaging unit.*update orders --units 2/);
  expect(() => budget.admitSend(1, 0, false)).not.toThrow();
  await run(2000);
  expect(send).not.toThrow();
  await run(10_000);
  expect(send).toThrow("50002");
  flood.isOpen = false;
  await run(1000);
  expect(send).not.toThrow();
});
