import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import kubelith.Cluster;
import kubelith.Document;
import kubelith.Finding;
import kubelith.Input;
import kubelith.ObjectName;
import kubelith.Patch;
import kubelith.ReadException;
import kubelith.Report;
import kubelith.Result;
import kubelith.Rule;
import kubelith.Settings;
import kubelith.ValidationException;
import kubelith.Validator;
import org.junit.After;
import org.junit.Test;

/** Runs, patches, decisions and descriptions. */
public class RunTest {
  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: web, labels: {app: web}}
      spec:
        containers: [{name: web, image: nginx, resources: {requests: {cpu: 2}}}]
      """;

  private final Validator validator = new Validator("1.34");

  @After
  public void close() {
    validator.close();
  }

  @Test
  public void aRunGivesAResultForEachObject() {
    Settings settings = new Settings().keepStored().previous(Input.of("old", POD));
    List<Result> results =
        validator.with(settings).run(Input.of("a", POD.replace("nginx", "caddy")), Input.of("b", "kind: ["));
    assertEquals(List.of(Result.Type.OBJECT, Result.Type.UNREADABLE), results.stream().map(Result::type).toList());
    assertEquals("update", results.get(0).operation());
    assertEquals(new ObjectName("v1", "Pod", "", "web"), results.get(0).object());
    assertTrue(results.get(0).stored().contains("\"dnsPolicy\":\"ClusterFirst\""));
    assertNull(results.get(1).stored());
    assertFalse(Report.of(results).isValid());
    assertThrows(UncheckedIOException.class, () -> validator.run(Input.of(Path.of("no such file"))));
  }

  @Test
  public void aFindingHasItsStageAndPath() {
    Finding finding = validator.validate(POD.replace("cpu: 2", "a.b/c: x")).errors().get(0);
    assertEquals("decoding", finding.stage());
    assertEquals("web", finding.object().name());
    assertEquals(List.of("spec", "containers", 0L, "resources", "requests", "a.b/c"), finding.path());
  }

  @Test
  public void everyCallHeedsTheSettings() {
    String next = POD + "status: {podIPs: [{ip: nowhere}]}\n";
    assertTrue(validator.validate(next, POD).isValid());
    try (Validator status = validator.with(new Settings().subresource("status"));
        Document before = Document.parse(POD);
        Document after = Document.parse(next)) {
      assertEquals(6, status.validate(next, POD).errors().get(0).line());
      assertEquals(status.validate(next, POD), status.validate(after, before));
      assertThrows(ValidationException.class, () -> status.dryRun(after, before));
      Document stored = validator.with(new Settings().namespace("shop")).dryRun(before);
      assertEquals("shop", stored.root().get("metadata").get("namespace").asString());
    }
    assertTrue(validator.validate(POD).isValid());
    assertThrows(IllegalArgumentException.class, () -> validator.with(new Settings().set("methd", "apply")));
  }

  @Test
  public void patches() {
    Document from = Document.parse(POD);
    Document to = Document.parse(POD.replace("nginx", "caddy"));
    for (Patch sort : Patch.values()) assertEquals(to.toJson(), sort.apply(from, sort.between(from, to)).toJson());
    assertEquals(to.toJson(), Patch.STRATEGIC.apply(from, "spec: {containers: [{name: web, image: caddy}]}").toJson());
    assertThrows(ReadException.class, () -> Patch.JSON.apply(from, "[{op: remove, path: /nothing}]"));
  }

  @Test
  public void protobufIsAnInputAndAnOutput() {
    byte[] encoded = Document.parse(POD + "  restartPolicy: Maybe\n").toProtobuf();
    assertEquals("spec.restartPolicy", validator.validate(encoded).errors().get(0).field());
    assertEquals("web", Document.parse(encoded).root().get("metadata").get("name").asString());
  }

  @Test
  public void placingAndDraining() {
    try (Cluster cluster = validator.newCluster()) {
      assertThrows(IllegalArgumentException.class, cluster::place);
      Report report =
          cluster.add(
              POD
                  + """
                  status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
                  ---
                  {apiVersion: v1, kind: Node, metadata: {name: small}, status: {allocatable: {cpu: 1}}}
                  ---
                  {apiVersion: v1, kind: Node, metadata: {name: down}, spec: {taints: [{key: a, effect: NoExecute}]}}
                  ---
                  {apiVersion: v1, kind: Node, metadata: {name: Invalid}}
                  ---
                  {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b},
                   spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}
                  """);
      assertEquals(List.of("metadata.name"), report.errors().stream().map(Finding::field).toList());
      List<Cluster.Fit> fits = cluster.place().fits();
      assertEquals(List.of("resources", "taint"), fits.stream().map(Cluster.Fit::reason).toList());
      assertEquals(new Cluster.Eviction("a:NoExecute", 0), fits.get(1).eviction());
      List<Cluster.Placement> each = new ArrayList<>();
      cluster.placeEach(each::add);
      assertEquals(List.of(cluster.place()), each);
      Cluster.Drain drain = cluster.drain(null);
      assertEquals(Map.of("default/web", List.of("default/b")), drain.blockedBy());
      assertEquals(new Cluster.BudgetStatus(1, 1, 1, 0, "InsufficientPods"), drain.status().get("default/b"));
    }
  }

  @Test
  public void allocating() {
    String claim =
        """
        ---
        {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: %s},
         spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu}}]}}}
        """;
    String devices =
        """
        ---
        {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {}}
        ---
        {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: s}, spec: {driver: gpu.example.com,
         nodeName: n1, pool: {name: p, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu-0}]}}
        """;
    try (Cluster cluster = validator.newCluster()) {
      cluster.add(devices + claim.formatted("a") + claim.formatted("b")).throwIfInvalid();
      Cluster.Device device = new Cluster.Device("gpu", "gpu.example.com", "p", "gpu-0");
      assertEquals(Map.of("default/b", List.of(device)), cluster.allocate("n1", "b").devices());
      assertEquals("unallocatable", cluster.allocate("n1", "a", "default/b").outcome());
      assertEquals("unallocatable", cluster.allocate("n1").outcome());
      assertThrows(IllegalArgumentException.class, () -> cluster.allocate("n1", "c"));
    }
  }

  @Test
  public void explaining() {
    assertEquals(1, validator.explain("Deployment.spec.replicas").root().get("field").get("default").asLong());
    assertTrue(validator.kinds().root().get("kinds").size() > 50);
    assertThrows(IllegalArgumentException.class, () -> validator.explain("Deployment.spec.replica"));
    assertTrue(Rule.all().contains(Rule.of("unknown-field")));
    assertThrows(IllegalArgumentException.class, () -> Rule.of("nothing"));
  }
}
