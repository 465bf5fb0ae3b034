const LABELS = { passed: "ok  ", failed: "FAIL", skipped: "skip" };
const OUTPUT_LINES_SHOWN = 30;

/** Prints each outcome as it comes, and counts them. */
export class Tally {
  counts = { passed: 0, failed: 0, skipped: 0 };

  add(outcome, name, detail) {
    this.counts[outcome]++;
    console.log(`${LABELS[outcome]} ${name}${detail ? `: ${detail}` : ""}`);
  }

  addFault(name, { fault, output }) {
    this.add("failed", name, fault);
    for (const line of output.split("\n").slice(-OUTPUT_LINES_SHOWN)) console.log(`     | ${line}`);
  }

  toString() {
    const { passed, failed, skipped } = this.counts;
    return `${passed} passed, ${failed} failed, ${skipped} skipped`;
  }
}
