import { startPostgres } from "./postgres-server.js";

/** One server for the whole run, on which each test makes a database. */
export default async function setup(project) {
  const server = await startPostgres({ settings: { max_connections: 200 } });
  project.provide("postgresUrl", server.url);
  return () => server.remove();
}
