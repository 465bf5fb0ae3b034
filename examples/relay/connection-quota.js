/**
 * The incident that made Service Bus's connection quotas known: relayed clients are refused at the 51st connection.
 * One server runs throughout. After `npm run build`: `node examples/relay/connection-quota.js`.
 */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startBusway } from "busway";
import hycoWs from "hyco-ws";
import { WebSocket } from "ws";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

// The clock is manual, so that the bill can be read without waiting.
const bus = await startBusway({ clock: "manual", quotaPreset: "original" });

async function busway(command) {
  console.log(`\n$ busway ${command}`);
  const env = { ...process.env, BUSWAY_URL: bus.url, BUSWAY_TOKEN: bus.adminToken };
  const args = [MAIN, ...command.split(" "), "--json"];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env })).stdout);
}

const { connectionString } = await bus.createNamespace({
  name: "kiosks",
  hybridConnections: [{ name: "office" }],
});
const [, host, keyName, key] = /sb:\/\/(.*?);SharedAccessKeyName=(.*?);SharedAccessKey=(.*?);/.exec(
  connectionString,
);
const address = `ws://${host}/$hc/office`;
const token = hycoWs.createRelayToken(address, keyName, key);

const listener = hycoWs.createRelayedServer({ server: `${address}?sb-hc-action=listen`, token });
await once(listener, "listening");
let connectionCount = 1;

/** Resolves to the refusal, if there is one. */
function connectKiosk() {
  const kiosk = new WebSocket(`${address}?sb-hc-action=connect`, {
    headers: { ServiceBusAuthorization: token },
  });
  return new Promise((resolve, reject) => {
    kiosk.on("open", resolve).on("error", reject);
    kiosk.on("unexpected-response", (_request, response) => resolve(response.resume().statusMessage));
  });
}

async function connectUntilRefused() {
  for (;;) {
    const refusal = await connectKiosk();
    if (refusal) {
      console.log(`${connectionCount} connections work, the listener's among them. The next is told:`);
      console.log(`  ${refusal.replace(/ TrackingId:.*/, "")}`);
      return;
    }
    connectionCount++;
  }
}

console.log("Pay as you go, under the original quotas:");
await connectUntilRefused();

await busway("namespace update kiosks --connection-pack 500");
await connectUntilRefused();
await bus.clock.advance(15 * 60_000);
const { pack, overageConnections } = await busway("usage -n kiosks");
console.log(`The pack covers ${pack}, and ${overageConnections} are charged as overage.`);

await busway("namespace update kiosks --quota-preset flat --connection-pack 5");
await connectUntilRefused();

await busway("namespace update kiosks --connection-quota 2500");
await connectUntilRefused();

listener.close();
await bus.close();
