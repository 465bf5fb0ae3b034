import jakarta.jms.*;
import java.util.List;
import java.util.Map;

/** Scenarios that span destinations or steps. */
final class Conversations {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "temporary-queue", Conversations::temporaryQueue,
      "temporary-topic", Conversations::temporaryTopic,
      "request-reply", Conversations::requestReply,
      "anonymous-producer", Conversations::anonymousProducer,
      "transaction", Conversations::transaction,
      "transaction-cross-entity", Conversations::crossEntity);

  static void expectGone(Session session, Destination destination) throws Exception {
    Stage.expectFailure(InvalidDestinationException.class, "could not be found", () -> session.createProducer(destination));
  }

  static void temporaryQueue(Stage stage) throws Exception {
    Session session = stage.session();
    Session other = stage.session();
    TemporaryQueue queue = session.createTemporaryQueue();
    Stage.send(other, queue, "a", "b");
    try (MessageConsumer consumer = session.createConsumer(queue)) {
      Stage.expectOnly(consumer, "a", "b");
    }
    queue.delete();
    expectGone(other, other.createQueue(queue.getQueueName()));
  }

  static void temporaryTopic(Stage stage) throws Exception {
    Connection connection = stage.connect(null);
    Session session = connection.createSession();
    Session other = stage.session();
    TemporaryTopic topic = session.createTemporaryTopic();
    List<MessageConsumer> consumers = List.of(session.createConsumer(topic), session.createConsumer(topic));
    Stage.send(other, topic, "a");
    for (MessageConsumer consumer : consumers) Stage.expectOnly(consumer, "a");
    connection.close();
    expectGone(other, other.createTopic(topic.getTopicName()));
  }

  static void requestReply(Stage stage) throws Exception {
    try (JMSContext client = stage.factory().createContext();
        JMSContext server = stage.factory().createContext()) {
      Queue requests = client.createQueue(stage.id);
      TemporaryQueue replies = client.createTemporaryQueue();
      Message sent = client.createTextMessage("ping");
      client.createProducer().setJMSReplyTo(replies).send(requests, sent);

      Message request = server.createConsumer(requests).receive(Stage.WAIT_MS);
      server.createProducer().setJMSCorrelationID(request.getJMSMessageID()).send(request.getJMSReplyTo(), "pong");

      String selector = "JMSCorrelationID = '" + sent.getJMSMessageID() + "'";
      Stage.expect("pong", client.createConsumer(replies, selector).receiveBody(String.class, Stage.WAIT_MS));
    }
  }

  static void anonymousProducer(Stage stage) throws Exception {
    Session session = stage.session();
    Queue first = session.createQueue("anonymous-a");
    Queue second = session.createQueue("anonymous-b");
    MessageProducer producer = session.createProducer(null);
    producer.send(first, session.createTextMessage("1"));
    producer.send(second, session.createTextMessage("2"));
    producer.send(first, session.createTextMessage("3"));
    Stage.expectOnly(session.createConsumer(first), "1", "3");
    Stage.expectOnly(session.createConsumer(second), "2");
  }

  static void transaction(Stage stage) throws Exception {
    Session observer = stage.session();
    Session session = stage.connect(null).createSession(Session.SESSION_TRANSACTED);
    Queue queue = session.createQueue(stage.id);
    Stage.send(session, queue, "rolled back");
    session.rollback();
    Stage.send(session, queue, "a", "b", "c");
    Stage.expect(List.of(), Stage.browse(observer, queue, null));
    session.commit();

    MessageConsumer consumer = session.createConsumer(queue);
    Stage.expectText(consumer, "a");
    session.rollback();
    Stage.expect(2, Stage.expectText(consumer, "a").getIntProperty("JMSXDeliveryCount"));
    Stage.expect(false, Stage.expectText(consumer, "b").getJMSRedelivered());
    session.commit();
    Stage.expect(List.of("c"), Stage.browse(observer, queue, null));

    Stage.expectText(consumer, "c");
    session.close();
    Stage.expect(true, Stage.expectText(observer.createConsumer(queue), "c").getJMSRedelivered());
  }

  static void crossEntity(Stage stage) throws Exception {
    Session observer = stage.session();
    Queue from = observer.createQueue("transaction-from");
    Queue to = observer.createQueue("transaction-to");
    Stage.send(observer, from, "order");
    Session session = stage.connect(null).createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(from);
    for (Stage.Action ending : List.<Stage.Action>of(session::rollback, session::commit)) {
      Stage.expectText(consumer, "order");
      Stage.send(session, to, "invoice");
      ending.run();
    }
    Stage.expect(List.of(), Stage.browse(observer, from, null));
    Stage.expect(List.of("invoice"), Stage.browse(observer, to, null));
  }
}
