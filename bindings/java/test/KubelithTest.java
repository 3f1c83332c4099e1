import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import kubelith.Document;
import kubelith.Finding;
import kubelith.InputMode;
import kubelith.KubelithException;
import kubelith.ReadException;
import kubelith.Report;
import kubelith.ValidationException;
import kubelith.Validator;
import kubelith.Value;
import org.junit.After;
import org.junit.Test;

/** Outside the package, so that it sees what a user sees. */
public class KubelithTest {
  private static final String POD =
      """
      apiVersion: v1
      kind: Pod
      metadata: {name: web}
      spec:
        hostNetwork: true
        activeDeadlineSeconds: 60
        nodeSelector: null
        containers:
          - {name: web, image: nginx}
      """;
  private static final String BAD_POD = POD.replace("60", "-1");
  private static final String CRD =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: pools.example.com}
      spec:
        group: example.com
        scope: Cluster
        names: {kind: Pool, plural: pools}
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  size: {type: integer, x-kubernetes-validations: [{rule: self < 9, message: "too big 🐘"}]}
      """;

  private final Validator validator = new Validator("1.34");

  @After
  public void close() {
    validator.close();
  }

  private static List<String> causes(Report report) {
    return report.errors().stream().map(error -> error.field() + " " + error.reason()).toList();
  }

  private static String firstRule(Report report) {
    return report.errors().get(0).rule();
  }

  @Test
  public void findingsHaveTheServersFieldAndAPosition() {
    assertTrue(validator.validate(POD).isValid());
    Report report = validator.validate(BAD_POD);
    assertEquals(List.of("spec.activeDeadlineSeconds FieldValueInvalid"), causes(report));
    assertEquals(6, report.errors().get(0).line());
    assertEquals(report, assertThrows(ValidationException.class, report::throwIfInvalid).report());
    assertEquals(report, validator.validate(BAD_POD.getBytes(StandardCharsets.UTF_16)));
  }

  @Test
  public void updatesAreJudgedAgainstThePreviousObject() {
    String changed = POD.replace("true", "false");
    assertEquals(List.of("spec FieldValueForbidden"), causes(validator.validate(changed, POD)));
    try (Document now = Document.parse(changed);
        Document before = Document.parse(POD)) {
      assertTrue(validator.validate(now).isValid());
      assertEquals(validator.validate(changed, POD), validator.validate(now, before));
    }
  }

  @Test
  public void dryRunGivesDefaultsOrThrows() {
    try (Document stored = validator.dryRun(Document.parse(POD))) {
      assertEquals("Always", stored.root().get("spec").get("restartPolicy").asString());
    }
    assertThrows(ValidationException.class, () -> validator.dryRun(Document.parse(BAD_POD)));
  }

  @Test
  public void theBuilderSetsGatesSchemasAndTheInputMode() {
    String pod = POD + "  tolerations: [{key: a, operator: Gt, value: '1'}]\n";
    Validator.Builder builder = Validator.builder().release("1.35").schemas("pools.yaml", CRD);
    try (Validator off = builder.build();
        Validator on = builder.featureGate("TaintTolerationComparisonOperators", true).build();
        Validator server = builder.inputMode(InputMode.SERVER).build()) {
      assertFalse(off.validate(pod).isValid());
      assertTrue(on.validate(pod).isValid());
      Report report = on.validate("{apiVersion: example.com/v1, kind: Pool, metadata: {name: a}, size: 9}");
      assertTrue(report.toString(), report.errors().get(0).message().contains("too big 🐘"));
      String repeatedKey = POD + "  hostNetwork: true\n";
      assertEquals(1, on.validate(repeatedKey).warnings().size());
      assertFalse(server.validate(repeatedKey).isValid());
    }
  }

  @Test
  public void badOptionsAreNamed() {
    assertTrue(Validator.releases().contains("1.34"));
    assertTrue(assertThrows(IllegalArgumentException.class, () -> new Validator("9.🐘")).getMessage().contains("🐘"));
    assertThrows(IllegalArgumentException.class, () -> new Validator("1.34\0x"));
    assertThrows(IllegalArgumentException.class, Validator.builder().featureGate("NoSuchGate", true)::build);
    assertThrows(UncheckedIOException.class, Validator.builder().schemas(Path.of("no/such/folder"))::build);
    assertThrows(NullPointerException.class, () -> validator.validate((byte[]) null));
  }

  @Test
  public void fieldsAreRead() {
    try (Document pod = Document.parse(POD)) {
      Value spec = pod.root().get("spec");
      assertEquals("v1 Pod", pod.apiVersion() + " " + pod.kind());
      assertEquals(60, spec.get("activeDeadlineSeconds").asLong());
      assertEquals(60, spec.get("activeDeadlineSeconds").asDouble(), 0);
      assertTrue(spec.get("hostNetwork").asBoolean());
      assertEquals(List.of("name", "image"), spec.get("containers").at(0).keys());
      assertEquals("nginx", spec.get("containers").items().get(0).get("image").asString());
      assertEquals(Value.Kind.NULL, spec.get("nodeSelector").kind());
      assertFalse(spec.get("volumes").at(3).get("name").isPresent());
      assertFalse(spec.get("containers").at(-1).isPresent());
      assertEquals("the value is OBJECT, not LONG", assertThrows(KubelithException.class, spec::asLong).getMessage());
      assertEquals(pod.toJson(), Document.parse(pod.toYaml()).toJson());
    }
  }

  @Test
  public void streamsListsAndTypesWithoutAKindAreParsed() {
    assertEquals(2, Document.parseAll(POD + "---\n" + POD).size());
    List<Document> pods;
    try (Document list = Document.parse("{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}}, {}]}")) {
      pods = list.objects();
    }
    assertEquals(List.of("Pod", "Pod"), pods.stream().map(Document::kind).toList());
    assertEquals("{\"key\":\"a\"}", Document.parse("key: a", "core/v1.Toleration").toJson());
    assertThrows(IllegalArgumentException.class, () -> Document.parse("key: a", "Tolerance"));
  }

  @Test
  public void unreadableTextIsAnExceptionToParseAndAFindingToValidate() {
    String text = POD + "---\nkind: [";
    ReadException failure = assertThrows(ReadException.class, () -> Document.parseAll(text));
    Finding finding = validator.validate(text).errors().get(0);
    assertEquals(List.of("yaml-syntax", finding.line()), List.of(failure.rule(), failure.line()));
    assertEquals("empty-input", firstRule(validator.validate("")));
    assertEquals("encoding", firstRule(validator.validate(new byte[] {'a', ':', ' ', (byte) 0xff})));
  }

  @Test
  public void textOutsideTheBasicPlaneSurvives() {
    try (Document map = Document.parse("{\"kind\":\"X\",\"𝄞\":\"🐘\\u0000é\"}")) {
      assertEquals("🐘\0é", map.root().get("𝄞").asString());
      assertTrue(map.root().keys().contains("𝄞"));
      assertTrue(map.toJson().contains("🐘"));
    }
    assertEquals(List.of("spec.🐘 UnknownField"), causes(validator.validate(POD + "  🐘: 1\n")));
    assertThrows(IllegalArgumentException.class, () -> validator.validate(POD + "# \ud83d\n"));
  }

  @Test
  public void aFindingPrintsOnOneLine() {
    assertEquals("1:2: a\\u000ab: m [r]", new Finding("a\nb", "", "r", "m", 1, 2).toString());
  }

  private static String podWith(String metadata, String container) {
    return "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"metadata\":{\"name\":\"a\"%s},".formatted(metadata)
        + "\"spec\":{\"containers\":[{\"name\":\"a\",\"image\":\"a\"%s}]}}".formatted(container);
  }

  private static String podOfDepth(int depth) {
    String fields = "{\"f:a\":".repeat(depth - 5) + "{}" + "}".repeat(depth - 5);
    return podWith(",\"managedFields\":[{\"operation\":\"Update\",\"fieldsV1\":" + fields + "}]", "");
  }

  @Test
  public void theDeepestInputFitsASmallStack() throws Exception {
    String deepest = "{\"a\":".repeat(1000) + "1" + "}".repeat(1000);
    var work =
        new FutureTask<>(
            () -> {
              assertEquals(deepest, Document.parse(Document.parse(deepest).toYaml()).toJson());
              for (String start : List.of("", "# as YAML\n")) {
                assertEquals(List.of(), validator.validate(start + podOfDepth(1000)).errors());
                assertEquals("too-deep", firstRule(validator.validate(start + podOfDepth(1001))));
                assertEquals("too-deep", firstRule(validator.validate(start + podOfDepth(1_000_000))));
              }
              return assertThrows(ReadException.class, () -> Document.parse("{\"a\":" + deepest + "}")).rule();
            });
    new Thread(null, work, "small", 512 << 10).start();
    assertEquals("too-deep", work.get());
  }

  @Test
  public void anObjectMayHaveThreeMebibytes() {
    String empty = podWith("", ",\"args\":[\"%s\"]");
    String padding = "a".repeat((3 << 20) - empty.formatted("").length());
    try (Validator server = Validator.builder().inputMode(InputMode.SERVER).build()) {
      assertEquals(List.of(), server.validate(empty.formatted(padding)).errors());
      assertEquals("object-too-large", firstRule(server.validate(empty.formatted(padding + "a"))));
    }
  }

  @Test
  public void aliasesMayExpandTo64Mebibytes() {
    String anchor = "a: [&a " + "a".repeat(1 << 20);
    try (Document under = Document.parse(anchor + ", *a".repeat(62) + "]")) {
      assertEquals(63, under.root().get("a").size());
    }
    String over = anchor + ", *a".repeat(65) + "]";
    assertEquals("yaml-alias", assertThrows(ReadException.class, () -> Document.parse(over)).rule());
  }

  @Test
  public void whatIsClosedThrows() {
    Document pod = Document.parse(POD);
    Value spec = pod.root().get("spec");
    pod.close();
    pod.close();
    assertThrows(IllegalStateException.class, spec::size);
    assertThrows(IllegalStateException.class, () -> validator.validate(pod));
    validator.close();
    assertThrows(IllegalStateException.class, () -> validator.validate(POD));
  }

  @Test
  public void threadsShareAValidatorWhileItIsClosed() throws Exception {
    Report expected = validator.validate(BAD_POD);
    CountDownLatch calls = new CountDownLatch(200);
    Callable<Object> work =
        () -> assertThrows(
            IllegalStateException.class,
            () -> Stream.generate(() -> validator.validate(BAD_POD))
                .forEach(report -> {
                  calls.countDown();
                  assertEquals(expected, report);
                }));
    var pool = Executors.newFixedThreadPool(4);
    var running = Collections.nCopies(4, work).stream().map(pool::submit).toList();
    pool.shutdown();
    calls.await(30, TimeUnit.SECONDS);
    validator.close();
    for (var thread : running) thread.get();
  }
}
