package kubelith;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/**
 * Judges objects as the API server of one release would. It never changes, and threads may share it.
 *
 * <p>An object that is invalid, or text that cannot be read, throws nothing: the {@link Report} says so.
 */
public final class Validator implements AutoCloseable {
  private final Handle handle;
  private final InputMode inputMode;
  /** Null for a validator that was not made by {@link #with}. Then most calls need no run. */
  private final Run run;

  /** For the newest release. */
  public Validator() {
    this(builder());
  }

  /** For a release such as "1.34" or "v1.34.3". */
  public Validator(String release) {
    this(builder().release(release));
  }

  private Validator(Builder builder) {
    inputMode = builder.inputMode;
    run = null;
    long options = Handle.result(Native::kl_options_new);
    try {
      builder.steps.forEach(step -> step.accept(options));
      handle = new Handle(Handle.result(out -> Native.kl_validator_new(options, out)), Native::kl_validator_free);
    } finally {
      Native.kl_options_free(options);
    }
  }

  private Validator(Validator base, Run run) {
    handle = base.handle;
    inputMode = base.inputMode;
    this.run = run;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** The supported releases of Kubernetes, oldest first. */
  public static List<String> releases() {
    return IntStream.iterate(0, i -> i + 1).mapToObj(Native::kl_release_at).takeWhile(Objects::nonNull).toList();
  }

  /**
   * Gives a validator that also has these settings, and loads their cluster. It shares what this one has loaded, and can
   * be used until the first of the line is closed.
   *
   * @throws IllegalArgumentException for an unknown setting or a bad value
   */
  public Validator with(Settings settings) {
    return new Validator(this, withRun(base -> base.with(settings)));
  }

  /**
   * Does all that {@code kubelith validate} does, on every core: finds the CRDs among the inputs, pairs each object with
   * its previous one, and gives a result for each, in order.
   *
   * @throws java.io.UncheckedIOException for a file that cannot be opened
   */
  public List<Result> run(Input... inputs) {
    return withRun(base -> base.execute(new Settings().add(Native.KL_ROLE_INPUT, inputs)));
  }

  /** Judges every object of a JSON or YAML stream, with the CRDs among them. */
  public Report validate(String text) {
    return validate(text, null);
  }

  public Report validate(byte[] text) {
    return validate(text, null);
  }

  /**
   * Judges an update, or a create if {@code previous} is null. If either text holds several objects, they are paired
   * by group, kind, namespace and name.
   *
   * @throws ReadException if {@code previous} cannot be read
   */
  public Report validate(String text, String previous) {
    return validate(Utf8.encode(text), previous == null ? null : Utf8.encode(previous));
  }

  public Report validate(byte[] text, byte[] previous) {
    Objects.requireNonNull(text, "text");
    if (run != null) {
      Input before = previous == null ? null : Input.of("previous", previous);
      return Report.of(withRun(base -> base.update(new Settings(), Input.of("", text), before)));
    }
    return Report.take(
        handle.use(
            self -> Handle.result(out -> Native.kl_validator_check_text(self, text, previous, inputMode.flags, out))));
  }

  public Report validate(Document document) {
    return validate(document, null);
  }

  public Report validate(Document document, Document previous) {
    if (run != null) return Report.of(update(new Settings(), document, previous));
    return judge(document, previous, Native::kl_validator_check);
  }

  /**
   * Returns one object as the server would store it, with its defaults.
   *
   * @throws ValidationException if the server would refuse it
   */
  public Document dryRun(Document document) {
    return dryRun(document, null);
  }

  public Document dryRun(Document document, Document previous) {
    if (run != null) return onlyStored(update(new Settings().keepStored(), document, previous));
    long[] stored = new long[1];
    judge(document, previous, (self, now, before, out) -> Native.kl_validator_dry_run(self, now, before, out, stored))
        .throwIfInvalid();
    return new Document(stored[0]);
  }

  /** A cluster with this validator's release, feature gates, CRDs and settings. It may outlive the validator. */
  public Cluster newCluster() {
    long cluster = withRun(base -> base.handle.use(self -> Handle.result(out -> Native.kl_cluster_new_for_run(self, out))));
    return new Cluster(cluster, inputMode);
  }

  /** The kinds that can be created, as the list {@code kinds}. docs/explain.md describes the answers. */
  public Document kinds() {
    return new Document(handle.use(self -> Handle.result(out -> Native.kl_validator_kinds(self, out))));
  }

  /** Describes a kind or a field, such as "Deployment.spec.replicas", with the fields directly below it. */
  public Document explain(String path) {
    return explain(path, null, 1);
  }

  /**
   * @param apiVersion null for the most stable one
   * @param depth how many levels of fields to give, or all if it is negative
   * @throws IllegalArgumentException for an unknown kind or field
   */
  public Document explain(String path, String apiVersion, int depth) {
    Objects.requireNonNull(path, "path");
    return new Document(
        handle.use(self -> Handle.result(out -> Native.kl_validator_explain(self, path, apiVersion, null, depth, out))));
  }

  /** Frees the memory now, and not when the garbage collector gets to it. Calls in progress are not harmed. */
  @Override
  public void close() {
    if (run != null) run.close();
    else handle.close();
  }

  private <T> T withRun(Function<Run, T> work) {
    if (run != null) return handle.use(self -> work.apply(run));
    try (Run plain = Run.of(handle, inputMode)) {
      return work.apply(plain);
    }
  }

  private List<Result> update(Settings more, Document document, Document previous) {
    Input before = previous == null ? null : Input.of("previous", previous);
    return withRun(base -> base.update(more, Input.of("", document), before));
  }

  /** The server returns a workload whatever becomes of its pods. */
  private static Document onlyStored(List<Result> results) {
    Report report = Report.of(results);
    if (!report.isValid()) throw new ValidationException(report);
    List<Result> objects = results.stream().filter(result -> result.type() == Result.Type.OBJECT).toList();
    if (objects.size() != 1) throw new IllegalArgumentException("a dry run takes one object, not " + objects.size());
    if (objects.get(0).stored() == null) throw new KubelithException("the object was skipped: " + objects.get(0).note());
    return Document.parse(objects.get(0).stored());
  }

  private interface Judgement {
    void run(long validator, long document, long previous, long[] report);
  }

  private Report judge(Document document, Document previous, Judgement judgement) {
    if (previous == null) return judge(document, 0, judgement);
    return previous.handle.use(before -> judge(document, before, judgement));
  }

  private Report judge(Document document, long before, Judgement judgement) {
    return Report.take(
        handle.use(self -> document.handle.use(now -> Handle.result(out -> judgement.run(self, now, before, out)))));
  }

  /** What a validator is built from. Nothing is read or checked until {@link #build}. */
  public static final class Builder {
    private final List<LongConsumer> steps = new ArrayList<>();
    private InputMode inputMode = InputMode.KUBECTL;

    private Builder() {}

    public Builder release(String release) {
      Objects.requireNonNull(release, "release");
      return add(options -> Native.kl_options_set_release(options, release));
    }

    public Builder featureGate(String name, boolean enabled) {
      Objects.requireNonNull(name, "name");
      return add(options -> Native.kl_options_set_feature_gate(options, name, enabled ? 1 : 0));
    }

    /** Adds the CustomResourceDefinitions of a file, or of the files anywhere in a folder. */
    public Builder schemas(Path path) {
      String name = path.toFile().getPath();
      return add(options -> Native.kl_options_add_schema_path(options, name));
    }

    /** Adds the CustomResourceDefinitions of a JSON or YAML stream. {@code name} stands for it in messages. */
    public Builder schemas(String name, String text) {
      Objects.requireNonNull(name, "name");
      byte[] bytes = Utf8.encode(text);
      return add(options -> Native.kl_options_add_schemas(options, name, bytes));
    }

    /** How {@code validate} reads text. */
    public Builder inputMode(InputMode mode) {
      inputMode = Objects.requireNonNull(mode, "mode");
      return this;
    }

    /**
     * @throws IllegalArgumentException for an unknown release or feature gate
     * @throws java.io.UncheckedIOException for a path that cannot be opened
     */
    public Validator build() {
      return new Validator(this);
    }

    private Builder add(LongConsumer step) {
      steps.add(step);
      return this;
    }
  }
}
