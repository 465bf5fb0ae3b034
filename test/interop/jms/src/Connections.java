import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.servicebus.jms.ServiceBusJmsConnectionFactory;
import jakarta.jms.*;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.OffsetDateTime;
import java.util.Map;
import reactor.core.publisher.Mono;

final class Connections {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "error-wrong-key", Connections::wrongKey,
      "tls", stage -> roundTrip(stage, stage.library.factory("amqps", Library.KEY)),
      "token-credential", Connections::tokenCredential,
      "create-on-use", Connections::createOnUse,
      "restart", Connections::restart);

  static void roundTrip(Stage stage, ConnectionFactory factory) throws JMSException {
    Session session = stage.connect(factory, null).createSession();
    Queue queue = session.createQueue(stage.id);
    Stage.send(session, queue, "there and back");
    Stage.expectOnly(session.createConsumer(queue), "there and back");
  }

  static void wrongKey(Stage stage) throws Exception {
    ConnectionFactory factory = stage.library.factory("amqp", "d3Jvbmc=");
    Stage.expectFailure(JMSSecurityException.class, "authenticate", () -> stage.connect(factory, null));
  }

  static void tokenCredential(Stage stage) throws Exception {
    var token = new AccessToken(System.getenv("INTEROP_TOKEN"), OffsetDateTime.now().plusMinutes(30));
    TokenCredential credential = request -> Mono.just(token);
    roundTrip(stage, new ServiceBusJmsConnectionFactory(credential, Library.HOST, Library.settings()));
  }

  static void createOnUse(Stage stage) throws Exception {
    roundTrip(stage, stage.factory());
    Session session = stage.session();
    Topic topic = session.createTopic("created-topic");
    MessageConsumer consumer = session.createConsumer(topic);
    Stage.send(session, topic, "news");
    Stage.expectOnly(consumer, "news");
  }

  static void restart(Stage stage) throws Exception {
    Session before = stage.connect("survivor").createSession();
    Topic topic = before.createTopic(stage.id);
    String selector = "JMSPriority BETWEEN 0 AND 4";
    before.createDurableConsumer(topic, "kept", selector, false).close();
    String temporary = before.createTemporaryQueue().getQueueName();
    Stage.send(before, topic, "before");

    var request = (HttpURLConnection) URI.create(System.getenv("INTEROP_RESTART_URL")).toURL().openConnection();
    request.setRequestMethod("POST");
    Stage.expect(204, request.getResponseCode());

    Session after = stage.connect("survivor").createSession();
    after.createProducer(topic).send(after.createTextMessage("unselected"), DeliveryMode.PERSISTENT, 9, 0);
    Stage.send(after, topic, "after");
    Stage.expectOnly(after.createDurableConsumer(topic, "kept", selector, false), "before", "after");
    Conversations.expectGone(after, after.createQueue(temporary));
  }
}
