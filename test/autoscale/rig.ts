/** A host whose clock is the test's, on a store that outlives it. */

import { expect } from "vitest";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { faultyStore, hostApi, useHost } from "../host/support.ts";
import { MINUTE } from "./support.ts";

const HOUR = 60 * MINUTE;

export async function useRig(options = {}, startMs = Math.floor(Date.now() / HOUR) * HOUR) {
  const clock = new ManualClock(startMs);
  const store = faultyStore();
  const logged = [];
  const note = (fields, message) =>
    logged.push(JSON.stringify({ ...fields, err: fields.err?.stack, message }));
  const log = { info: note, warn: note, error: note };
  const start = () => useHost({ queues: [{ name: "orders" }], log, ...options }, { store, realClock: clock });

  const rig = {
    clock,
    store,
    logged,
    startMs,
    host: await start(),
    call: (method, path, body = undefined) =>
      hostApi({ port: rig.host.port, adminToken: rig.host.adminToken.current })(
        method,
        `/namespaces${path}`,
        body,
      ),
    /** A call within the default namespace, which must succeed. */
    async ask(method, path, body = undefined) {
      const reply = await rig.call(method, `/busway${path}`, body);
      expect(reply).toMatchObject({ status: 200 });
      return reply.body;
    },
    put: (profiles, more = {}) => rig.ask("PUT", "/autoscale", { profiles, ...more }),
    history: async (query = "") => (await rig.ask("GET", `/autoscale/history${query}`)).toReversed(),
    units: (name = "busway") => rig.host.namespaces.get(name).description.units,
    pass: (minutes) => clock.advance(minutes * MINUTE),
    minuteOf: (time) => (Date.parse(time) - startMs) / MINUTE,
    async restart(whileDown = () => {}) {
      await rig.host.close();
      await whileDown();
      rig.host = await start();
    },
  };
  await rig.ask("PATCH", "", { units: 1 });
  return rig;
}
