package kubelith;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** Makes a server's calls to webhooks, which are always on loopback. Only native code calls it. */
final class Webhooks {
  private static final int LARGEST_ANSWER = 16 << 20;

  private Webhooks() {}

  static void call(long call) {
    try {
      URI url = URI.create(Native.kl_webhook_call_url(call));
      HttpsURLConnection connection = (HttpsURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
      try {
        post(connection, call);
      } finally {
        connection.disconnect();
      }
    } catch (IOException | GeneralSecurityException | IllegalArgumentException failure) {
      Native.kl_webhook_call_answer(call, 0, Utf8.encode(failure.toString()));
    }
  }

  private static void post(HttpsURLConnection connection, long call) throws IOException, GeneralSecurityException {
    byte[] trusted = Native.kl_webhook_call_ca_bundle(call);
    if (trusted.length != 0) connection.setSSLSocketFactory(trusting(trusted));
    int timeout = 1000 * Native.kl_webhook_call_timeout_seconds(call);
    connection.setConnectTimeout(timeout);
    connection.setReadTimeout(timeout);
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setDoOutput(true);
    try (OutputStream out = connection.getOutputStream()) {
      out.write(Native.kl_webhook_call_body(call));
    }
    int code = connection.getResponseCode();
    try (InputStream answer = code < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      Native.kl_webhook_call_answer(call, code, answer == null ? new byte[0] : answer.readNBytes(LARGEST_ANSWER));
    }
  }

  private static SSLSocketFactory trusting(byte[] pem) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (Certificate one : CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
      store.setCertificateEntry("authority " + store.size(), one);
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context.getSocketFactory();
  }
}
