package kubelith;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;

/**
 * Holds objects, and says what a cluster that held them would decide. Threads may share it.
 *
 * <p>Answers are plain Java data, in which a namespaced object is named "NAMESPACE/NAME". A question throws
 * IllegalArgumentException if the cluster lacks what it is about.
 */
public final class Cluster implements AutoCloseable {
  /**
   * Whether the scheduler may put a pod on a node.
   *
   * @param reason the first check that failed, such as "taint" or "resources"; or null
   * @param eviction null if a pod that ran there could stay
   */
  public record Fit(
      String pod, String kind, String node, boolean schedulable, String reason, String message, Eviction eviction) {}

  /** Which NoExecute taint evicts a pod, and when. */
  public record Eviction(String taint, long afterSeconds) {}

  /** A fit for each pod or workload and each node, and the scheduler's checks that were not made. */
  public record Placement(List<Fit> fits, List<String> notChecked) {}

  /** What the disruption controller would write. */
  public record BudgetStatus(
      long expectedPods, long currentHealthy, long desiredHealthy, long disruptionsAllowed, String reason) {}

  /**
   * @param status by PodDisruptionBudget
   * @param evict by pod, each tried alone: "allowed", "blocked" or "several_budgets"
   * @param drained the pods that go, in order
   * @param blockedBy the budgets of each pod that stays
   * @param neverAllows why, for each budget that would allow no disruption even with every replica healthy
   */
  public record Drain(
      Map<String, BudgetStatus> status,
      Map<String, String> evict,
      List<String> drained,
      Map<String, List<String>> blockedBy,
      Map<String, String> neverAllows) {}

  /** A device, and the request of its claim that it meets. */
  public record Device(String request, String driver, String pool, String device) {}

  /**
   * @param outcome "allocated", "unallocatable" or "error"
   * @param devices by claim; empty unless all are allocated
   * @param message why they are not, or null
   * @param json the whole answer, as {@code kubelith allocate --output jsonl} prints it
   */
  public record Allocation(
      String outcome, Map<String, List<Device>> devices, String message, List<String> notes, String json) {}

  private final Handle handle;
  private final InputMode inputMode;

  Cluster(long address, InputMode inputMode) {
    handle = new Handle(address, Native::kl_cluster_free);
    this.inputMode = inputMode;
  }

  /**
   * Judges each object of a JSON or YAML stream, and adds those that are valid. The report is of the rest.
   *
   * @throws ReadException for text that cannot be read; the objects before it have been added
   */
  public Report add(String text) {
    return add(Utf8.encode(text));
  }

  public Report add(byte[] text) {
    Objects.requireNonNull(text, "text");
    int flags = inputMode.flags | Native.KL_READ_TO_JUDGE;
    long reader = Handle.result(out -> Native.kl_reader_new(text, flags, null, out));
    try {
      List<Report> reports = new ArrayList<>();
      for (long next; (next = Handle.result(out -> Native.kl_reader_next(reader, out))) != 0; ) {
        try (Document document = new Document(next)) {
          reports.add(add(document));
        }
      }
      return Report.joined(reports);
    } finally {
      Native.kl_reader_free(reader);
    }
  }

  public synchronized Report add(Document document) {
    return Report.take(
        handle.use(self -> document.handle.use(added -> Handle.result(out -> Native.kl_cluster_add(self, added, out)))));
  }

  /** Checks cordons, taints, selectors, required node affinity, host ports and resources. */
  public Placement place() {
    return ask((out, self) -> Native.kl_cluster_place(self, out), Cluster::placement);
  }

  /** The same for one pod or workload at a time, so that memory does not grow with pods times nodes. */
  public void placeEach(Consumer<Placement> receive) {
    long placer = newPlacer();
    try {
      for (int pod = 0; pod < Native.kl_placer_pod_count(placer); pod++) {
        long[] out = new long[1];
        Native.kl_placer_answer(placer, pod, 1, out);
        try (Document answer = new Document(out[0])) {
          receive.accept(placement(answer.root()));
        }
      }
    } finally {
      Native.kl_placer_free(placer);
    }
  }

