import com.azure.core.amqp.AmqpRetryOptions;
import com.azure.messaging.servicebus.ServiceBusErrorContext;
import com.azure.messaging.servicebus.ServiceBusProcessorClient;
import com.azure.messaging.servicebus.ServiceBusReceivedMessageContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

final class Processors {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "processor", Processors::plain,
      "processor-failure", Processors::failing,
      "session-processor", Processors::sessions,
      "session-rolling", Processors::rolling,
      "reactive", Processors::reactive);

  /** Completes each message, and keeps the bodies and errors in the order that they came. */
  private static final class Recorder {
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

    void complete(ServiceBusReceivedMessageContext context) {
      context.complete();
      events.add(Stage.body(context.getMessage()));
    }

    void fail(ServiceBusErrorContext context) {
      events.add("error: " + context.getException());
    }

    List<String> run(ServiceBusProcessorClient processor, int count) throws InterruptedException {
      try (processor) {
        processor.start();
        var seen = new ArrayList<String>();
        while (seen.size() < count) {
          String event = events.poll(Stage.PATIENCE.toSeconds(), TimeUnit.SECONDS);
          Expect.that("it stopped after " + seen, event != null);
          seen.add(event);
        }
        return seen;
      }
    }
  }

  private static void plain(Stage stage) throws InterruptedException {
    stage.sender().sendMessages(Stage.messages(Stage.numbers(20)));
    var recorder = new Recorder();
    var processor = stage.builder.processor().queueName(stage.entity).maxConcurrentCalls(4).disableAutoComplete()
        .processMessage(recorder::complete).processError(recorder::fail).buildProcessorClient();
    Expect.equal("handled", Set.copyOf(recorder.run(processor, 20)), Set.copyOf(Stage.numbers(20)));
    stage.expectEmpty();
  }

  private static void failing(Stage stage) {
    stage.send("poison");
    var counts = new LinkedBlockingQueue<Long>();
    var processor = stage.builder.processor().queueName(stage.entity).processError(context -> {})
        .processMessage(context -> {
          counts.add(context.getMessage().getDeliveryCount());
          throw new IllegalStateException("cannot handle it");
        });
    stage.own(processor.buildProcessorClient()).start();
    Expect.equal("reason", Settling.takeDeadLetter(stage).getDeadLetterReason(), "MaxDeliveryCountExceeded");
    Expect.equal("counts", List.copyOf(counts), List.of(0L, 1L, 2L));
  }

  private static void sessions(Stage stage) throws InterruptedException {
    Sessions.send(stage, "a1", "b1", "a2", "b2", "a3", "b3");
    var recorder = new Recorder();
    var processor = stage.builder.sessionProcessor().queueName(stage.entity).maxConcurrentSessions(2)
        .disableAutoComplete().processMessage(recorder::complete).processError(recorder::fail).buildProcessorClient();
    var handled = recorder.run(processor, 6);
    for (String id : List.of("a", "b")) {
      var ofSession = handled.stream().filter(body -> body.startsWith(id)).toList();
      Expect.equal("in " + handled, ofSession, List.of(id + 1, id + 2, id + 3));
    }
  }

  private static void rolling(Stage stage) throws InterruptedException {
    var acceptTimeout = Duration.ofSeconds(3);
    stage.builder.retryOptions(new AmqpRetryOptions().setMaxRetries(0).setTryTimeout(acceptTimeout));
    var recorder = new Recorder();
    var processor = stage.builder.sessionProcessor().queueName(stage.entity).sessionIdleTimeout(Duration.ofMillis(500))
        .disableAutoComplete().processMessage(recorder::complete).processError(recorder::fail).buildProcessorClient();
    processor.start();
    Thread.sleep(acceptTimeout.plusSeconds(1).toMillis());
    Sessions.send(stage.own(new Stage(stage.entity)), "a", "b", "c");
    Expect.equal("handled", Set.copyOf(recorder.run(processor, 3)), Set.of("a", "b", "c"));
  }

  private static void reactive(Stage stage) {
    var sent = Stage.numbers(500);
    stage.sender().sendMessages(Stage.messages(sent));
    var receiver = stage.own(stage.receiving().queueName(stage.entity).prefetchCount(50).buildAsyncClient());
    var handled = receiver.receiveMessages()
        .flatMapSequential(message -> receiver.complete(message).thenReturn(Stage.body(message)))
        .take(sent.size()).collectList().block(Stage.PATIENCE);
    Expect.equal("handled", handled, sent);
    stage.expectEmpty();
  }
}
