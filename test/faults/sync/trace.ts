/** Reads strace's record of a server, and finds each answer that left before its data was on the disk. */

const CALLS = "openat,read,write,writev,pwrite64,pwritev,fdatasync,fsync";

/** `-y` names each descriptor's file. A request's first bytes are enough, and a page is 4 KiB. */
export const straceTo = (file) => [
  "strace",
  "-f",
  "-qq",
  "-y",
  "-s",
  "16384",
  "-e",
  `trace=${CALLS}`,
  "-o",
  file,
];

/** Calls with the lines on which they began and ended. Another thread's call may split one in two. */
function callsOf(trace: string) {
  const calls = [];
  const unfinished = new Map();
  for (const [at, line] of trace.split("\n").entries()) {
    const [, thread, text] = /^(\d+)\s+(.*)$/.exec(line) ?? [];
    if (text?.startsWith("<...")) {
      const call = unfinished.get(thread);
      if (call) Object.assign(call, { end: at, text: call.text + text });
      continue;
    }
    const [, name, descriptor, file] = /^(\w+)\((\w+)<([^>]*)>/.exec(text ?? "") ?? [];
    if (!name) continue;
    const isSplit = text.endsWith("<unfinished ...>");
    calls.push({ name, descriptor, file, text, start: at, end: isSplit ? Number.POSITIVE_INFINITY : at });
    if (isSplit) unfinished.set(thread, calls.at(-1));
  }
  return calls;
}

/**
 * Each request holds one of the markers, and is the only one in flight. Between it and the next write to its
 * socket there must be: pages that hold the marker; a sync; and a header written with O_DSYNC.
 */
export function earlyAnswers(trace: string, markers) {
  const calls = callsOf(trace);
  const isWrite = ({ name }) => name.includes("write");
  const isData = ({ file }) => file.endsWith("/data.mdb");
  const syncedOpen = calls.find(({ name, text }) => name === "openat" && /data\.mdb", .*O_D?SYNC/.test(text));
  const syncedDescriptor = /= (\d+)</.exec(syncedOpen?.text ?? "")?.[1];

  return markers.flatMap((marker) => {
    const isSocketRead = ({ name, file }) => name === "read" && file.startsWith("socket:");
    const request = calls.find((call) => isSocketRead(call) && call.text.includes(marker));
    const after = (earlier, isWanted) =>
      earlier && calls.find((call) => call.start > earlier.end && isWanted(call));
    const answer = after(request, (call) => isWrite(call) && call.file === request.file);
    const pages = after(request, (call) => isWrite(call) && isData(call) && call.text.includes(marker));
    const sync = after(
      pages,
      (call) => call.name.includes("sync") && isData(call) && call.text.endsWith("= 0"),
    );
    const header = after(sync, (call) => isWrite(call) && isData(call));
    const isDurable = header !== undefined && header.descriptor === syncedDescriptor;
    return isDurable && answer && header.end < answer.start ? [] : [marker];
  });
}
