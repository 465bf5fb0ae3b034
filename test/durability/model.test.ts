import { afterEach, expect, test, vi } from "vitest";
import { Sender } from "../../src/broker/sender.ts";
import { Block } from "../../src/broker/storage/block.ts";
import { simulate } from "./simulation.ts";

const SEED_COUNT = Number(process.env.BUSWAY_SEEDS ?? 12);
const SEEDS = Array.from({ length: SEED_COUNT }, (_, at) => at + 1);

afterEach(() => vi.restoreAllMocks());

test.each(SEEDS)("random work, slow reads, failed commits and crashes lose nothing: seed %i", simulate);

async function simulateAll() {
  for (const seed of SEEDS) await simulate(seed);
}

test("the model catches a send that is accepted before its commit", async () => {
  const { send } = Sender.prototype;
  vi.spyOn(Sender.prototype, "send").mockImplementation(function (messages, done) {
    send.call(this, messages, () => {});
    done();
  });
  await expect(simulateAll()).rejects.toThrow(/vanished/);
});

test("the model catches a body that is never released", async () => {
  vi.spyOn(Block.prototype, "release").mockImplementation(() => {});
  await expect(simulateAll()).rejects.toThrow(/reference counts|usage records/);
});
