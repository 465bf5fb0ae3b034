import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.ServiceBusReceiverClient;
import com.azure.messaging.servicebus.administration.models.CorrelationRuleFilter;
import com.azure.messaging.servicebus.administration.models.CreateRuleOptions;
import com.azure.messaging.servicebus.administration.models.FalseRuleFilter;
import com.azure.messaging.servicebus.administration.models.RuleProperties;
import com.azure.messaging.servicebus.administration.models.SqlRuleAction;
import com.azure.messaging.servicebus.administration.models.SqlRuleFilter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

final class Topics {
  static final Map<String, Driver.Scenario> SCENARIOS = Map.of("topic", Topics::route, "rule-manager", Topics::manage);

  private static ServiceBusReceiverClient subscriber(Stage stage, String name) {
    return stage.own(stage.receiving().topicName(stage.entity).subscriptionName(name).buildClient());
  }

  private static void publish(Stage stage) {
    var urgent = new ServiceBusMessage("urgent");
    urgent.getApplicationProperties().put("priority", 9);
    var sale = new ServiceBusMessage("sale").setSubject("sale");
    sale.getApplicationProperties().put("priority", 1);
    stage.own(stage.builder.sender().topicName(stage.entity).buildClient()).sendMessages(List.of(urgent, sale));
  }

  private static void route(Stage stage) {
    publish(stage);
    var matches = Map.of("all", List.of("urgent", "sale"), "urgent", List.of("urgent"), "sales", List.of("sale"));
    matches.forEach((name, expected) -> {
      var receiver = subscriber(stage, name);
      var got = Stage.consume(receiver, expected.size());
      Expect.equal(name, Stage.bodies(got), expected);
      Expect.equal("routed", got.get(0).getApplicationProperties().get("routed"), name.equals("urgent") ? "yes" : null);
      Expect.equal("what is left", Stage.peekAll(receiver), List.of());
    });
  }

  private static void manage(Stage stage) {
    var manager = stage.own(stage.builder.ruleManager().topicName(stage.entity).subscriptionName("managed").buildClient());
    Expect.equal("first rules", manager.listRules().stream().map(RuleProperties::getName).toList(), List.of("$Default"));
    manager.deleteRule("$Default");
    var action = new SqlRuleAction("SET routed = 'yes'");
    manager.createRule("urgent", new CreateRuleOptions(new SqlRuleFilter("priority > 5")).setAction(action));
    var refunds = new CorrelationRuleFilter().setLabel("refund");
    refunds.getProperties().put("region", "eu");
    manager.createRule("refunds", new CreateRuleOptions(refunds));
    manager.createRule("none", new CreateRuleOptions(new FalseRuleFilter()));

    var rules = manager.listRules().stream().collect(Collectors.toMap(RuleProperties::getName, rule -> rule));
    Expect.equal("rules", rules.size(), 3);
    Expect.equal("SQL", ((SqlRuleFilter) rules.get("urgent").getFilter()).getSqlExpression(), "priority > 5");
    Expect.equal("action", ((SqlRuleAction) rules.get("urgent").getAction()).getSqlExpression(), "SET routed = 'yes'");
    var listed = (CorrelationRuleFilter) rules.get("refunds").getFilter();
    Expect.equal("label", listed.getLabel(), "refund");
    Expect.equal("properties", listed.getProperties(), refunds.getProperties());
    Expect.equal("false", ((SqlRuleFilter) rules.get("none").getFilter()).getSqlExpression(), "1=0");

    publish(stage);
    Expect.equal("bodies", Stage.bodies(Stage.peekAll(subscriber(stage, "managed"))), List.of("urgent"));
  }
}
