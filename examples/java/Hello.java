import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusMessage;

/** Sends a message to the queue "orders", and receives it. */
public class Hello {
  public static void main(String[] arguments) {
    var builder = new ServiceBusClientBuilder().connectionString(System.getenv("SERVICEBUS_CONNECTION_STRING"));

    try (var sender = builder.sender().queueName("orders").buildClient();
        var receiver = builder.receiver().queueName("orders").buildClient()) {
      sender.sendMessage(new ServiceBusMessage("Hello, Busway"));
      for (var message : receiver.receiveMessages(1)) {
        System.out.println("Received: " + message.getBody());
        receiver.complete(message);
      }
    }
  }
}
