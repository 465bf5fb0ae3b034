import com.azure.messaging.servicebus.ServiceBusFailureReason;
import com.azure.messaging.servicebus.ServiceBusMessage;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Map;

final class Errors {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "error-missing-entity", Errors::missingEntity,
      "error-wrong-key", Errors::wrongKey,
      "error-lock-lost", Errors::lockLost,
      "error-session-lock-lost", Errors::sessionLockLost,
      "error-too-large", Errors::tooLarge);

  private static void missingEntity(Stage stage) {
    Expect.refusal(ServiceBusFailureReason.MESSAGING_ENTITY_NOT_FOUND, () -> stage.send(new ServiceBusMessage("lost")));
    Expect.refusal(ServiceBusFailureReason.MESSAGING_ENTITY_NOT_FOUND, () -> stage.receiver().peekMessage());
  }

  private static void wrongKey(Stage stage) {
    stage.builder.connectionString(Stage.setting("WRONG_KEY_CONNECTION_STRING"));
    Expect.refusal(ServiceBusFailureReason.UNAUTHORIZED, () -> stage.send(new ServiceBusMessage("refused")));
  }

  private static void lockLost(Stage stage) throws InterruptedException {
    stage.send("too slow");
    var receiver = stage.receiver();
    var message = Stage.receive(receiver);
    sleepPast(message.getLockedUntil());
    Expect.refusal(ServiceBusFailureReason.MESSAGE_LOCK_LOST, () -> receiver.renewMessageLock(message));
    Expect.refusal(ServiceBusFailureReason.MESSAGE_LOCK_LOST, () -> receiver.complete(message));
  }

  private static void sessionLockLost(Stage stage) throws InterruptedException {
    Sessions.send(stage, "a1");
    var session = stage.own(Sessions.acceptor(stage).acceptSession("a"));
    Stage.receive(session);
    sleepPast(session.renewSessionLock());
    Expect.refusal(ServiceBusFailureReason.SESSION_LOCK_LOST, session::renewSessionLock);
    var next = stage.own(Sessions.acceptor(stage).acceptNextSession());
    Expect.equal("count", Stage.receive(next).getDeliveryCount(), 1L);
  }

  private static void sleepPast(OffsetDateTime time) throws InterruptedException {
    Thread.sleep(Duration.between(OffsetDateTime.now(), time).toMillis() + 200);
  }

  private static void tooLarge(Stage stage) {
    var message = new ServiceBusMessage(new byte[Sending.LARGE_BODY_BYTES]);
    Expect.refusal(ServiceBusFailureReason.MESSAGE_SIZE_EXCEEDED, () -> stage.send(message));
    stage.expectEmpty();
  }
}
