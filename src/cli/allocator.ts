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
