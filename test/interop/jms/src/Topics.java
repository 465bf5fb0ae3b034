import jakarta.jms.*;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

final class Topics {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "topic", Topics::topic,
      "topic-selector", Topics::selector,
      "durable", Topics::durable,
      "shared", Topics::shared,
      "shared-durable", Topics::sharedDurable,
      "existing-subscription", Topics::existingSubscription);

  static void topic(Stage stage) throws Exception {
    Session session = stage.session();
    Topic topic = session.createTopic(stage.id);
    Stage.send(session, topic, "before");
    MessageConsumer first = session.createConsumer(topic);
    Stage.send(session, topic, "a");
    MessageConsumer second = stage.session().createConsumer(topic);
    Stage.send(session, topic, "b");
    Stage.expectOnly(first, "a", "b");
    Stage.expectOnly(second, "b");
    Stage.expectFailure(JMSException.class, "noLocal", () -> session.createConsumer(topic, null, true));
  }

  static void selector(Stage stage) throws Exception {
    Session session = stage.session();
    Topic topic = session.createTopic(stage.id);
    Map<String, List<String>> matches = Map.of(
        "JMSType = 'order' AND JMSPriority > 4", List.of("order"),
        "JMSDeliveryMode = 'NON_PERSISTENT' AND JMSPriority = 4", List.of("bare"),
        "JMSMessageID LIKE 'ID:%' AND JMSTimestamp > 0", List.of("order", "text", "bare"),
        "total BETWEEN 10 AND 20.5", List.of("order"),
        "NOT (total = 15)", List.of("text"),
        "total IS NULL", List.of("bare"),
        "Total IS NOT NULL", List.of(),
        "isUrgent AND region IN ('eu', 'us')", List.of("order"));
    Map<String, MessageConsumer> consumers = new LinkedHashMap<>();
    for (String selector : matches.keySet()) consumers.put(selector, session.createConsumer(topic, selector));

    MessageProducer producer = session.createProducer(topic);
    Message order = session.createTextMessage("order");
    order.setJMSType("order");
    order.setIntProperty("total", 15);
    order.setBooleanProperty("isUrgent", true);
    order.setStringProperty("region", "eu");
    producer.send(order, DeliveryMode.PERSISTENT, 8, 0);
    Message text = session.createTextMessage("text");
    text.setStringProperty("total", "15");
    producer.send(text);
    producer.send(session.createTextMessage("bare"), DeliveryMode.NON_PERSISTENT, 4, 0);

    for (String selector : matches.keySet()) {
      Stage.expectOnly(consumers.get(selector), matches.get(selector).toArray(String[]::new));
    }
  }

  static void durable(Stage stage) throws Exception {
    Session publisher = stage.session();
    Topic topic = publisher.createTopic(stage.id);
    try (Connection connection = stage.connect("billing")) {
      connection.createSession().createDurableConsumer(topic, "invoices");
    }
    Stage.send(publisher, topic, "while away");

    Stage.expectOnly(stage.connect("shipping").createSession().createDurableConsumer(topic, "invoices"));
    Session session = stage.connect("billing").createSession();
    try (MessageConsumer consumer = session.createDurableConsumer(topic, "invoices")) {
      Stage.expectOnly(consumer, "while away");
      Session rival = stage.connect("billing").createSession();
      Stage.expectFailure(JMSException.class, "active consumer", () -> rival.createDurableConsumer(topic, "invoices"));
      Stage.expectFailure(JMSException.class, "active consumer", () -> rival.unsubscribe("invoices"));
    }
    Stage.send(publisher, topic, "dropped");
    session.unsubscribe("invoices");
    Stage.expectFailure(InvalidDestinationException.class, "invoices", () -> session.unsubscribe("invoices"));
    Stage.expectOnly(session.createDurableConsumer(topic, "invoices"));
  }

  static void shared(Stage stage) throws Exception {
    Session session = stage.session();
    Topic topic = session.createTopic(stage.id);
    try (MessageConsumer first = session.createSharedConsumer(topic, "workers");
        MessageConsumer second = stage.session().createSharedConsumer(topic, "workers")) {
      expectDivided(session, topic, first, second);
      Stage.send(session, topic, "dropped");
    }
    Stage.expectOnly(session.createSharedConsumer(topic, "workers"));
  }

  static void sharedDurable(Stage stage) throws Exception {
    Session session = stage.session();
    Topic topic = session.createTopic(stage.id);
    try (MessageConsumer first = session.createSharedDurableConsumer(topic, "workers");
        MessageConsumer second = stage.session().createSharedDurableConsumer(topic, "workers")) {
      expectDivided(session, topic, first, second);
    }
    Stage.send(session, topic, "while away");
    try (MessageConsumer consumer = session.createSharedDurableConsumer(topic, "workers")) {
      Stage.expectOnly(consumer, "while away");
    }
    Stage.send(session, topic, "dropped");
    session.unsubscribe("workers");
    Stage.expectOnly(session.createSharedDurableConsumer(topic, "workers"));
  }

  /** Each message goes to one of the two, and each gets some. */
  static void expectDivided(Session session, Topic topic, MessageConsumer first, MessageConsumer second)
      throws JMSException {
    Stage.send(session, topic, Queues.numbers(6));
    List<String> texts = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      for (MessageConsumer consumer : List.of(first, second)) texts.add(Stage.receive(consumer).getBody(String.class));
    }
    Stage.expect(List.of(Queues.numbers(6)), texts.stream().sorted().toList());
    Stage.expectOnly(first);
    Stage.expectOnly(second);
  }

  static void existingSubscription(Stage stage) throws Exception {
    Session session = stage.connect("auditor").createSession();
    Topic topic = session.createTopic(stage.id);
    Stage.send(session, topic, "a", "b");
    try (MessageConsumer consumer = session.createDurableConsumer(topic, "audit")) {
      Stage.expectText(consumer, "a");
    }
    Stage.expectOnly(session.createConsumer(session.createQueue(stage.id + "/Subscriptions/audit")), "b");
  }
}
