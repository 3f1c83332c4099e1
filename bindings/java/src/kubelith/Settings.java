package kubelith;

import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * How objects are sent, and to what cluster, for {@link Validator#with}. It never changes: each method gives new
 * settings. Nothing is read or checked until they are used.
 */
public final class Settings {
  /** How objects are sent. */
  public enum Method {
    CREATE("create"),
    REPLACE("replace"),
    /** As {@code kubectl apply} does. */
    APPLY("apply"),
    SERVER_SIDE("server-side");

    private final String word;

    Method(String word) {
      this.word = word;
    }
  }

  /** Gives them to a kl_run. */
  final LongConsumer steps;

  public Settings() {
    this(run -> {});
  }

  private Settings(LongConsumer steps) {
    this.steps = steps;
  }

  /** Any setting of a run, under the name of the command's flag, such as {@code set("ignore-rule", "id")}. */
  public Settings set(String name, String value) {
    Objects.requireNonNull(name, "name");
    Objects.requireNonNull(value, "value");
    return new Settings(steps.andThen(run -> Native.kl_run_set(run, name, value)));
  }

  /** The default is a create, or a replace if there is a previous object; and with a cluster it is an apply. */
  public Settings method(Method method) {
    return set("method", method.word);
  }

  public Settings fieldManager(String name) {
    return set("field-manager", name);
  }

  /** Lets a server-side apply take fields from other managers. */
  public Settings forceConflicts() {
    return set("force-conflicts", "true");
  }

  /** Judges a write to a subresource, such as "status" or "scale". */
  public Settings subresource(String name) {
    return set("subresource", name);
  }

  /** For the objects that name none. */
  public Settings namespace(String name) {
    return set("namespace", name);
  }

  /** Runs the server's default admission plugins, and judges the pods that workloads will make. */
  public Settings admission() {
    return set("admission", "true");
  }

  /** The level, "baseline" or "restricted", where a namespace has no label. It implies admission. */
  public Settings podSecurity(String level) {
    return set("pod-security", level);
  }

  /** Who sends the objects. The default is an administrator. */
  public Settings as(String user, String... groups) {
    Settings settings = set("as", user);
    for (String group : groups) settings = settings.set("as-group", group);
    return settings;
  }

  /** Fills in {@link Result#stored}. */
  public Settings keepStored() {
    return set("keep", "stored");
  }

  /** The objects as they are now, so that those with their identity are updates. */
  public Settings previous(Input... inputs) {
    return add(Native.KL_ROLE_PREVIOUS, inputs);
  }

  /** What the cluster holds: previous objects, CRDs, policies and quotas. It implies admission. */
  public Settings cluster(Input... inputs) {
    return add(Native.KL_ROLE_CLUSTER, inputs);
  }

  Settings add(int role, Input... inputs) {
    List<Input> kept = List.of(inputs);
    return new Settings(steps.andThen(run -> kept.forEach(input -> input.addTo(run, role))));
  }
}
