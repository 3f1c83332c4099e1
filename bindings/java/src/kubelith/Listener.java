package kubelith;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The JDK's HTTP server on loopback, in front of a kl_server. */
final class Listener {
  /** One byte more than the server takes, which is enough for it to refuse the request. */
  private static final int MOST_BODY_BYTES = (3 << 20) + 1;

  private static final String NO_DELAY = "sun.net.httpserver.nodelay";

  static {
    // The JDK writes headers and body apart, so that each answer would wait 40 ms for an acknowledgement.
    if (System.getProperty(NO_DELAY) == null) System.setProperty(NO_DELAY, "true");
  }

  private final Handle server;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool(Listener::daemon);

  Listener(Handle server) throws IOException {
    this.server = server;
    http = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    http.setExecutor(threads);
    http.createContext("/", this::answer);
    http.start();
  }

  int port() {
    return http.getAddress().getPort();
  }

  void stop() {
    http.stop(0);
    threads.shutdown();
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "kubelith-server");
    thread.setDaemon(true);
    return thread;
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      // The JDK's server has no WebSockets. At this answer, fabric8 watches over plain HTTP.
      if ("websocket".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Upgrade")) && isWatch(exchange)) {
        exchange.sendResponseHeaders(200, -1);
        return;
      }
      long response = request(exchange);
      try {
        send(response, exchange);
      } finally {
        Native.kl_response_free(response);
      }
    }
  }

  private static boolean isWatch(HttpExchange exchange) {
    return ("&" + exchange.getRequestURI().getRawQuery()).contains("&watch=");
  }

  private long request(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(MOST_BODY_BYTES);
    exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
    StringBuilder headers = new StringBuilder();
    exchange
        .getRequestHeaders()
        .forEach((name, values) -> values.forEach(value -> headers.append(name + ": " + value + "\n")));
    // The JDK has read each byte as a character.
    String lines = Utf8.decode(headers.toString().getBytes(StandardCharsets.ISO_8859_1));
    String method = exchange.getRequestMethod();
    String target = exchange.getRequestURI().toString();
    return server.use(
        self -> Handle.result(out -> Native.kl_server_request(self, method, target, lines, body, out)));
  }

  private static void send(long response, HttpExchange exchange) throws IOException {
    for (String line : Native.kl_response_headers(response).lines().toList()) {
      String[] parts = line.split(":", 2);
      exchange.getResponseHeaders().add(parts[0], asLatin1(parts[1].strip()));
    }
    OutputStream out = exchange.getResponseBody();
    if (Native.kl_response_is_stream(response) == 0) {
      byte[] body = Native.kl_response_body(response);
      boolean hasBody = body.length != 0 && !exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(Native.kl_response_code(response), hasBody ? body.length : -1);
      if (hasBody) out.write(body);
      return;
    }
    exchange.sendResponseHeaders(Native.kl_response_code(response), 0);
    byte[][] next = {{}};
    for (int[] hasEnded = {0}; next[0].length != 0 || hasEnded[0] == 0; ) {
      out.write(next[0]);
      out.flush();
      Native.kl_response_next(response, -1, next, hasEnded);
    }
  }

  /** The JDK writes the low byte of each character, which for a warning's U+010A would be a line break. */
  private static String asLatin1(String value) {
    return new String(Utf8.encode(value), StandardCharsets.ISO_8859_1);
  }
}
