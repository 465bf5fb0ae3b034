import com.azure.core.exception.ResourceExistsException;
import com.azure.core.exception.ResourceNotFoundException;
import com.azure.core.http.policy.FixedDelayOptions;
import com.azure.core.http.policy.PortPolicy;
import com.azure.core.http.policy.RetryOptions;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClientBuilder;
import com.azure.messaging.servicebus.administration.models.AccessRights;
import com.azure.messaging.servicebus.administration.models.CorrelationRuleFilter;
import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import com.azure.messaging.servicebus.administration.models.CreateRuleOptions;
import com.azure.messaging.servicebus.administration.models.CreateSubscriptionOptions;
import com.azure.messaging.servicebus.administration.models.RuleProperties;
import com.azure.messaging.servicebus.administration.models.SharedAccessAuthorizationRule;
import com.azure.messaging.servicebus.administration.models.SqlRuleAction;
import com.azure.messaging.servicebus.administration.models.SqlRuleFilter;
import java.time.Duration;
import java.util.List;
import java.util.Map;

final class Administration {
  private static final int PAGE_SIZE = 100;

  static final Map<String, Driver.Scenario> SCENARIOS = Map.of(
      "administration", Administration::entities,
      "administration-rules", Administration::rulesKeysAndForwarding);

  /** The client drops the port of a connection string. */
  private static ServiceBusAdministrationClientBuilder builder() {
    return new ServiceBusAdministrationClientBuilder()
        .retryOptions(new RetryOptions(new FixedDelayOptions(0, Duration.ZERO)))
        .addPolicy(new PortPolicy(Integer.parseInt(Stage.setting("PORT")), true));
  }

  private static ServiceBusAdministrationClient client() {
    return builder().connectionString(Stage.setting("CONNECTION_STRING")).buildClient();
  }

  private static void entities(Stage stage) {
    var admin = client();
    Expect.equal("namespace", admin.getNamespaceProperties().getName(), "busway");
    administerQueue(admin, stage);
    administerTopic(admin);

    var withToken = builder().credential(Stage.setting("HOST"), Connections.BEARER).buildClient();
    for (int index = 0; index <= PAGE_SIZE; index++) withToken.createQueue("paged-" + index);
    long listed = withToken.listQueues().stream().filter(queue -> queue.getName().startsWith("paged-")).count();
    Expect.equal("listed over two pages", listed, PAGE_SIZE + 1L);
  }

  private static void administerQueue(ServiceBusAdministrationClient admin, Stage stage) {
    var queue = admin.createQueue(stage.entity, new CreateQueueOptions().setLockDuration(Duration.ofSeconds(45)));
    Expect.failure(ResourceExistsException.class, () -> admin.createQueue(stage.entity));
    admin.updateQueue(queue.setMaxDeliveryCount(4));
    var read = admin.getQueue(stage.entity);
    Expect.equal("lock duration", read.getLockDuration(), Duration.ofSeconds(45));
    Expect.equal("max delivery count", read.getMaxDeliveryCount(), 4);
    stage.send("counted");
    Expect.equal("active", admin.getQueueRuntimeProperties(stage.entity).getActiveMessageCount(), 1);
    admin.deleteQueue(stage.entity);
    Expect.equal("exists", admin.getQueueExists(stage.entity), false);
    Expect.failure(ResourceNotFoundException.class, () -> admin.deleteQueue(stage.entity));
  }

  private static void administerTopic(ServiceBusAdministrationClient admin) {
    String topic = "administered";
    admin.updateTopic(admin.createTopic(topic).setUserMetadata("a < b"));
    Expect.equal("metadata", admin.getTopic(topic).getUserMetadata(), "a < b");
    Expect.that("the topic is listed", admin.listTopics().stream().anyMatch(each -> each.getName().equals(topic)));
    admin.updateSubscription(admin.createSubscription(topic, "audit").setMaxDeliveryCount(3));
    var subscriptions = admin.listSubscriptions(topic).stream();
    Expect.equal("subscriptions", subscriptions.map(each -> each.getMaxDeliveryCount()).toList(), List.of(3));
    Expect.equal("counted", admin.getTopicRuntimeProperties(topic).getSubscriptionCount(), 1);
    Expect.equal("active", admin.getSubscriptionRuntimeProperties(topic, "audit").getActiveMessageCount(), 0);

    admin.createRule(topic, "sales", "audit", new CreateRuleOptions(new CorrelationRuleFilter().setLabel("sale")));
    admin.deleteRule(topic, "audit", "$Default");
    Expect.equal("rules", admin.listRules(topic, "audit").stream().map(RuleProperties::getName).toList(), List.of("sales"));
    admin.deleteSubscription(topic, "audit");
    Expect.equal("subscription exists", admin.getSubscriptionExists(topic, "audit"), false);
    admin.deleteTopic(topic);
    Expect.equal("topic exists", admin.getTopicExists(topic), false);
  }

  private static void rulesKeysAndForwarding(Stage stage) {
    var admin = client();
    var key = new SharedAccessAuthorizationRule("reader", List.of(AccessRights.LISTEN));
    var options = new CreateQueueOptions();
    options.getAuthorizationRules().add(key);
    var kept = admin.createQueue(stage.entity, options).getAuthorizationRules().get(0);
    Expect.equal("key", List.of(kept.getPrimaryKey(), kept.getAccessRights()), List.of(key.getPrimaryKey(), key.getAccessRights()));

    String topic = "forwarding";
    admin.createTopic(topic);
    var filter = new SqlRuleFilter("sys.Label = @subject");
    filter.getParameters().put("@subject", "sale");
    admin.createSubscription(topic, "onward", "first", new CreateSubscriptionOptions().setForwardTo(stage.entity),
        new CreateRuleOptions(filter));
    var rule = admin.getRule(topic, "onward", "first");
    admin.updateRule(topic, "onward", rule.setAction(new SqlRuleAction("SET routed = 'yes'")));

    stage.sender(topic).sendMessage(new ServiceBusMessage("forwarded").setSubject("sale"));
    Expect.equal("routed", Stage.receive(stage.receiver()).getApplicationProperties().get("routed"), "yes");
  }
}
