/** One administrative request at a time through each interface, on a large namespace and a small one. */

import { queue, several } from "../harness/entities.js";
import { counted, figure, reading } from "../harness/figures.js";
import { adminClient, keyClient, repeating } from "../harness/http-client.js";

const ATOM_QUEUE = {
  contentType: "application/atom+xml",
  body: `<entry xmlns="http://www.w3.org/2005/Atom"><content type="application/xml">
    <QueueDescription xmlns="http://schemas.microsoft.com/netservices/2010/10/servicebus/connect"/>
    </content></entry>`,
};
const JSON_QUEUE = { contentType: "application/json", body: '{"properties":{}}' };
const GROUP = "/subscriptions/5b1c6a52-7a0e-4c57-9d54-0f6e3c1d2a99/resourceGroups/busway";
const NAMESPACE = `${GROUP}/providers/Microsoft.ServiceBus/namespaces/bench`;

function operationsOn(busway) {
  const withKey = keyClient(busway);
  const withToken = adminClient(busway);
  const atom = (method, path, content) => withKey(method, `${path}?api-version=2021-05&$top=100`, content);
  const arm = (method, path, content) =>
    withToken(method, `${NAMESPACE}/${path}?api-version=2024-01-01&$top=100`, content);
  return {
    "Atom: get a queue": () => atom("GET", "queue7"),
    "Atom: list 100 queues": () => atom("GET", "$Resources/Queues"),
    "Atom: create and delete a queue": () => atom("PUT", "new", ATOM_QUEUE).then(() => atom("DELETE", "new")),
    "Resource Manager: get a queue": () => arm("GET", "queues/queue7"),
    "Resource Manager: list 100 queues": () => arm("GET", "queues"),
    "Resource Manager: create and delete a queue": () =>
      arm("PUT", "queues/new", JSON_QUEUE).then(() => arm("DELETE", "queues/new")),
    "Prometheus: scrape": () => withToken("GET", "metrics"),
    "`busway queue show`": () => busway.command("queue", "show", "queue7"),
    "`busway queue list`": () => busway.command("queue", "list"),
  };
}

function timeOf({ runs }, queueCount) {
  return reading(
    runs.map(({ rate }) => 1000 / rate),
    counted(queueCount, "queue"),
  );
}

export const administration = {
  name: "administration",
  summary: "Atom, Resource Manager, Prometheus and the command line, with 9,000 queues and with 100",
  table: "Administration",
  async run(bench) {
    const queueCounts = [bench.scaled(9000, 100), 100];
    const sides = [];
    for (const count of queueCounts) {
      const queues = several(count, (index) => queue(`queue${index}`, { MaxSizeInMegabytes: 1024 }));
      const busway = await bench.startBusway({ queues });
      sides.push(Object.entries(operationsOn(busway)).map(([name, call]) => repeating(name, busway, call)));
    }
    // One at a time settles sooner than a flow of messages does.
    const brief = (each) => ({ ...each, measure: (runMs) => each.measure(runMs / 5) });
    const large = await bench.takeTurns(sides[0].map(brief));
    const small = await bench.takeTurns(sides[1].map(brief));
    return large.map((each, index) =>
      figure({
        label: each.name,
        unit: "ms",
        measured: timeOf(each, queueCounts[0]),
        reference: timeOf(small[index], queueCounts[1]),
      }),
    );
  },
};
