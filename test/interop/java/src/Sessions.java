import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.core.amqp.exception.AmqpException;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusSessionReceiverClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

final class Sessions {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "session-named", Sessions::named,
      "session-next", Sessions::next,
      "session-state", Sessions::state,
      "session-renew", Sessions::renew,
      "session-defer", Sessions::defer);

  /** A body's first letter is its session. */
  static void send(Stage stage, String... bodies) {
    var sender = stage.sender();
    for (String body : bodies) sender.sendMessage(new ServiceBusMessage(body).setSessionId(body.substring(0, 1)));
  }

  static ServiceBusSessionReceiverClient acceptor(Stage stage) {
    var builder = stage.builder.sessionReceiver().queueName(stage.entity).maxAutoLockRenewDuration(Duration.ZERO);
    return stage.own(builder.buildClient());
  }

  private static void named(Stage stage) {
    send(stage, "a1", "b1", "a2");
    var session = stage.own(acceptor(stage).acceptSession("a"));
    Expect.equal("bodies", Stage.bodies(Stage.consume(session, 2)), List.of("a1", "a2"));

    // On the same connection the SDK would hand out the link that it already has.
    var rival = stage.own(new Stage(stage.entity));
    var refusal = Expect.failure(AmqpException.class, () -> acceptor(rival).acceptSession("a"));
    Expect.equal("condition", refusal.getErrorCondition(), AmqpErrorCondition.SESSION_CANNOT_BE_LOCKED);
  }

  private static void next(Stage stage) {
    send(stage, "a", "b");
    var acceptor = acceptor(stage);
    var first = stage.own(acceptor.acceptNextSession());
    var second = stage.own(acceptor.acceptNextSession());
    Expect.equal("ids", Set.of(first.getSessionId(), second.getSessionId()), Set.of("a", "b"));
    for (var session : List.of(first, second)) {
      Expect.equal("bodies", Stage.bodies(Stage.consume(session, 1)), List.of(session.getSessionId()));
    }
  }

  private static void state(Stage stage) throws Exception {
    byte[] state = {1, 2, 3};
    try (var earlier = new Stage(stage.entity)) {
      var session = earlier.own(acceptor(earlier).acceptSession("a"));
      Expect.equal("first state", session.getSessionState(), null);
      session.setSessionState(state);
    }
    var session = stage.own(acceptor(stage).acceptSession("a"));
    Expect.equal("kept state", session.getSessionState(), state);
    session.setSessionState(null);
    Expect.equal("cleared state", session.getSessionState(), null);
  }

  private static void renew(Stage stage) throws InterruptedException {
    var session = stage.own(acceptor(stage).acceptSession("a"));
    var before = session.renewSessionLock();
    Thread.sleep(20);
    Expect.that("the lock's end did not move", session.renewSessionLock().isAfter(before));
  }

  private static void defer(Stage stage) {
    send(stage, "a1", "b1");
    var session = stage.own(acceptor(stage).acceptSession("a"));
    Expect.equal("peeked", Stage.bodies(Stage.peekAll(session)), List.of("a1"));
    var message = Stage.receive(session);
    session.defer(message);
    session.complete(session.receiveDeferredMessage(message.getSequenceNumber()));
    Expect.equal("what is left", Stage.bodies(Stage.peekAll(session)), List.of());
  }
}
