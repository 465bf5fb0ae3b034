import java.util.HashMap;
import java.util.Map;

/** Runs the scenarios through the library that its argument names. */
public final class Driver {
  interface Scenario {
    void run(Stage stage) throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    Library library = Library.named(arguments[0]);
    Map<String, Scenario> scenarios = new HashMap<>();
    scenarios.putAll(Queues.SCENARIOS);
    scenarios.putAll(Topics.SCENARIOS);
    scenarios.putAll(Conversations.SCENARIOS);
    scenarios.putAll(Connections.SCENARIOS);
    scenarios.put("timing", Timing::measure);

    System.out.println("sdk " + arguments[0] + " " + library.version());
    for (String id : System.getenv("INTEROP_SCENARIOS").split(",")) {
      try (Stage stage = new Stage(library, id)) {
        scenarios.get(id).run(stage);
      } catch (Exception | AssertionError failure) {
        failure.printStackTrace();
        System.out.println("failed " + id + " " + failure.toString().replace('\n', ' '));
        continue;
      }
      System.out.println("passed " + id);
    }
    System.exit(0);
  }
}
