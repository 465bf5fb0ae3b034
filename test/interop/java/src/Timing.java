import com.azure.messaging.servicebus.ServiceBusMessage;
import java.util.Collections;

final class Timing {
  private static final int BATCH_SIZE = 100;
  private static final int BATCHES = 20;
  private static final int SINGLES = 200;

  static void measure(Stage stage) {
    var sender = stage.sender();
    var receiver = stage.receiver();
    var message = new ServiceBusMessage(new byte[1024]);
    // Opens both links before the clock starts.
    sender.sendMessage(message);
    Stage.consume(receiver, 1);

    time("send-batched", BATCHES, BATCH_SIZE, () -> sender.sendMessages(Collections.nCopies(BATCH_SIZE, message)));
    // The synchronous client completes one message at a time, so batches go through the other.
    try (var stream = stage.receiving().queueName(stage.entity).prefetchCount(BATCH_SIZE).buildAsyncClient()) {
      int count = BATCHES * BATCH_SIZE;
      var completions = stream.receiveMessages().flatMap(each -> stream.complete(each).thenReturn(each), BATCH_SIZE);
      time("receive-batched", 1, count, () -> completions.take(count).blockLast());
    }
    time("send-single", SINGLES, 1, () -> sender.sendMessage(message));
    time("receive-single", SINGLES, 1, () -> Stage.consume(receiver, 1));
    stage.expectEmpty();
  }

  private static void time(String figure, int rounds, int messagesPerRound, Runnable round) {
    long start = System.nanoTime();
    for (int done = 0; done < rounds; done++) round.run();
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.println("figure " + figure + " " + Math.round(rounds * messagesPerRound / seconds));
  }
}
