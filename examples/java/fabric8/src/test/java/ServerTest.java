import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import kubelith.Server;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each test has a server of its own. */
class ServerTest {
  private static final String WEB =
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: web}]}
      """;

  @AutoClose final Server server = Server.start();

  @AutoClose
  final KubernetesClient client =
      new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(server.kubeconfig())).build();

  private static ConfigMap configMap(String name) {
    return new ConfigMapBuilder().withNewMetadata().withName(name).endMetadata().build();
  }

  @Test
  void theServerRefusesWhatARealOneWould() {
    var refusal = assertThrows(KubernetesClientException.class, () -> client.resource(configMap("No")).create());
    assertEquals(422, refusal.getCode());
    assertEquals("metadata.name", refusal.getStatus().getDetails().getCauses().get(0).getField());
  }

  @Test
  void applyEditStatusAndDelete() {
    Deployment applied = (Deployment) client.resource(WEB).serverSideApply();
    assertEquals(1, applied.getSpec().getReplicas());
    var web = client.apps().deployments().withName("web");
    assertEquals(2, web.edit(old -> old.edit().editSpec().withReplicas(3).endSpec().build()).getMetadata().getGeneration());
    web.editStatus(old -> old.edit().editStatus().withReplicas(3).endStatus().build());
    assertEquals(3, web.scale().getStatus().getReplicas());
    assertEquals(409, assertThrows(KubernetesClientException.class, () -> client.resource(applied).update()).getCode());
    web.delete();
    assertNull(web.get());
  }

  @Test
  void anInformerSeesWhatIsCreated() throws Exception {
    var both = client.configMaps().informOnCondition(all -> all.size() == 2);
    try (var informer = client.configMaps().inform()) {
      for (String name : List.of("a", "b")) client.resource(configMap(name)).create();
      assertEquals(2, both.get(20, TimeUnit.SECONDS).size());
      assertEquals(true, informer.isWatching());
    }
  }
}
