import com.azure.messaging.servicebus.ServiceBusReceivedMessage;
import com.azure.messaging.servicebus.models.AbandonOptions;
import com.azure.messaging.servicebus.models.DeadLetterOptions;
import com.azure.messaging.servicebus.models.DeferOptions;
import com.azure.messaging.servicebus.models.ServiceBusMessageState;
import com.azure.messaging.servicebus.models.ServiceBusReceiveMode;
import com.azure.messaging.servicebus.models.SubQueue;
import java.util.List;
import java.util.Map;

final class Settling {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "complete", Stage::roundTrip,
      "abandon", Settling::abandon,
      "dead-letter", Settling::deadLetter,
      "defer", Settling::defer,
      "deferred-settlements", Settling::settleDeferred,
      "renew-lock", Settling::renew,
      "peek", Settling::peek,
      "receive-and-delete", Settling::receiveAndDelete);

  static DeadLetterOptions explained() {
    return new DeadLetterOptions().setDeadLetterReason("why").setDeadLetterErrorDescription("how");
  }

  static void expectDeadLetter(Stage stage, String body) {
    var letter = takeDeadLetter(stage);
    Expect.equal("dead letter",
        List.of(Stage.body(letter), letter.getDeadLetterReason(), letter.getDeadLetterErrorDescription()),
        List.of(body, "why", "how"));
  }

  static ServiceBusReceivedMessage takeDeadLetter(Stage stage) {
    var letters = stage.receiving().queueName(stage.entity).subQueue(SubQueue.DEAD_LETTER_QUEUE);
    return Stage.consume(stage.own(letters.buildClient()), 1).get(0);
  }

  private static void abandon(Stage stage) {
    stage.send("again");
    var receiver = stage.receiver();
    var first = Stage.receive(receiver);
    receiver.abandon(first, new AbandonOptions().setPropertiesToModify(Map.of("attempt", 1)));
    var again = Stage.receive(receiver);
    Expect.equal("counts", List.of(first.getDeliveryCount(), again.getDeliveryCount()), List.of(0L, 1L));
    Expect.equal("properties", again.getApplicationProperties(), Map.of("attempt", 1));
  }

  private static void deadLetter(Stage stage) {
    stage.send("bad");
    var receiver = stage.receiver();
    receiver.deadLetter(Stage.receive(receiver), explained());
    expectDeadLetter(stage, "bad");
    stage.expectEmpty();
  }

  private static void defer(Stage stage) {
    stage.send("later");
    var receiver = stage.receiver();
    var message = Stage.receive(receiver);
    receiver.defer(message);
    var deferred = receiver.receiveDeferredMessage(message.getSequenceNumber());
    Expect.equal("body", Stage.body(deferred), "later");
    Expect.equal("state", deferred.getState(), ServiceBusMessageState.DEFERRED);
    receiver.complete(deferred);
    stage.expectEmpty();
  }

  /** These go through the management node, and not the link. */
  private static void settleDeferred(Stage stage) {
    stage.send("later");
    var receiver = stage.receiver();
    var message = Stage.receive(receiver);
    long number = message.getSequenceNumber();
    receiver.defer(message);

    message = receiver.receiveDeferredMessage(number);
    receiver.renewMessageLock(message);
    receiver.abandon(message, new AbandonOptions().setPropertiesToModify(Map.of("abandoned", true)));
    message = receiver.receiveDeferredMessage(number);
    receiver.defer(message, new DeferOptions().setPropertiesToModify(Map.of("deferred", 2L)));
    message = receiver.receiveDeferredMessage(number);
    Expect.equal("properties", message.getApplicationProperties(), Map.of("abandoned", true, "deferred", 2L));
    receiver.deadLetter(message, explained());
    expectDeadLetter(stage, "later");
  }

  private static void renew(Stage stage) throws InterruptedException {
    stage.send("slow");
    var receiver = stage.receiver();
    var message = Stage.receive(receiver);
    var before = message.getLockedUntil();
    Thread.sleep(20);
    Expect.that("the lock's end did not move", receiver.renewMessageLock(message).isAfter(before));
    receiver.complete(message);
  }

  private static void peek(Stage stage) {
    stage.send("0", "1", "2");
    var receiver = stage.receiver();
    for (var page : List.of(List.of("0", "1"), List.of("2"), List.of())) {
      Expect.equal("page", Stage.bodies(receiver.peekMessages(2).stream().toList()), page);
    }
    for (var message : Stage.consume(receiver, 3)) Expect.equal("count", message.getDeliveryCount(), 0L);
  }

  private static void receiveAndDelete(Stage stage) {
    stage.send("once");
    var deleting = stage.receiving().queueName(stage.entity).receiveMode(ServiceBusReceiveMode.RECEIVE_AND_DELETE);
    Expect.equal("body", Stage.body(Stage.receive(stage.own(deleting.buildClient()))), "once");
    stage.expectEmpty();
  }
}
