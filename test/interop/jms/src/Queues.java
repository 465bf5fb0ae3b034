import jakarta.jms.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.qpid.jms.message.JmsMessageSupport;

final class Queues {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "queue", Queues::queue,
      "message-types", Queues::messageTypes,
      "listener", Queues::listener,
      "client-acknowledge", Queues::clientAcknowledge,
      "consumer-close", Queues::consumerClose,
      "give-up", Queues::giveUp,
      "delivery-delay", Queues::deliveryDelay,
      "browser", Queues::browser,
      "queue-selector", Queues::selector);

  static String[] numbers(int count) {
    return IntStream.range(0, count).mapToObj(String::valueOf).toArray(String[]::new);
  }

  static void queue(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    Map<String, Object> properties = Map.of(
        "aBoolean", true, "aByte", (byte) -1, "aShort", (short) 2, "anInt", 3,
        "aLong", Long.MAX_VALUE, "aFloat", 0.1f, "aDouble", 0.1, "aString", "gr\u00fc\u00df");
    Message sent = session.createTextMessage("first");
    for (var property : properties.entrySet()) sent.setObjectProperty(property.getKey(), property.getValue());
    sent.setJMSCorrelationID("order-1");
    sent.setJMSType("order");
    sent.setJMSReplyTo(session.createTopic("replies"));
    session.createProducer(queue).send(sent, DeliveryMode.PERSISTENT, 7, 60_000);
    Stage.send(session, queue, "second", "third");

    MessageConsumer consumer = session.createConsumer(queue);
    Message message = Stage.expectText(consumer, "first");
    for (String name : properties.keySet()) Stage.expect(properties.get(name), message.getObjectProperty(name));
    Stage.expect(sent.getJMSMessageID(), message.getJMSMessageID());
    Stage.expect("order-1", message.getJMSCorrelationID());
    Stage.expect("order", message.getJMSType());
    Stage.expect("replies", ((Topic) message.getJMSReplyTo()).getTopicName());
    Stage.expect(stage.id, ((Queue) message.getJMSDestination()).getQueueName());
    Stage.expect(7, message.getJMSPriority());
    Stage.expect(DeliveryMode.PERSISTENT, message.getJMSDeliveryMode());
    Stage.expect(60_000L, message.getJMSExpiration() - message.getJMSTimestamp());
    Stage.expect(false, message.getJMSRedelivered());
    Stage.expectOnly(consumer, "second", "third");
    Stage.expect(List.of(), Stage.browse(session, queue, null));
  }

  static void messageTypes(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(new byte[] {0, 1, -1});
    MapMessage map = session.createMapMessage();
    map.setInt("count", 3);
    StreamMessage stream = session.createStreamMessage();
    stream.writeLong(7);
    stream.writeString("seven");
    Message object = session.createObjectMessage(new ArrayList<>(List.of("a", "b")));
    MessageProducer producer = session.createProducer(queue);
    for (Message message : List.of(session.createTextMessage("text"), bytes, map, stream, object)) producer.send(message);
    producer.send(session.createMessage());
    producer.send(session.createTextMessage());

    MessageConsumer consumer = session.createConsumer(queue);
    Stage.expect("text", ((TextMessage) Stage.receive(consumer)).getText());
    Stage.expect(new byte[] {0, 1, -1}, ((BytesMessage) Stage.receive(consumer)).getBody(byte[].class));
    Stage.expect(3, ((MapMessage) Stage.receive(consumer)).getObject("count"));
    StreamMessage received = (StreamMessage) Stage.receive(consumer);
    Stage.expect(List.of(7L, "seven"), List.of(received.readObject(), received.readObject()));
    Stage.expect(List.of("a", "b"), ((ObjectMessage) Stage.receive(consumer)).getObject());
    Stage.expect("JmsMessage", Stage.receive(consumer).getClass().getSimpleName());
    Stage.expect(null, ((TextMessage) Stage.receive(consumer)).getText());
  }

  static void listener(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    var received = new LinkedBlockingQueue<Message>();
    stage.session().createConsumer(queue).setMessageListener(received::add);
    Stage.send(session, queue, numbers(20));
    for (String text : numbers(20)) {
      Stage.expect(text, received.poll(Stage.WAIT_MS, TimeUnit.MILLISECONDS).getBody(String.class));
    }
  }

  static void clientAcknowledge(Stage stage) throws Exception {
    Session session = stage.connect(null).createSession(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue(stage.id);
    Stage.send(session, queue, "a", "b");
    MessageConsumer consumer = session.createConsumer(queue);
    Stage.expectOnly(consumer, "a", "b");
    session.recover();
    Stage.expect(true, Stage.expectText(consumer, "a").getJMSRedelivered());
    Message last = Stage.expectText(consumer, "b");
    Stage.expect(List.of("a", "b"), Stage.browse(stage.session(), queue, null));
    last.acknowledge();
    Stage.expect(List.of(), Stage.browse(session, queue, null));
  }

  static void consumerClose(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    Stage.send(session, queue, "a", "b", "c", "d");
    try (MessageConsumer consumer = session.createConsumer(queue)) {
      Stage.expectText(consumer, "a");
    }
    try (Session unacknowledged = stage.connect(null).createSession(Session.CLIENT_ACKNOWLEDGE)) {
      Stage.expect(false, Stage.expectText(unacknowledged.createConsumer(queue), "b").getJMSRedelivered());
    }
    try (Connection connection = stage.connect(null)) {
      Stage.expectText(connection.createSession(Session.CLIENT_ACKNOWLEDGE).createConsumer(queue), "b");
    }
    MessageConsumer consumer = session.createConsumer(queue);
    Stage.expect(3, Stage.expectText(consumer, "b").getIntProperty("JMSXDeliveryCount"));
    Stage.expect(false, Stage.expectText(consumer, "c").getJMSRedelivered());
    Stage.expectOnly(consumer, "d");
  }

  static void giveUp(Stage stage) throws Exception {
    Session session = stage.connect(null).createSession(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue(stage.id);
    Stage.send(session, queue, "poison");
    Message message = Stage.receive(session.createConsumer(queue));
    message.setIntProperty(JmsMessageSupport.JMS_AMQP_ACK_TYPE, JmsMessageSupport.MODIFIED_FAILED_UNDELIVERABLE);
    message.acknowledge();
    MessageConsumer deadLetters = session.createConsumer(session.createQueue(stage.id + "/$DeadLetterQueue"));
    Stage.expect("JmsUndeliverable", Stage.expectText(deadLetters, "poison").getStringProperty("DeadLetterReason"));
  }

  static void deliveryDelay(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    MessageConsumer consumer = session.createConsumer(queue);
    MessageProducer producer = session.createProducer(queue);
    producer.setDeliveryDelay(700);
    Message sent = session.createTextMessage("later");
    producer.send(sent);
    Stage.expect(sent.getJMSDeliveryTime(), Stage.expectText(consumer, "later").getJMSDeliveryTime());
    Stage.expect(true, System.currentTimeMillis() >= sent.getJMSDeliveryTime());
  }

  static void browser(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    Stage.expect(List.of(), Stage.browse(session, queue, null));
    Session batches = stage.connect(null).createSession(Session.SESSION_TRANSACTED);
    MessageProducer producer = batches.createProducer(queue);
    for (int number = 0; number < 300; number++) {
      Message message = batches.createTextMessage(String.valueOf(number));
      message.setIntProperty("number", number);
      producer.send(message);
      if (number % 100 == 99) batches.commit();
    }
    Stage.expect(List.of(numbers(300)), Stage.browse(session, queue, null));
    Stage.expect(List.of("7", "299"), Stage.browse(session, queue, "number = 7 OR number > 298"));
    Stage.expect(List.of(numbers(300)), Stage.browse(session, queue, null));
    Stage.expect(false, Stage.expectText(session.createConsumer(queue), "0").getJMSRedelivered());
  }

  static void selector(Stage stage) throws Exception {
    Session session = stage.session();
    Queue queue = session.createQueue(stage.id);
    MessageProducer producer = session.createProducer(queue);
    Stage.Action sendColours = () -> {
      for (String colour : List.of("red", "green", "blue")) {
        Message message = session.createTextMessage(colour);
        message.setJMSCorrelationID(colour);
        producer.send(message);
      }
    };
    sendColours.run();
    MessageConsumer green = session.createConsumer(queue, "JMSCorrelationID = 'green'");
    Stage.expectOnly(green, "green");
    sendColours.run();
    Stage.expectOnly(green, "green");
    Stage.expectOnly(session.createConsumer(queue), "red", "blue", "red", "blue");
  }
}
