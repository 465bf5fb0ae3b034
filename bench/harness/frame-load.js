/** Load on a WebSocket's bare socket. A library at each end would be slower than what stands between them. */

import { once } from "node:events";
import { Sender } from "ws";

const BATCH_BYTES = 256 * 1024;
const HEADER_BYTES_MAX = 10;

function socketOf(webSocket) {
  return webSocket._socket.removeAllListeners("data");
}

/** Calls back after each read with the messages and payload bytes so far, however they were fragmented. */
function countMessages(socket, onCount) {
  let [messages, bytes, toSkip, isFinal] = [0, 0, 0, false];
  let unfinished = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    const data = unfinished.length > 0 ? Buffer.concat([unfinished, chunk]) : chunk;
    let at = 0;
    for (;;) {
      const skipped = Math.min(toSkip, data.length - at);
      at += skipped;
      toSkip -= skipped;
      if (toSkip > 0) break;
      if (isFinal) messages++;
      isFinal = false;
      if (data.length - at < 2) break;
      const short = data[at + 1] & 0x7f;
      const headerBytes = short < 126 ? 2 : short === 126 ? 4 : HEADER_BYTES_MAX;
      if (data.length - at < headerBytes) break;
      const length =
        short < 126 ? short : short === 126 ? data.readUInt16BE(at + 2) : data.readUIntBE(at + 4, 6);
      bytes += length;
      toSkip = length + (data[at + 1] & 0x80 ? 4 : 0);
      isFinal = data[at] >= 0x80;
      at += headerBytes;
    }
    unfinished = data.subarray(at);
    onCount(messages, bytes);
  });
}

/** Sends for `runMs`, and then waits until every byte has arrived. `whenSent` may let a paused receiver read. */
export async function flood({ sender, receiver }, size, runMs, whenSent = () => {}) {
  const [from, to] = [socketOf(sender), socketOf(receiver)];
  const frame = Buffer.concat(Sender.frame(Buffer.alloc(size, "load"), { fin: true, opcode: 2, mask: true }));
  const perBatch = Math.ceil(BATCH_BYTES / frame.length);
  const batch = Buffer.concat(Array(perBatch).fill(frame));
  let [sent, received, receivedBytes] = [0, 0, 0];
  countMessages(to, (messages, bytes) => {
    [received, receivedBytes] = [messages, bytes];
  });

  const startMs = performance.now();
  const signal = AbortSignal.timeout(runMs);
  while (performance.now() - startMs < runMs && !signal.aborted) {
    sent += perBatch;
    if (!from.write(batch)) await once(from, "drain", { signal }).catch(() => {});
    await new Promise(setImmediate);
  }
  await whenSent(sent * size);
  while (received < sent) await once(to, "data", { signal: AbortSignal.timeout(10_000) });
  const seconds = (performance.now() - startMs) / 1000;
  for (const socket of [from, to]) socket.destroy();
  if (receivedBytes !== sent * size)
    throw new Error(`${sent * size} bytes were sent, and ${receivedBytes} arrived.`);
  return { rate: sent / seconds };
}
