import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.net.URI;
import java.util.HashMap;
import org.apache.qpid.jms.JmsConnectionFactory;

/** Sends a message to the queue "orders" with Qpid JMS, and receives it. */
public class Hello {
  public static void main(String[] arguments) {
    var settings = new HashMap<String, String>();
    for (String pair : System.getenv("SERVICEBUS_CONNECTION_STRING").split(";")) {
      String[] parts = pair.split("=", 2);
      settings.put(parts[0], parts[1]);
    }
    String url = "amqp://" + URI.create(settings.get("Endpoint")).getAuthority();
    var factory = new JmsConnectionFactory(settings.get("SharedAccessKeyName"), settings.get("SharedAccessKey"), url);

    try (JMSContext context = factory.createContext()) {
      Queue orders = context.createQueue("orders");
      context.createProducer().send(orders, "Hello, Busway");
      System.out.println("Received: " + context.createConsumer(orders).receiveBody(String.class, 5000));
    }
  }
}
