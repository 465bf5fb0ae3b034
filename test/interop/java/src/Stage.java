import com.azure.core.amqp.AmqpRetryOptions;
import com.azure.messaging.servicebus.ServiceBusClientBuilder;
import com.azure.messaging.servicebus.ServiceBusClientBuilder.ServiceBusReceiverClientBuilder;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.ServiceBusSenderClient;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/** One scenario's entity and clients. Clients of one builder share a connection. */
final class Stage implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(20);

  final String entity;
  /** A scenario may change or replace this before it makes its first client. */
  ServiceBusClientBuilder builder = withoutRetries().connectionString(setting("CONNECTION_STRING"));

  private final Deque<AutoCloseable> clients = new ArrayDeque<>();

  Stage(String entity) {
    this.entity = entity;
  }

  static String setting(String name) {
    return System.getenv("INTEROP_" + name);
  }

  static ServiceBusClientBuilder withoutRetries() {
    return new ServiceBusClientBuilder().retryOptions(new AmqpRetryOptions().setMaxRetries(0).setTryTimeout(PATIENCE));
  }

  static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(String::valueOf).toList();
  }

  static List<ServiceBusMessage> messages(List<String> bodies) {
    return bodies.stream().map(ServiceBusMessage::new).toList();
  }

  static String body(ServiceBusReceivedMessage message) {
    return message.getBody().toString();
  }

  static List<String> bodies(List<ServiceBusReceivedMessage> messages) {
    return messages.stream().map(Stage::body).toList();
  }

  static List<ServiceBusReceivedMessage> receive(ServiceBusReceiverClient receiver, int count) {
    var messages = receiver.receiveMessages(count, PATIENCE).stream().toList();
    var all = new ArrayList<>(messages);
    Expect.that("no message came", !messages.isEmpty());
    if (messages.size() < count) all.addAll(receive(receiver, count - messages.size()));
    return all;
  }

  static ServiceBusReceivedMessage receive(ServiceBusReceiverClient receiver) {
    return receive(receiver, 1).get(0);
  }

  static List<ServiceBusReceivedMessage> consume(ServiceBusReceiverClient receiver, int count) {
    var messages = receive(receiver, count);
    messages.forEach(receiver::complete);
    return messages;
  }

  /** From the start, wherever the receiver's own cursor is. */
  static List<ServiceBusReceivedMessage> peekAll(ServiceBusReceiverClient receiver) {
    return receiver.peekMessages(100, 0L).stream().toList();
  }

  <T extends AutoCloseable> T own(T client) {
    clients.push(client);
    return client;
  }

  ServiceBusSenderClient sender() {
    return sender(entity);
  }

  ServiceBusSenderClient sender(String name) {
    return own(builder.sender().queueName(name).buildClient());
  }

  ServiceBusReceiverClientBuilder receiving() {
    return builder.receiver().maxAutoLockRenewDuration(Duration.ZERO).disableAutoComplete();
  }

  ServiceBusReceiverClient receiver() {
    return receiver(entity);
  }

  ServiceBusReceiverClient receiver(String queue) {
    return own(receiving().queueName(queue).buildClient());
  }

  void send(ServiceBusMessage... messages) {
    var sender = sender();
    for (var message : messages) sender.sendMessage(message);
  }

  void send(String... bodies) {
    sender().sendMessages(messages(List.of(bodies)));
  }

  void roundTrip() {
    send(new ServiceBusMessage("there and back"));
    Expect.equal("bodies", bodies(consume(receiver(), 1)), List.of("there and back"));
    expectEmpty();
  }

  void expectEmpty() {
    Expect.equal("what is left", bodies(peekAll(receiver())), List.of());
  }

  @Override
  public void close() throws Exception {
    for (AutoCloseable client : clients) client.close();
  }
}
