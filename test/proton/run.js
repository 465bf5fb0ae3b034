/** Drives a real Busway with Qpid Proton, a client that shares no code with Azure's SDKs. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { startBusway } from "../../dist/index.js";

// Debian installs Proton for the system's Python, which need not be the first on the path.
const python = ["python3", "/usr/bin/python3"].find(
  (command) => spawnSync(command, ["-c", "import proton"]).status === 0,
);
if (!python) {
  console.error(
    "Qpid Proton for Python is missing. Run: apt-get install python3-qpid-proton (or pip install python-qpid-proton)",
  );
  process.exit(1);
}

const names = ["outcomes", "drain", "large", "window", "heartbeats", "transactions", "deleting"];
const bus = await startBusway({ queues: names.map((name) => ({ name })) });
const key = /SharedAccessKey=([^;]+)/.exec(bus.connectionString)[1];
const child = spawn(python, ["-B", fileURLToPath(new URL("scenarios.py", import.meta.url)), "-v"], {
  env: { ...process.env, BUSWAY_URL: `amqp://127.0.0.1:${bus.port}`, BUSWAY_KEY: key },
  stdio: "inherit",
  timeout: 120_000,
});
const [status] = await once(child, "exit");
await bus.close();
process.exitCode = status ?? 1;
