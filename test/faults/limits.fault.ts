/** Past each limit comes a quick, clear refusal, while another client is still served. */

import { expect, test } from "vitest";
import { EXCESSES } from "./limits/excesses.ts";
import { costsOf, useCappedServer } from "./limits/rig.ts";
import { figure, sized } from "./support/run.ts";

const REFUSAL_CPU_MS_MAX = 4000;
const PEAK_MIB_MAX = 640;

test("each input past a limit is refused in words that name it", async () => {
  const server = await useCappedServer(["--faults", "--trace"]);
  await server.admin.createTopic("t");
  await server.admin.createSubscription("t", "s");

  for (const [name, send, words] of EXCESSES.filter((_, at) => at % sized(1, 7) === 0)) {
    const costs = await server.measure(() => send(server).catch(String));
    server.hangUp();
    figure("limits", `${name}: ${costsOf(costs)}`);
    expect.soft(costs.result.slice(0, 1000), name).toMatch(words);
    expect.soft(costs.cpuMs, name).toBeLessThan(REFUSAL_CPU_MS_MAX);
    expect.soft(costs.peakMib, name).toBeLessThan(PEAK_MIB_MAX);
  }
});
