import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.models.AbandonOptions;
import com.azure.messaging.servicebus.models.CompleteOptions;
import com.azure.messaging.servicebus.models.DeferOptions;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;

final class Transactions {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "transaction", Transactions::commitAndRollBack,
      "transaction-settlements", Transactions::settlements,
      "transaction-cross-entity", Transactions::crossEntity);

  private static void commitAndRollBack(Stage stage) {
    stage.send("kept", "completed");
    var sender = stage.sender();
    var receiver = stage.receiver();
    var received = Stage.receive(receiver, 2);

    var undone = sender.createTransaction();
    sender.sendMessage(new ServiceBusMessage("never"), undone);
    receiver.complete(received.get(0), new CompleteOptions().setTransactionContext(undone));
    sender.rollbackTransaction(undone);

    var done = receiver.createTransaction();
    sender.sendMessages(Stage.messages(List.of("one", "two")), done);
    receiver.complete(received.get(1), new CompleteOptions().setTransactionContext(done));
    Expect.equal("before the commit", Stage.bodies(Stage.peekAll(receiver)), List.of("kept", "completed"));
    receiver.commitTransaction(done);
    Expect.equal("after the commit", Stage.bodies(Stage.peekAll(receiver)), List.of("kept", "one", "two"));
  }

  private static void settlements(Stage stage) {
    stage.send("dead", "deferred", "abandoned");
    var sender = stage.sender();
    var receiver = stage.receiver();
    var received = Stage.receive(receiver, 3);

    var transaction = receiver.createTransaction();
    receiver.deadLetter(received.get(0), Settling.explained().setTransactionContext(transaction));
    receiver.defer(received.get(1), new DeferOptions().setTransactionContext(transaction));
    receiver.abandon(received.get(2), new AbandonOptions().setTransactionContext(transaction));
    sender.scheduleMessage(new ServiceBusMessage("scheduled"), OffsetDateTime.now().plusHours(1), transaction);
    Expect.equal("before the commit", states(stage), List.of("dead ACTIVE", "deferred ACTIVE", "abandoned ACTIVE"));
    receiver.commitTransaction(transaction);

    Expect.equal("after it", states(stage), List.of("deferred DEFERRED", "abandoned ACTIVE", "scheduled SCHEDULED"));
    Expect.equal("count", Stage.receive(receiver).getDeliveryCount(), 1L);
    Settling.expectDeadLetter(stage, "dead");
  }

  private static List<String> states(Stage stage) {
    return Stage.peekAll(stage.receiver()).stream().map(each -> Stage.body(each) + " " + each.getState()).toList();
  }

  private static void crossEntity(Stage stage) {
    var observer = stage.own(new Stage("transaction-from"));
    observer.send("order");
    stage.builder.enableCrossEntityTransactions();
    var receiver = stage.receiver("transaction-from");
    var order = Stage.receive(receiver);
    var sender = stage.sender("transaction-to");

    var transaction = receiver.createTransaction();
    receiver.complete(order, new CompleteOptions().setTransactionContext(transaction));
    sender.sendMessage(new ServiceBusMessage("invoice"), transaction);
    var destination = observer.receiver("transaction-to");
    Expect.equal("before the commit", Stage.peekAll(destination), List.of());
    receiver.commitTransaction(transaction);

    Expect.equal("after the commit", Stage.bodies(Stage.consume(destination, 1)), List.of("invoice"));
    observer.expectEmpty();
  }
}
