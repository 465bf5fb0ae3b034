/** The core that the brokers share. One has it at a time; the others are paused, so they take nothing. */

import { BrokerProcess } from "./broker-process.js";
import { runTool } from "./machine.js";

export class BrokerCore {
  #core;
  #dataFolder;
  #processes = [];

  constructor(core, dataFolder) {
    this.#core = core;
    this.#dataFolder = dataFolder;
  }

  async launch({ name, command, env }) {
    await this.#clear();
    const launched = new BrokerProcess({ name, core: this.#core, command, env });
    this.#processes.push(launched);
    return launched;
  }

  async giveTo(brokerProcess) {
    await this.#clear();
    brokerProcess.resume();
    // Timers that fell due in the pause fire now.
    await brokerProcess.untilQuiet();
    brokerProcess.checkPinned();
  }

  killAll() {
    for (const each of this.#processes) each.signalAll("SIGKILL");
  }

  async #clear() {
    this.#processes = this.#processes.filter((each) => !each.hasEnded);
    for (const running of this.#processes.filter((each) => !each.isPaused)) {
      await running.untilQuiet();
      running.pause();
    }
    // Otherwise the next broker's first sync would pay for the last one's unwritten pages.
    await runTool("sync", ["--file-system", this.#dataFolder]);
  }
}
