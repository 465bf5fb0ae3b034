import { once } from "node:events";
import { useAmqp } from "../messaging/amqp-client.ts";

const ANYONE = "Endpoint=sb://localhost;SharedAccessKeyName=anyone;SharedAccessKey=none";

/** A connection that has put the token for each audience, whether or not it was taken. */
export async function connectWith(port, token, audiences = [""], options = {}) {
  const anonymous = { password: undefined, container_id: "app", ...options };
  const client = await useAmqp({ bus: { port }, connectionString: ANYONE }, anonymous);
  const requests = await client.sender("$cbs");
  const replies = await client.receiver("$cbs", { credit_window: 100 });

  async function putToken(body, name, operation = "put-token") {
    const request = { application_properties: { operation, name: `sb://localhost/${name}` }, body };
    const [[{ message }]] = await Promise.all([once(replies.link, "message"), requests.send(request)]);
    return message.application_properties;
  }
  if (token) for (const audience of audiences) await putToken(token, audience);

  /** Resolves when the link is attached, and throws its refusal. `adjust` may change the attach frame. */
  function attach(role, settings, adjust = (_attach) => {}) {
    const link = client.connection[`open_${role}`]({ credit_window: 0, ...settings });
    adjust(link.local.attach);
    return new Promise((resolve, reject) => {
      link.on(`${role}_open`, () => link[role === "sender" ? "target" : "source"]?.address && resolve(link));
      link.on(`${role}_error`, () =>
        reject(Object.assign(new Error(link.error.description), { code: link.error.condition })),
      );
    });
  }
  return { ...client, putToken, attach };
}
