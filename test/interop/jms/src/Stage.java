import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** One scenario's connections, and the checks that scenarios share. */
final class Stage implements AutoCloseable {
  static final long WAIT_MS = 5000;

  interface Action {
    void run() throws Exception;
  }

  final Library library;
  /** Also the name of the scenario's queue or topic. */
  final String id;
  private final List<Connection> connections = new ArrayList<>();

  Stage(Library library, String id) {
    this.library = library;
    this.id = id;
  }

  Connection connect(ConnectionFactory factory, String clientId) throws JMSException {
    Connection connection = factory.createConnection();
    connections.add(connection);
    if (clientId != null) connection.setClientID(clientId);
    connection.start();
    return connection;
  }

  ConnectionFactory factory() {
    return library.factory("amqp", Library.KEY);
  }

  Connection connect(String clientId) throws JMSException {
    return connect(factory(), clientId);
  }

  /** On a connection of its own. */
  Session session() throws JMSException {
    return connect(null).createSession();
  }

  @Override
  public void close() throws JMSException {
    for (Connection connection : connections) connection.close();
  }

  static void send(Session session, Destination destination, String... texts) throws JMSException {
    try (MessageProducer producer = session.createProducer(destination)) {
      for (String text : texts) producer.send(session.createTextMessage(text));
    }
  }

  static Message receive(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(WAIT_MS);
    if (message == null) throw new AssertionError("no message came");
    return message;
  }

  static Message expectText(MessageConsumer consumer, String text) throws JMSException {
    Message message = receive(consumer);
    expect(text, message.getBody(String.class));
    return message;
  }

  /** These and no more: receiveNoWait asks the broker before it gives up. */
  static void expectOnly(MessageConsumer consumer, String... texts) throws JMSException {
    for (String text : texts) expectText(consumer, text);
    Message extra = consumer.receiveNoWait();
    if (extra != null) throw new AssertionError("an extra message came: " + extra.getBody(Object.class));
  }

  /** Locked messages show here too, so an empty list means that they are gone. */
  static List<String> browse(Session session, Queue queue, String selector) throws JMSException {
    List<String> texts = new ArrayList<>();
    try (QueueBrowser browser = session.createBrowser(queue, selector)) {
      for (var messages = browser.getEnumeration(); messages.hasMoreElements(); ) {
        texts.add(((Message) messages.nextElement()).getBody(String.class));
      }
    }
    return texts;
  }

  static void expect(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) throw new AssertionError("expected " + expected + ", got " + actual);
  }

  static void expectFailure(Class<? extends Exception> type, String words, Action action) throws Exception {
    try {
      action.run();
    } catch (Exception failure) {
      if (type.isInstance(failure) && failure.getMessage().contains(words)) return;
      throw failure;
    }
    throw new AssertionError("expected a " + type.getSimpleName());
  }
}