  /** Evicts the pods of a node or, if that is null, all pods, in the order added. The cluster does not change. */
  public Drain drain(String node) {
    return ask(
        (out, self) -> Native.kl_cluster_drain(self, node, out),
        answer ->
            new Drain(
                mapOf(answer.get("status"), Cluster::budgetStatus),
                mapOf(answer.get("evict"), Value::asString),
                texts(answer.get("drain")),
                mapOf(answer.get("blockedBy"), Cluster::texts),
                mapOf(answer.get("neverAllows"), Value::asString)));
  }

  /** Says which devices of a node the claims would get. With no claims, it is all that are not allocated yet. */
  public Allocation allocate(String node, String... claims) {
    return allocate(node, List.of(claims), 0);
  }

  /** Past {@code maxSteps}, or the default if that is 0, the outcome is "error". */
  public Allocation allocate(String node, List<String> claims, long maxSteps) {
    Objects.requireNonNull(node, "node");
    if (maxSteps < 0) throw new IllegalArgumentException("maxSteps is negative");
    byte[] names = Utf8.terminatedEach(claims);
    return ask(
        (out, self) -> Native.kl_cluster_allocate(self, node, names, maxSteps, out),
        answer ->
            new Allocation(
                answer.get("outcome").asString(),
                mapOf(answer.get("allocation"), claim -> listOf(claim.get("devices").get("results"), Cluster::device)),
                textOrNull(answer.get("message")),
                texts(answer.get("notes")),
                answer.toJson()));
  }

  /** Frees the memory now, and not when the garbage collector gets to it. */
  @Override
  public void close() {
    handle.close();
  }

  private synchronized <T> T ask(ObjLongConsumer<long[]> question, Function<Value, T> copy) {
    try (Document answer = new Document(handle.use(self -> Handle.result(out -> question.accept(out, self))))) {
      return copy.apply(answer.root());
    }
  }

  private synchronized long newPlacer() {
    return handle.use(self -> Handle.result(out -> Native.kl_placer_new(self, out)));
  }

  private static Placement placement(Value answer) {
    return new Placement(listOf(answer.get("placements"), Cluster::fit), texts(answer.get("notChecked")));
  }

  private static Fit fit(Value row) {
    Value eviction = row.get("eviction");
    return new Fit(
        row.get("pod").asString(),
        row.get("kind").asString(),
        row.get("node").asString(),
        row.get("schedulable").asBoolean(),
        textOrNull(row.get("reason")),
        textOrNull(row.get("message")),
        eviction.kind() == Value.Kind.OBJECT
            ? new Eviction(eviction.get("taint").asString(), eviction.get("afterSeconds").asLong())
            : null);
  }

  private static BudgetStatus budgetStatus(Value status) {
    return new BudgetStatus(
        status.get("expectedPods").asLong(),
        status.get("currentHealthy").asLong(),
        status.get("desiredHealthy").asLong(),
        status.get("disruptionsAllowed").asLong(),
        status.get("reason").asString());
  }

  private static Device device(Value result) {
    return new Device(
        result.get("request").asString(),
        result.get("driver").asString(),
        result.get("pool").asString(),
        result.get("device").asString());
  }

  private static String textOrNull(Value value) {
    return value.kind() == Value.Kind.STRING ? value.asString() : null;
  }

  private static List<String> texts(Value list) {
    return listOf(list, Value::asString);
  }

  private static <T> List<T> listOf(Value list, Function<Value, T> copy) {
    return list.items().stream().map(copy).toList();
  }

  private static <T> Map<String, T> mapOf(Value object, Function<Value, T> copy) {
    Map<String, T> members = new LinkedHashMap<>();
    for (String key : object.keys()) members.put(key, copy.apply(object.get(key)));
    return Collections.unmodifiableMap(members);
  }
}
