import com.azure.servicebus.jms.ServiceBusJmsConnectionFactory;
import com.azure.servicebus.jms.ServiceBusJmsConnectionFactorySettings;
import jakarta.jms.ConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** How each library is pointed at Busway, with reconnection off. */
record Library(boolean isMicrosofts) {
  static final String HOST = System.getenv("INTEROP_HOST") + ":" + System.getenv("INTEROP_PORT");
  static final String KEY_NAME = System.getenv("INTEROP_KEY_NAME");
  static final String KEY = System.getenv("INTEROP_KEY");

  static Library named(String name) throws Exception {
    Authority.trust();
    return new Library(name.equals("azure-servicebus-jms"));
  }

  static ServiceBusJmsConnectionFactorySettings settings() {
    var settings = new ServiceBusJmsConnectionFactorySettings();
    settings.setShouldReconnect(false);
    return settings;
  }

  /** Microsoft's library always uses TLS. */
  ConnectionFactory factory(String scheme, String key) {
    if (isMicrosofts) return new ServiceBusJmsConnectionFactory(KEY_NAME, key, HOST, settings());
    return new JmsConnectionFactory(KEY_NAME, key, scheme + "://" + HOST);
  }

  String version() {
    Class<?> member = isMicrosofts ? ServiceBusJmsConnectionFactory.class : JmsConnectionFactory.class;
    String jar = member.getProtectionDomain().getCodeSource().getLocation().getPath();
    return jar.substring(jar.lastIndexOf('-') + 1, jar.lastIndexOf('.'));
  }
}
