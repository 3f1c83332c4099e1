import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import kubelith.Document;
import kubelith.Input;
import kubelith.Server;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The server, with no client library. examples/java/fabric8 has the tests with one. */
public class ServerTest {
  private static final String CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
  private static final String CONFIG_MAP = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();
  private final Server server = Server.start();

  @After
  public void close() {
    server.close();
  }

  private static HttpURLConnection send(String url, String body) throws IOException {
    var connection = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Accept", "application/json");
    if (body == null) return connection;
    connection.setRequestProperty("Content-Type", "application/yaml");
    connection.setDoOutput(true);
    connection.getOutputStream().write(body.getBytes(UTF_8));
    return connection;
  }

  private int post(String path, String body) throws IOException {
    return send(server.url() + path, body).getResponseCode();
  }

  @Test
  public void itWantsItsTokenAndABodyWithinTheLimit() throws IOException {
    assertEquals(401, send(URI.create(server.url()).resolve(CONFIG_MAPS).toString(), null).getResponseCode());
    assertEquals(413, post(CONFIG_MAPS, "#".repeat(4 << 20)));
  }

  @Test
  public void aHeaderKeepsItsUtf8() throws IOException {
    URI url = URI.create(server.url());
    String request =
        """
        POST %s/apis/authentication.k8s.io/v1/selfsubjectreviews HTTP/1.0\r
        Impersonate-User: Zo\u00eb\r
        Content-Type: application/json\r
        Content-Length: 2\r
        \r
        {}""";
    try (Socket socket = new Socket(url.getHost(), url.getPort())) {
      socket.getOutputStream().write(request.formatted(url.getPath()).getBytes(UTF_8));
      String answer = new String(socket.getInputStream().readAllBytes(), UTF_8);
      assertTrue(answer, answer.contains("\"username\":\"Zo\u00eb\""));
    }
  }

  @Test
  public void anotherStartsFromWhatItSaved() throws IOException {
    assertEquals(201, post(CONFIG_MAPS, CONFIG_MAP));
    try (Server second = Server.builder().cluster(Input.of("saved", server.save())).start()) {
      assertEquals(409, send(second.url() + CONFIG_MAPS, CONFIG_MAP).getResponseCode());
    }
  }

  @Test
  public void theKubeconfigIsPrivateAndGoesWithTheServer() throws IOException {
    Path file = server.kubeconfigFile();
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
    server.close();
    assertFalse(Files.exists(file));
    assertThrows(IllegalStateException.class, server::save);
  }

  @Test
  public void itCallsATestsWebhook() throws Exception {
    KeyStore keys = newKeys();
    KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    managers.init(keys, "secret".toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(managers.getKeyManagers(), null, null);
    HttpsServer webhook = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    webhook.setHttpsConfigurator(new HttpsConfigurator(context));
    webhook.createContext(
        "/",
        exchange -> {
          String uid = Document.parse(exchange.getRequestBody().readAllBytes()).root().get("request").get("uid").toJson();
          String answer =
              """
              {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
               "response": {"uid": %s, "allowed": false, "status": {"code": 403, "message": "not today"}}}
              """;
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(answer.formatted(uid).getBytes(UTF_8));
          exchange.close();
        });
    webhook.start();
    try {
      String der = Base64.getMimeEncoder().encodeToString(keys.getCertificate("test").getEncoded());
      String pem = "-----BEGIN CERTIFICATE-----\n" + der + "\n-----END CERTIFICATE-----\n";
      String configuration =
          """
          apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingWebhookConfiguration
          metadata: {name: test}
          webhooks:
          - {name: test.example.com, sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 30,
             clientConfig: {url: "https://127.0.0.1:%d/", caBundle: %s},
             rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
          """
              .formatted(webhook.getAddress().getPort(), Base64.getEncoder().encodeToString(pem.getBytes(UTF_8)));
      assertEquals(201, post("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", configuration));
      HttpURLConnection refused = send(server.url() + CONFIG_MAPS, CONFIG_MAP);
      assertEquals(403, refused.getResponseCode());
      assertTrue(new String(refused.getErrorStream().readAllBytes(), UTF_8).contains("not today"));
    } finally {
      webhook.stop(0);
    }
  }

  private KeyStore newKeys() throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    String flags = "-genkeypair -alias test -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass secret -keystore keys";
    var command = new ProcessBuilder(keytool).directory(folder.getRoot());
    command.command().addAll(List.of(flags.split(" ")));
    assertEquals(0, command.start().waitFor());
    return KeyStore.getInstance(folder.getRoot().toPath().resolve("keys").toFile(), "secret".toCharArray());
  }
}
