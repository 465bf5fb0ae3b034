/** What a case is given: the settings, the brokers, and a fair way to take turns among them. */

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { startArtemis } from "./artemis.js";
import { BrokerCore } from "./broker-core.js";
import { Busway, requireBuild } from "./busway.js";
import { formatAmount } from "./figures.js";
import { compileGenerator } from "./generator.js";
import { CACHE_FOLDER, claimCores, requireRealDisk } from "./machine.js";
import { startRabbitmq } from "./rabbitmq.js";

export class Bench {
  settings;
  /** On the disk under test, and removed at exit. */
  folder;
  /** Of the peers that have been used. */
  peerVersions = new Set();
  /** The number of the core that the brokers run on. */
  brokerCore;
  #core;
  #peers = new Map();
  #busways = [];

  static async open(settings) {
    const brokerCore = await claimCores();
    requireBuild();
    for (const folder of [CACHE_FOLDER, settings.dataParent]) mkdirSync(folder, { recursive: true });
    requireRealDisk(settings.dataParent);
    await compileGenerator();
    return new Bench(settings, brokerCore);
  }

  constructor(settings, brokerCore) {
    this.settings = settings;
    this.brokerCore = brokerCore;
    this.folder = mkdtempSync(join(resolve(settings.dataParent), "run-"));
    this.#core = new BrokerCore(brokerCore, this.folder);
    process.once("exit", () => {
      this.#core.killAll();
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    });
  }

  /** A size or a wait, shrunk by --scale. */
  scaled(amount, least = 1) {
    return Math.max(least, Math.round(amount * this.settings.scale));
  }

  /** One that has never been started. It is removed when the case ends. */
  newBusway(entities = {}, flags = [], extraNodeArgs = []) {
    const nodeArgs = [...this.settings.nodeArg, ...extraNodeArgs];
    const busway = new Busway({ core: this.#core, nodeArgs, parentFolder: this.folder, entities, flags });
    this.#busways.push(busway);
    return busway;
  }

  async startBusway(entities, flags) {
    const busway = this.newBusway(entities, flags);
    await busway.start();
    return busway;
  }

  rabbitmq() {
    return this.#peer(startRabbitmq);
  }

  artemis() {
    return this.#peer(startArtemis);
  }

  /** Pauses every other broker. A broker that has just started has the core already. */
  async giveCoreTo(broker) {
    await this.#core.giveTo(broker.process);
  }

  /**
   * Measures each contender, `{ name, broker, measure(runMs) }`, once to warm it up and then once a round.
   * Its `verify(run)`, if any, follows each run. Returns the contenders, each with its `runs`, to which the
   * broker's CPU time has been added.
   */
  async takeTurns(contenders) {
    const runMs = Math.round(this.settings.seconds * 1000);
    const measured = contenders.map((contender) => ({ ...contender, runs: [] }));
    for (const contender of measured) await this.#turn(contender, Math.round(runMs / 2), "warm-up");
    for (let round = 1; round <= this.settings.rounds; round++) {
      for (const contender of measured) {
        contender.runs.push(await this.#turn(contender, runMs, `round ${round}`));
      }
    }
    return measured;
  }

  /** Some other server, on the brokers' core. */
  launch(server) {
    return this.#core.launch(server);
  }

  async endCase() {
    for (const busway of this.#busways.splice(0)) await busway.remove();
  }

  async stopPeers() {
    for (const peer of this.#peers.values()) await peer.process.stop();
    this.#peers.clear();
  }

  /** One of each serves every case, since they are slow to start. */
  async #peer(start) {
    if (!this.#peers.has(start)) {
      const peer = await start({ core: this.#core, folder: this.folder, scale: this.settings.scale });
      this.#peers.set(start, peer);
      this.peerVersions.add(peer.version);
    }
    return this.#peers.get(start);
  }

  async #turn({ name, broker, measure, verify }, runMs, occasion) {
    await this.giveCoreTo(broker);
    const cpuBeforeMs = broker.process.cpuMs();
    const startMs = performance.now();
    const run = await measure(runMs);
    const brokerCpuMs = broker.process.cpuMs() - cpuBeforeMs;
    const busyPercent = Math.round((brokerCpuMs / (performance.now() - startMs)) * 100);
    console.error(`  ${occasion}, ${name}: ${formatAmount(run.rate, "/s")}, broker ${busyPercent}% busy`);
    await verify?.(run);
    return { ...run, brokerCpuMs };
  }
}
