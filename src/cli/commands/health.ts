import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { commandErrors } from "../../errors/host.ts";
import { printResult } from "./support.ts";

const RETRY_MS = 100;

export function addHealthCommand(program: Command): void {
  const command = program
    .command("health")
    .description("exit with 0 if the server is serving, for containers and scripts")
    .option("--wait <seconds>", "keep asking for this long, while it starts", "0")
    .action(async ({ wait }) => {
      if (!/^\d+$/.test(wait)) throw commandErrors.usage("--wait takes a whole number of seconds.");
      await untilHealthy(performance.now() + Number(wait) * 1000);
      await printResult(command, { status: "healthy" }, () => "healthy\n");
    });
}

async function untilHealthy(deadlineMs: number): Promise<void> {
  const { checkHealth } = await import("../find-server.ts");
  for (;;) {
    try {
      return await checkHealth();
    } catch (error) {
      if (performance.now() >= deadlineMs) throw error;
      await sleep(RETRY_MS);
    }
  }
}
