import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/** Starts a process that will not outlive the runner. */
export function launch([program, ...args], { cwd, env }) {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  running.add(child);
  child.on("close", () => running.delete(child));
  return child;
}

/** Runs a command to its end. `fault` says why it did not succeed, and `output` has both of its streams. */
export async function run(command, { onLine, timeoutMs, ...options }) {
  const child = launch(command, options);
  // The timer of spawn's own timeout would keep the runner alive after a command that could not be started.
  const timer = setTimeout(() => child.kill("SIGKILL"), timeoutMs);
  const lines = [];
  const stdout = createInterface(child.stdout);
  for (const stream of [stdout, createInterface(child.stderr)]) stream.on("line", (line) => lines.push(line));
  if (onLine) stdout.on("line", onLine);
  const fault = await once(child, "close").then(
    ([code, signal]) => {
      if (child.killed) return `was killed after ${timeoutMs / 1000} s`;
      return code === 0 ? undefined : `ended with ${code ?? signal}`;
    },
    (error) => `could not be started (${error.code})`,
  );
  clearTimeout(timer);
  return { fault: fault && `\`${command.join(" ")}\` ${fault}`, output: lines.join("\n") };
}
