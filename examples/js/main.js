// Sends a message to the queue "orders" and receives it.
//   SERVICEBUS_CONNECTION_STRING='Endpoint=sb://...' node main.js

import { ServiceBusClient } from "@azure/service-bus";

const client = new ServiceBusClient(process.env.SERVICEBUS_CONNECTION_STRING);

await client.createSender("orders").sendMessages({ body: "Hello, Busway" });

const receiver = client.createReceiver("orders");
for (const message of await receiver.receiveMessages(1)) {
  console.log(`Received: ${message.body}`);
  await receiver.completeMessage(message);
}

await client.close();
