package kubelith;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * A Kubernetes API server in this process, for tests and rehearsals. It keeps everything in memory, and listens on
 * loopback for clients that have its token. In JUnit 5, a field of a test needs only {@code @AutoClose}.
 */
public final class Server implements AutoCloseable {
  private final Handle handle;
  private final String token;
  private final Listener listener;
  private Path kubeconfigFile;

  private Server(Builder builder) {
    long options = Handle.result(Native::kl_options_new);
    try {
      builder.steps.forEach(step -> step.accept(options));
      handle = new Handle(Handle.result(out -> Native.kl_server_new(options, builder.flags, out)), Native::kl_server_free);
    } finally {
      Native.kl_options_free(options);
    }
    token = handle.use(Native::kl_server_token);
    handle.run(Native::call_webhooks_in_java);
    try {
      listener = new Listener(handle);
    } catch (IOException cause) {
      handle.close();
      throw new UncheckedIOException(cause);
    }
  }

  /** Of the newest release. */
  public static Server start() {
    return builder().start();
  }

  public static Builder builder() {
    return new Builder();
  }

  /** The administrator's URL. It holds the token, since some clients send none over plain HTTP. */
  public String url() {
    return "http://127.0.0.1:" + listener.port() + "/" + token;
  }

  /** The text of the administrator's kubeconfig. */
  public String kubeconfig() {
    return """
        apiVersion: v1
        kind: Config
        clusters: [{name: kubelith, cluster: {server: "%s"}}]
        users: [{name: admin, user: {token: "%s"}}]
        contexts: [{name: kubelith, context: {cluster: kubelith, user: admin, namespace: default}}]
        current-context: kubelith
        """
        .formatted(url(), token);
  }

  /** The same in a file that only its owner can read, and that is deleted when the server is closed. */
  public synchronized Path kubeconfigFile() {
    handle.run(self -> {});
    try {
      if (kubeconfigFile == null) kubeconfigFile = Files.writeString(Files.createTempFile("kubelith", ".yaml"), kubeconfig());
      return kubeconfigFile;
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }

  /** All that the server holds, the values of Secrets included, as JSON Lines for {@link Builder#cluster}. */
  public String save() {
    return Utf8.decode(Handle.takeBytes(handle.use(self -> Handle.result(out -> Native.kl_server_save(self, out)))));
  }

  /** Ends every watch, stops listening and frees the memory. */
  @Override
  public synchronized void close() {
    handle.close();
    listener.stop();
    if (kubeconfigFile != null) kubeconfigFile.toFile().delete();
  }

  /**
   * What a server is started from. As in envtest, the ServiceAccount plugin is off, since no controller makes the
   * accounts that it would ask for.
   */
  public static final class Builder {
    private final List<LongConsumer> steps = new ArrayList<>();
    private int flags = Native.KL_SERVER_REQUIRE_TOKEN;

    private Builder() {
      disablePlugin("ServiceAccount");
    }

    public Builder release(String release) {
      Objects.requireNonNull(release, "release");
      return add(options -> Native.kl_options_set_release(options, release));
    }

    public Builder featureGate(String name, boolean enabled) {
      Objects.requireNonNull(name, "name");
      return add(options -> Native.kl_options_set_feature_gate(options, name, enabled ? 1 : 0));
    }

    /** Creates the CustomResourceDefinitions of a file, or of the files anywhere in a folder. */
    public Builder schemas(Path path) {
      String name = path.toFile().getPath();
      return add(options -> Native.kl_options_add_schema_path(options, name));
    }

    /** Objects to start with. One with a uid is taken as it is, and any other is created. */
    public Builder cluster(Input input) {
      return add(input::addToServer);
    }

    /** Deletes the dependents of deleted owners, and empties deleted namespaces. */
    public Builder controllers() {
      return set(Native.KL_SERVER_CONTROLLERS);
    }

    /** Serves the release's alpha and beta APIs too. */
    public Builder allApis() {
      return set(Native.KL_SERVER_ALL_APIS);
    }

    public Builder withoutAdmission() {
      return set(Native.KL_SERVER_NO_ADMISSION);
    }

    /** Turns off one admission plugin, such as "PodSecurity". */
    public Builder disablePlugin(String name) {
      Objects.requireNonNull(name, "name");
      return add(options -> Native.kl_options_disable_server_plugin(options, name));
    }

    /** Throws as {@link Validator.Builder#build} does. */
    public Server start() {
      return new Server(this);
    }

    private Builder set(int flag) {
      flags |= flag;
      return this;
    }

    private Builder add(LongConsumer step) {
      steps.add(step);
      return this;
    }
  }
}
