import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Busway's certificate authority. */
final class Authority {
  /** Does what the keytool recipe of docs/security.md does. Call it before the first connection. */
  static void trust() throws Exception {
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
