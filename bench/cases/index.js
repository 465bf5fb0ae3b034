/** A case is `{ name, summary, table, run(bench) }`; `run` resolves to its figures. */

import { administration } from "./administration.js";
import { autoscaleDecision } from "./autoscale.js";
import { backlog, spaceReuse } from "./backlog.js";
import { clusterRates, failover, steadyLoad } from "./cluster.js";
import { connections } from "./connections.js";
import { diskSync } from "./disk-sync.js";
import { doorCases } from "./doors.js";
import { idleQueues } from "./idle-queues.js";
import { deferred, duplicates, scheduled, sessions } from "./indexes.js";
import { kitCost, kitMemory, kitSpeed } from "./kit.js";
import { largeMessage } from "./large-message.js";
import { latency } from "./latency.js";
import { launch } from "./launch.js";
import { metering } from "./metering.js";
import { portal, portalAtScale } from "./portal.js";
import { protocols } from "./protocols.js";
import { rateCases } from "./rates.js";
import { relayCases } from "./relay.js";
import { sdk } from "./sdk.js";
import { simulation } from "./simulation.js";
import { deployment } from "./templates.js";
import { correlationRules, fanOut, sqlRules } from "./topics.js";
import { scalingQuality, tuningSpeed } from "./tuning.js";
import { floodingNeighbour, proportionalUnits, sharedCore } from "./units.js";

export const GROUPS = {
  queues: [...rateCases, launch, backlog, spaceReuse, latency, diskSync, sdk],
  interfaces: [...doorCases, protocols, administration],
  scale: [
    fanOut,
    correlationRules,
    sqlRules,
    sessions,
    scheduled,
    deferred,
    duplicates,
    idleQueues,
    largeMessage,
  ],
  capacity: [proportionalUnits, floodingNeighbour, sharedCore, metering, connections],
  cluster: [failover, clusterRates],
  endurance: [steadyLoad],
  templates: [deployment],
  autoscale: [autoscaleDecision, simulation, tuningSpeed, scalingQuality],
  kit: [kitSpeed, kitMemory, kitCost],
  relay: relayCases,
  browser: [portal, portalAtScale],
};

/** The cases that have these names or are in these groups; without names, all. */
export function selectCases(names = Object.keys(GROUPS)) {
  const all = Object.values(GROUPS).flat();
  const chosen = names.flatMap((name) => {
    const cases = Object.hasOwn(GROUPS, name) ? GROUPS[name] : all.filter((each) => each.name === name);
    if (cases.length === 0) throw new Error(`There is no case or group "${name}". --list shows them.`);
    return cases;
  });
  return [...new Set(chosen)];
}
