import com.azure.core.amqp.models.AmqpMessageBody;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.models.ServiceBusMessageState;
import java.net.URI;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;

final class Sending {
  static final int LARGE_BODY_BYTES = 2 * 1024 * 1024;

  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "send", Sending::fields,
      "send-batch", Sending::batch,
      "send-properties", Sending::properties,
      "send-large", Sending::large,
      "amqp-bodies", Sending::amqpBodies,
      "schedule", Sending::schedule,
      "schedule-cancel", Sending::cancel,
      "duplicates", Sending::duplicates);

  private static void fields(Stage stage) {
    var hour = Duration.ofHours(1);
    stage.send(new ServiceBusMessage("héllo").setMessageId("id").setCorrelationId("correlation").setSubject("subject")
        .setContentType("text/plain").setTo("to").setReplyTo("reply-to").setReplyToSessionId("reply-session")
        .setTimeToLive(hour));
    var got = Stage.receive(stage.receiver());
    Expect.equal("fields",
        List.of(Stage.body(got), got.getMessageId(), got.getCorrelationId(), got.getSubject(), got.getContentType(),
            got.getTo(), got.getReplyTo(), got.getReplyToSessionId()),
        List.of("héllo", "id", "correlation", "subject", "text/plain", "to", "reply-to", "reply-session"));
    Expect.equal("time to live", got.getTimeToLive(), hour);
    Expect.equal("expiry", got.getExpiresAt(), got.getEnqueuedTime().plus(hour));
    Expect.equal("state", got.getState(), ServiceBusMessageState.ACTIVE);
  }

  private static void batch(Stage stage) {
    var sender = stage.sender();
    var batch = sender.createMessageBatch();
    for (var message : Stage.messages(Stage.numbers(100))) Expect.that("it fits", batch.tryAddMessage(message));
    sender.sendMessages(batch);
    var got = Stage.consume(stage.receiver(), 100);
    Expect.equal("bodies", Stage.bodies(got), Stage.numbers(100));
    for (int index = 0; index < 100; index++) Expect.equal("number", got.get(index).getSequenceNumber(), index + 1L);
  }

  private static void properties(Stage stage) {
    Map<String, Object> sent = new HashMap<>(Map.of("text", "é", "yes", true, "byte", (byte) -8, "short", (short) 16,
        "int", -32, "long", 1L, "float", 0.5f, "double", 1.5, "char", 'c', "uuid", UUID.randomUUID()));
    sent.putAll(Map.of("date", new Date(1_700_000_000_123L), "uri", URI.create("urn:busway"),
        "duration", Duration.ofSeconds(90), "time", OffsetDateTime.parse("2024-02-29T12:00:00Z")));
    var message = new ServiceBusMessage("typed");
    message.getApplicationProperties().putAll(sent);
    stage.send(message);
    Expect.equal("properties", Stage.receive(stage.receiver()).getApplicationProperties(), sent);
  }

  private static void large(Stage stage) {
    byte[] body = new byte[LARGE_BODY_BYTES];
    new Random(1).nextBytes(body);
    stage.send(new ServiceBusMessage(body));
    Expect.equal("body", Stage.receive(stage.receiver()).getBody().toBytes(), body);
  }

  private static void amqpBodies(Stage stage) {
    var value = new ServiceBusMessage(AmqpMessageBody.fromValue(42L));
    value.getRawAmqpMessage().getDeliveryAnnotations().put("note", "kept");
    value.getRawAmqpMessage().getFooter().put("signature", "signed");
    stage.send(value, new ServiceBusMessage(AmqpMessageBody.fromSequence(List.of("one", 2))));
    var got = Stage.consume(stage.receiver(), 2);
    var first = got.get(0).getRawAmqpMessage();
    Expect.equal("value", first.getBody().getValue(), 42L);
    Expect.equal("annotation", first.getDeliveryAnnotations().get("note"), "kept");
    Expect.equal("footer", first.getFooter().get("signature"), "signed");
    Expect.equal("sequence", got.get(1).getRawAmqpMessage().getBody().getSequence(), List.of("one", 2));
  }

  private static void schedule(Stage stage) {
    var sender = stage.sender();
    var receiver = stage.receiver();
    var due = OffsetDateTime.now().plusSeconds(2).truncatedTo(ChronoUnit.MILLIS);
    sender.scheduleMessage(new ServiceBusMessage("due"), due);
    var got = Stage.receive(receiver);
    Expect.that("it came early", !OffsetDateTime.now().isBefore(due));
    Expect.equal("scheduled time", got.getScheduledEnqueueTime().toInstant(), due.toInstant());
  }

  private static void cancel(Stage stage) {
    var sender = stage.sender();
    var numbers = new ArrayList<Long>();
    sender.scheduleMessages(Stage.messages(Stage.numbers(2)), OffsetDateTime.now().plusHours(1)).forEach(numbers::add);
    var peeked = Stage.peekAll(stage.receiver());
    Expect.equal("numbers", peeked.stream().map(message -> message.getSequenceNumber()).toList(), numbers);
    Expect.equal("state", peeked.get(1).getState(), ServiceBusMessageState.SCHEDULED);
    sender.cancelScheduledMessages(numbers);
    stage.expectEmpty();
  }

  private static void duplicates(Stage stage) {
    stage.send(new ServiceBusMessage("first").setMessageId("a"), new ServiceBusMessage("repeat").setMessageId("a"),
        new ServiceBusMessage("other").setMessageId("b"));
    Expect.equal("bodies", Stage.bodies(Stage.consume(stage.receiver(), 2)), List.of("first", "other"));
    stage.expectEmpty();
  }
}
