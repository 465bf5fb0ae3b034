/** Two network namespaces of our own, joined by one cable and connected to nothing else. */

import { execFile, execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";

export const SERVER_ADDRESS = "192.0.2.1";
const CLIENT_ADDRESS = "192.0.2.2";
const PROBE = fileURLToPath(new URL("./probe.js", import.meta.url));

const ip = (line: string) => execFileSync("ip", line.split(" "), { encoding: "utf8" });

/** It takes iproute2, and the right to make a namespace. */
export function canMakeNetwork(): boolean {
  const name = `busway-${process.pid}`;
  if (spawnSync("ip", ["netns", "add", name]).status !== 0) return false;
  ip(`netns delete ${name}`);
  return true;
}

export function useNetwork() {
  const [server, client] = ["server", "client"].map((side) => `busway-${process.pid}-${side}`);
  for (const name of [server, client]) {
    ip(`netns add ${name}`);
    onTestFinished(() => void ip(`netns delete ${name}`));
    ip(`-n ${name} link set lo up`);
  }
  ip(`-n ${server} link add cable type veth peer name cable netns ${client}`);
  for (const [name, address] of [
    [server, SERVER_ADDRESS],
    [client, CLIENT_ADDRESS],
  ]) {
    ip(`-n ${name} address add ${address}/24 dev cable`);
    ip(`-n ${name} link set cable up`);
  }

  async function probe(name: string, target: object) {
    const args = ["netns", "exec", name, process.execPath, PROBE, JSON.stringify(target)];
    return JSON.parse((await promisify(execFile)("ip", args)).stdout);
  }
  return {
    wrapper: ["ip", "netns", "exec", server],
    /** The addresses that anything on the server's side listens on. */
    listening: () => [...new Set(ip(`netns exec ${server} ss -Hltun`).match(/\S+(?=:\d+\s)/g))],
    fromLoopback: (target) => probe(server, { ...target, host: "127.0.0.1" }),
    fromOutside: (target) => probe(client, { ...target, host: SERVER_ADDRESS }),
  };
}
