import com.azure.core.util.CoreUtils;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The interop driver for azure-messaging-servicebus. ../../README.md has the contract. */
public final class Driver {
  private static final int SCENARIO_TIMEOUT_SECONDS = 60;

  interface Scenario {
    void run(Stage stage) throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    Authority.trust();
    Map<String, Scenario> scenarios = new HashMap<>();
    scenarios.putAll(Sending.SCENARIOS);
    scenarios.putAll(Settling.SCENARIOS);
    scenarios.putAll(Processors.SCENARIOS);
    scenarios.putAll(Sessions.SCENARIOS);
    scenarios.putAll(Topics.SCENARIOS);
    scenarios.putAll(Transactions.SCENARIOS);
    scenarios.putAll(Errors.SCENARIOS);
    scenarios.putAll(Administration.SCENARIOS);
    scenarios.putAll(Connections.SCENARIOS);
    scenarios.put("timing", Timing::measure);

    var sdk = CoreUtils.getProperties("azure-messaging-servicebus.properties");
    System.out.println("sdk " + sdk.get("name") + " " + sdk.get("version"));
    for (String id : Stage.setting("SCENARIOS").split(",")) report(id, scenarios.get(id));
    System.exit(0);
  }

  private static void report(String id, Scenario scenario) throws InterruptedException {
    var task = new FutureTask<Void>(() -> {
      try (Stage stage = new Stage(id)) {
        scenario.run(stage);
      }
      return null;
    });
    new Thread(task, id).start();
    try {
      task.get(SCENARIO_TIMEOUT_SECONDS, TimeUnit.SECONDS);
      System.out.println("passed " + id);
    } catch (ExecutionException failure) {
      failure.getCause().printStackTrace();
      System.out.println("failed " + id + " " + failure.getCause().toString().replace('\n', ' '));
    } catch (TimeoutException late) {
      task.cancel(true);
      System.out.println("failed " + id + " timed out");
    }
  }
}
