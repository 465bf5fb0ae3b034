import com.azure.messaging.servicebus.ServiceBusException;
import com.azure.messaging.servicebus.ServiceBusFailureReason;
import java.util.Objects;

final class Expect {
  static void equal(String what, Object actual, Object expected) {
    that(what + ": expected " + expected + ", got " + actual, Objects.deepEquals(actual, expected));
  }

  static void that(String claim, boolean holds) {
    if (!holds) throw new AssertionError(claim);
  }

  /** The synchronous clients wrap some failures, so this looks through the causes. */
  static <T extends Throwable> T failure(Class<T> type, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException thrown) {
      for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
        if (type.isInstance(cause)) return type.cast(cause);
      }
      throw thrown;
    }
    throw new AssertionError("expected " + type.getSimpleName() + ", but it succeeded");
  }

  static void refusal(ServiceBusFailureReason reason, Runnable action) {
    var refusal = failure(ServiceBusException.class, action);
    equal("reason of " + refusal.getMessage(), refusal.getReason(), reason);
  }
}
