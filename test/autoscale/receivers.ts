/** Real HTTP and SMTP servers on loopback, which keep what they are sent. */

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { onTestFinished } from "vitest";

/** Gives these statuses in turn, and then 200. For "silence" it never answers. */
export async function useWebhook(statuses = []) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: JSON.parse(await text(request)) });
    const status = statuses.shift() ?? 200;
    if (status !== "silence") response.writeHead(status, { location: "/moved" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const origin = `http://127.0.0.1:${server.address().port}`;
  const units = () => requests.map(({ body }) => Number(body.context.newCapacity));
  return { origin, serviceUri: `${origin}/hooks/s3cret?token=s3cret`, requests, units };
}

/** `refusals` holds, by address, the codes with which it is refused in turn. */
export async function useMailServer(refusals = {}) {
  const mails = [];
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, _session, done) {
      if (password === "s3cret/@") done(null, { user: username });
      else done(new Error("Wrong password"));
    },
    onRcptTo({ address }, _session, done) {
      const responseCode = refusals[address]?.shift();
      done(responseCode && Object.assign(new Error("Not now"), { responseCode }));
    },
    async onData(stream, { envelope }, done) {
      const content = (await text(stream)).replaceAll("=\r\n", "");
      mails.push({
        from: envelope.mailFrom.address,
        to: envelope.rcptTo.map(({ address }) => address),
        content,
      });
      done();
    },
  });
  await once(server.on("error", () => {}).listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return { smtpUrl: `smtp://busway:s3cret%2F%40@127.0.0.1:${server.server.address().port}`, mails };
}
