import com.azure.core.amqp.AmqpRetryMode;
import com.azure.core.amqp.AmqpRetryOptions;
import com.azure.core.amqp.AmqpTransportType;
import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.messaging.servicebus.ServiceBusMessage;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

final class Connections {
  static final TokenCredential BEARER =
      request -> Mono.just(new AccessToken(Stage.setting("TOKEN"), OffsetDateTime.now().plusHours(1)));

  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "tls", Connections::tls,
      "websocket", Connections::webSocket,
      "token-credential", Connections::token,
      "restart", Connections::restart);

  private static void tls(Stage stage) {
    stage.builder.connectionString(Stage.setting("TLS_CONNECTION_STRING"));
    stage.roundTrip();
  }

  private static void webSocket(Stage stage) {
    stage.builder.transportType(AmqpTransportType.AMQP_WEB_SOCKETS);
    stage.roundTrip();

    var secure = stage.own(new Stage(stage.entity));
    secure.builder.transportType(AmqpTransportType.AMQP_WEB_SOCKETS);
    tls(secure);
    // The SDK's frames are of 4 KiB here, so this takes many.
    byte[] body = "0123456789".repeat(20_000).getBytes();
    secure.send(new ServiceBusMessage(body));
    Expect.equal("long body", Stage.receive(secure.receiver()).getBody().toBytes(), body);
  }

  private static void token(Stage stage) {
    String host = Stage.setting("HOST");
    stage.builder = Stage.withoutRetries().credential(host, BEARER)
        .customEndpointAddress("https://" + host + ":" + Stage.setting("PORT"));
    stage.roundTrip();
  }

  private static void restart(Stage stage) throws Exception {
    stage.builder.retryOptions(new AmqpRetryOptions().setMode(AmqpRetryMode.FIXED).setDelay(Duration.ofMillis(500))
        .setMaxRetries(40).setTryTimeout(Duration.ofSeconds(5)));
    var sender = stage.sender();
    var receiver = stage.receiver();
    sender.sendMessage(new ServiceBusMessage("first"));
    Stage.consume(receiver, 1);
    sender.sendMessage(new ServiceBusMessage("before"));

    var request = HttpRequest.newBuilder(URI.create(Stage.setting("RESTART_URL")))
        .version(HttpClient.Version.HTTP_1_1).POST(HttpRequest.BodyPublishers.noBody()).build();
    var response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.discarding());
    Expect.equal("restart", response.statusCode(), 204);

    sender.sendMessage(new ServiceBusMessage("after"));
    Expect.equal("bodies", Stage.bodies(Stage.consume(receiver, 2)), List.of("before", "after"));
    stage.expectEmpty();
  }
}
