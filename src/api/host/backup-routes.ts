import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import { encodeBackup } from "../../store/backup/format.ts";
import type { HostAccess } from "./request.ts";

/** The store cannot reuse space while a snapshot is open, so a reader that stalls is cut off. */
const STALL_MS_MAX = 60_000;

export function backupRoutes(app: FastifyInstance, { namespaces }: HostAccess): void {
  app.get("/backup", { exposeHeadRoute: false }, (_request, reply) => {
    reply.raw.setTimeout(STALL_MS_MAX, () => reply.raw.destroy());
    const stream = Readable.from(encodeBackup(namespaces.snapshot()), { objectMode: false });
    return reply.send(stream);
  });
}
