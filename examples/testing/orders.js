/** The code under test: it bills each order once, and announces the invoice. */

export function startBilling(client) {
  const events = client.createSender("events");
  const receiver = client.createReceiver("orders");
  const billed = new Set();

  async function processMessage(message) {
    const { id, total } = message.body;
    if (!(total > 0)) {
      const why = { deadLetterReason: "NoTotal", deadLetterErrorDescription: `Order ${id} has no total.` };
      return receiver.deadLetterMessage(message, why);
    }
    if (billed.has(id)) return;
    await events.sendMessages({ subject: "invoiced", body: { order: id, total } });
    billed.add(id);
  }

  // When the handler throws, the SDK abandons the message, and it comes again.
  return receiver.subscribe({ processMessage, processError: async () => {} });
}
