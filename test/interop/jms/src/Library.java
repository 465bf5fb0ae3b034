import com.azure.servicebus.jms.ServiceBusJmsConnectionFactory;
import com.azure.servicebus.jms.ServiceBusJmsConnectionFactorySettings;
import jakarta.jms.ConnectionFactory;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** How each library is pointed at Busway, with reconnection off. */
record Library(boolean isMicrosofts) {
  static final String HOST = System.getenv("INTEROP_HOST") + ":" + System.getenv("INTEROP_PORT");
  static final String KEY_NAME = System.getenv("INTEROP_KEY_NAME");
  static final String KEY = System.getenv("INTEROP_KEY");

  static Library named(String name) throws Exception {
    trustAuthority();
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

  private static void trustAuthority() throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream pem = Files.newInputStream(Path.of(System.getenv("INTEROP_CA_FILE")))) {
      store.setCertificateEntry("busway", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    Path file = Path.of(System.getenv("INTEROP_FOLDER"), "trust.p12");
    try (OutputStream output = Files.newOutputStream(file)) {
      store.store(output, "changeit".toCharArray());
    }
    System.setProperty("javax.net.ssl.trustStore", file.toString());
    System.setProperty("javax.net.ssl.trustStorePassword", "changeit");
  }
}
