import { setFlagsFromString } from "node:v8";

/** glibc stops adjusting its thresholds above 32 MiB. */
const THRESHOLD_BYTES = 24 * 1024 * 1024;

/**
 * Buffers are freed in bursts, and glibc hands each burst back to the kernel, only to fault the pages in
 * again. It keeps twice the largest block that was ever freed (mallopt(3), M_MMAP_THRESHOLD), so this frees
 * a large one. The block is never touched, so it takes no memory.
 */
export function keepFreedMemory(): void {
  Buffer.allocUnsafeSlow(THRESHOLD_BYTES);
}

/**
 * V8 counts buffers toward its next full collection, and lets a small heap grow very little. A flow of messages
 * then brings several a second, and each holds up every client. Fourfold is the most that V8 itself chooses.
 * It costs memory, so call it only once messages flow.
 */
export function collectLessOften(): void {
  setFlagsFromString("--heap-growing-percent=300");
}
