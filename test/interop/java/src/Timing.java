import com.azure.messaging.servicebus.ServiceBusMessage;
import java.util.Collections;

final class Timing {
  private static final int BATCH_SIZE = 100;
  private static final int BATCHES = 20;
  private static final int SINGLES = 200;

  static void measure(Stage stage) throws Exception {
    var sender = stage.sender();
    var receiver = stage.receiver();
    var message = new ServiceBusMessage(new byte[1024]);
    // Opens both links before the clock starts.
    sender.sendMessage(message);
    Stage.consume(receiver, 1);

    var batch = Collections.nCopies(BATCH_SIZE, message);
    Figure.time("send-batched", BATCHES, BATCH_SIZE, () -> sender.sendMessages(batch));
    // The synchronous client completes one message at a time, so batches go through the other.
    try (var stream = stage.receiving().queueName(stage.entity).prefetchCount(BATCH_SIZE).buildAsyncClient()) {
      int count = BATCHES * BATCH_SIZE;
      var completions = stream.receiveMessages().flatMap(each -> stream.complete(each).thenReturn(each), BATCH_SIZE);
      Figure.time("receive-batched", 1, count, () -> completions.take(count).blockLast());
    }
    Figure.time("send-single", SINGLES, 1, () -> sender.sendMessage(message));
    Figure.time("receive-single", SINGLES, 1, () -> Stage.consume(receiver, 1));
    stage.expectEmpty();
  }
}
