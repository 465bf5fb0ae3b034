import jakarta.jms.*;
import java.util.List;

/** JMS has no batch but the transaction. */
final class Timing {
  private static final int BATCH_SIZE = 100;
  private static final int BATCHES = 20;
  private static final int SINGLES = 200;
  private static final String BODY = "x".repeat(1024);

  static void measure(Stage stage) throws Exception {
    Connection connection = stage.connect(null);
    measure(connection.createSession(Session.SESSION_TRANSACTED), stage.id, "batched", BATCHES, BATCH_SIZE);
    measure(connection.createSession(), stage.id, "single", SINGLES, 1);
    Session session = connection.createSession();
    Stage.expect(List.of(), Stage.browse(session, session.createQueue(stage.id), null));
  }

  private static void measure(Session session, String name, String kind, int rounds, int size) throws Exception {
    try (session) {
      Queue queue = session.createQueue(name);
      MessageProducer producer = session.createProducer(queue);
      Figure.time("send-" + kind, rounds, size, () -> {
        for (int sent = 0; sent < size; sent++) producer.send(session.createTextMessage(BODY));
        if (session.getTransacted()) session.commit();
      });
      MessageConsumer consumer = session.createConsumer(queue);
      Figure.time("receive-" + kind, rounds, size, () -> {
        for (int received = 0; received < size; received++) Stage.expectText(consumer, BODY);
        if (session.getTransacted()) session.commit();
      });
    }
  }
}
