"""Random pods and clusters, drawn close to the lines that admission draws."""

import random

from tests.admission.objects import ENFORCE, claim, container, make, pod, quota, service, workload

AMOUNTS = {
    "cpu": ["0", "50m", "100m", "250m", "0.5", "1", "1500m", "2"],
    "memory": ["0", "64Mi", "100M", "128Mi", "256Mi", "512Mi", "1Gi"],
    "ephemeral-storage": ["100Mi", "1Gi", "2Gi"],
}
SIZES = ["500Mi", "1Gi", "1500M", "2Gi", "5Gi", "10Gi"]
LEVELS = ["privileged", "baseline", "restricted"]
WORKLOADS = ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job", "CronJob"]
CLASSES = ["gold", "silver", "bronze"]
TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"
SYSCTLS = [
    "kernel.shm_rmid_forced",
    "kernel.msgmax",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.ip_local_reserved_ports",
    "net.core.somaxconn",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_notsent_lowat",
    "net/ipv4/tcp_syncookies",
]
VOLUMES = [
    {"emptyDir": {}},
    {"hostPath": {"path": "/var/log"}},
    {"nfs": {"server": "files.example", "path": "/"}},
    {"secret": {"secretName": "listed"}},
    {"secret": {"secretName": "unlisted"}},
    {"configMap": {"name": "settings"}},
    {"csi": {"driver": "csi.example.com"}},
    {"persistentVolumeClaim": {"claimName": "data"}},
    {"projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]}},
    {"gitRepo": {"repository": "https://example.com/x.git"}},
]
TOLERATIONS = [
    {"operator": "Exists"},
    {"operator": "Exists", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "operator": "Exists"},
    {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 20},
    {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 900},
    {"key": "sandbox", "operator": "Exists"},
    {"key": "sandbox", "value": "yes"},
    {"key": "sandbox", "operator": "Equal", "value": "yes"},
    {"key": "sandbox", "operator": "Equal", "value": "yes", "effect": "NoSchedule"},
]
SCOPES = [
    *({"scopes": [scope]} for scope in ("Terminating", "NotTerminating", "NotBestEffort", "CrossNamespacePodAffinity")),
    *(
        {"scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": operator, **values}]}}
        for operator, values in (
            ("In", {"values": ["gold"]}),
            ("NotIn", {"values": ["gold"]}),
            ("Exists", {}),
            ("DoesNotExist", {}),
        )
    ),
]
# What a policy may ask of a pod once the plugins have changed it.
POD_TESTS = [
    "object.spec.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)",
    "object.spec.priority < 1000",
    "object.spec.serviceAccountName != 'builder'",
    "size(object.spec.tolerations) <= 3",
    "!has(object.spec.volumes) || size(object.spec.volumes) < 3",
    "!has(object.spec.overhead)",
    "object.metadata.?labels.team.orValue('') != 'b'",
    "object.spec.containers.all(c, quantity(c.resources.requests.cpu).isLessThan(quantity('1')))",
    "namespaceObject.metadata.name == request.namespace && request.operation == 'CREATE'",
]
OTHER_TESTS = {
    "persistentvolumeclaims": "has(object.spec.storageClassName) && size(object.metadata.finalizers) == 1",
    "services": "object.spec.type != 'LoadBalancer'",
    "replicasets": "object.spec.replicas < 3",
    "ingresses": "object.spec.?ingressClassName.orValue('') != 'gold'",
}


class Chance(random.Random):
    def maybe(self, share=0.5):
        return self.random() < share

    def some(self, share, **choices):
        """Each member with that chance, and then with one of its choices."""
        return {key: self.choice(values) for key, values in choices.items() if self.maybe(share)}

    def few(self, items, most=2):
        return self.sample(items, self.randint(1, most))

    def ordered(self, count, share):
        """`count` lists of resources, in which no amount is less than in the list before."""
        lists = [{} for _ in range(count)]
        for resource, amounts in AMOUNTS.items():
            for amounts_by_name, place in zip(lists, sorted(self.choices(range(len(amounts)), k=count)), strict=True):
                if self.maybe(share / 4 if resource == "ephemeral-storage" else share):
                    amounts_by_name[resource] = amounts[place]
        return lists

    # Pods

    def shared_context(self, share):
        profiles = [{"type": "RuntimeDefault"}, {"type": "Unconfined"}, {"type": "Localhost", "localhostProfile": "p"}]
        types = [{"type": name} for name in ("container_t", "container_engine_t", "container_kvm_t", "spc_t")]
        return self.some(
            share,
            runAsNonRoot=[True, False],
            runAsUser=[0, 1000],
            seccompProfile=profiles,
            appArmorProfile=profiles,
            seLinuxOptions=[*types, {"user": "system_u"}, {"role": "system_r"}, {"level": "s0"}],
            windowsOptions=[{"hostProcess": False}, {"hostProcess": True}, {"runAsUserName": "app"}],
        )

    def container(self, name, is_strict, share):
        context = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}} if is_strict else {}
        added = [
            {"add": [capability], "drop": ["ALL"]} for capability in ("NET_BIND_SERVICE", "CHOWN", "NET_RAW", "chown")
        ]
        context |= self.shared_context(share) | self.some(
            share,
            privileged=[True, False],
            allowPrivilegeEscalation=[True, False],
            procMount=["Default", "Unmasked"],
            capabilities=[*added, {"drop": ["all"]}, {"add": ["KILL"]}, {}],
        )
        targets = [
            {kind: {"port": 80, **host}} for kind in ("httpGet", "tcpSocket") for host in ({}, {"host": "example.com"})
        ]
        members = self.some(
            share,
            ports=[
                [{"containerPort": 80}],
                [{"containerPort": port, "hostPort": port} for port in [self.randint(1, 9000)]],
            ],
            volumeMounts=[[{"name": "own", "mountPath": TOKEN_PATH}]],
            envFrom=[[{"secretRef": {"name": secret}}] for secret in ("listed", "unlisted")],
        )
        if not name.startswith("init"):
            hooks = [{hook: target} for hook in ("postStart", "preStop") for target in targets]
            members |= self.some(share, livenessProbe=targets, startupProbe=targets, lifecycle=hooks)
        elif self.maybe():
            members["restartPolicy"] = "Always"
        requests, limits = self.ordered(2, self.choice([0, 0.5, 1, 1]))
        if self.maybe(share):
            limits["example.com/gpu"] = str(self.randint(1, 2))
        return container(name, requests, limits, **members, **({"securityContext": context} if context else {}))

    def pod(self, share=0.03, names_state=True):
        """Most meet the restricted level but for a thing or two."""
        is_windows = self.maybe(0.04)
        is_strict = not is_windows and self.maybe(0.85)
        own = 0.002 if is_windows else share
        containers = [self.container(f"app{i}", is_strict, own) for i in range(self.choice([1, 1, 2]))]
        initial = [self.container(f"init{i}", is_strict, own) for i in range(self.choice([0, 0, 0, 1, 3]))]
        context = {"runAsNonRoot": True, **({} if is_windows else {"seccompProfile": {"type": "RuntimeDefault"}})}
        context = {key: value for key, value in context.items() if self.maybe(0.93)} | self.shared_context(own)
        context |= self.some(own * 3, sysctls=[[{"name": name, "value": "1"}] for name in SYSCTLS])
        spec = self.some(own, hostNetwork=[True], hostPID=[True], hostIPC=[True, False]) | self.some(
            own * 3, hostUsers=[False]
        )
        spec |= {"securityContext": context} | ({"initContainers": initial} if initial else {})
        spec |= {"os": {"name": "windows"}} if is_windows else {}
        volumes = (
            [{"name": f"v{i}", **source} for i, source in enumerate(self.few(VOLUMES))] if self.maybe(share * 6) else []
        )
        if any("volumeMounts" in each for each in containers + initial) or self.maybe(share):
            volumes += [
                {"name": name, "emptyDir": {}} for name in ("own", "kube-api-access-mine0")[: self.randint(1, 2)]
            ]
        spec |= {"volumes": volumes} if volumes else {}
        profiles = ["runtime/default", "unconfined", "localhost/p"]
        keys = [
            "seccomp.security.alpha.kubernetes.io/pod",
            "container.seccomp.security.alpha.kubernetes.io/app0",
            "container.apparmor.security.beta.kubernetes.io/app0",
        ]
        metadata = {
            "labels": {"team": self.choice("aaab")},
            "annotations": self.some(own, **dict.fromkeys(keys, profiles)),
        }
        return pod(*containers, metadata=metadata, **spec, **(self.references() if names_state else {}))

    def references(self):
        term = {
            "topologyKey": "zone",
            "labelSelector": {},
            **self.some(0.5, namespaces=[["other"]], namespaceSelector=[{}]),
        }
        return self.some(
            0.12,
            serviceAccountName=["builder", "builder", "guarded", "guarded", "absent"],
            priorityClassName=[*CLASSES, "system-node-critical"],
            runtimeClassName=CLASSES,
            automountServiceAccountToken=[True, False],
            tolerations=[self.few(TOLERATIONS, 3)],
            nodeSelector=[{"runtime": "gold"}, {"disk": "ssd"}],
            imagePullSecrets=[[{"name": "listed"}], [{"name": "unlisted"}]],
        ) | self.some(
            0.03,
            priority=[0, 1000],
            preemptionPolicy=["Never", "PreemptLowerPriority"],
            overhead=[{"cpu": "100m"}, {"cpu": "0.1", "memory": "64Mi"}, {}],
            affinity=[{"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}],
            resources=[
                {"limits": {"cpu": "8", "memory": "8Gi"}},
                {"requests": {"cpu": "6"}},
                {"limits": {"memory": "4Gi"}},
            ],
        )

    # Other requests

    def claim(self, name="it"):
        obj = claim(
            self.choice(SIZES),
            name,
            **self.some(0.4, storageClassName=[*CLASSES, ""]),
            **self.some(0.15, volumeAttributesClassName=CLASSES),
        )
        obj["metadata"] |= self.some(
            0.08, annotations=[{"volume.beta.kubernetes.io/storage-class": "gold"}], finalizers=[["example.com/kept"]]
        )
        return obj

    def service(self, taken_ports, taken_addresses):
        def port():
            return self.choice([None, None, *taken_ports[:1], self.randint(30000, 32767)])

        if self.maybe(0.3):
            addresses = [
                "None",
                "10.96.0.1",
                "10.100.3.4",
                "192.168.0.1",
                "10.96.0.0",
                "10.111.255.255",
                *taken_addresses,
            ]
            policies = ["RequireDualStack", "PreferDualStack"]
            return service(
                **self.some(0.6, clusterIP=addresses, selector=[{"app": "it"}]),
                **self.some(0.15, ipFamilyPolicy=policies, ipFamilies=[["IPv6"]]),
            )
        ports = [port() for _ in range(self.randint(1, 3))]
        if self.maybe():
            return service(*ports)
        local = {"externalTrafficPolicy": "Local", "healthCheckNodePort": port() or 0} if self.maybe(0.3) else {}
        return service(*ports, type="LoadBalancer", **local, **self.some(0.4, allocateLoadBalancerNodePorts=[False]))

    def device_claim(self):
        def wanted():
            return {
                "deviceClassName": self.choice(CLASSES[:2]),
                **self.choice([{}, {"count": 3}, {"allocationMode": "All"}]),
            }

        alternatives = [{"name": f"a{i}", **wanted()} for i in range(2)]
        requests = [
            {
                "name": f"r{i}",
                **self.choice(
                    [{"exactly": wanted() | self.some(0.2, adminAccess=[True])}, {"firstAvailable": alternatives}]
                ),
            }
            for i in range(self.randint(1, 2))
        ]
        return make("ResourceClaim", spec={"devices": {"requests": requests}})

    def security_labels(self, mistakes=0.0):
        versions = ["latest", "v1.99", *(f"v1.{self.randint(0, 36)}" for _ in range(4))]
        labels = {}
        for mode, share in (
            (ENFORCE, 0.6),
            ("pod-security.kubernetes.io/warn", 0.2),
            ("pod-security.kubernetes.io/audit", 0.1),
        ):
            labels |= self.some(share, **{mode: LEVELS}) | self.some(share / 2, **{f"{mode}-version": versions})
            labels |= self.some(mistakes, **{mode: ["Restricted", ""], f"{mode}-version": ["1.30", "v1.030", "v2.0"]})
        return labels

    def other(self):
        backend = {"defaultBackend": {"service": {"name": "web", "port": {"number": 80}}}}
        ingress = make("Ingress", spec=backend | self.some(0.3, ingressClassName=CLASSES))
        ingress["metadata"] |= self.some(0.2, annotations=[{"kubernetes.io/ingress.class": "gold"}])
        taints = [[{"key": "node.kubernetes.io/not-ready", "effect": effect}] for effect in ("NoSchedule", "NoExecute")]
        volume = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": "/data"}}
        return self.choice(
            [
                ingress,
                ingress,
                self.device_claim(),
                make("ConfigMap"),
                make("Secret"),
                make("ConfigMap", metadata={"namespace": "absent"}),
                make("Node", spec=self.some(0.5, taints=taints)),
                make("PersistentVolume", spec=volume),
                make("VolumeAttributesClass", driverName="csi.example.com", parameters={"speed": "high"}),
                make("PriorityClass", value=5, globalDefault=self.maybe()),
                make("Namespace", metadata={"labels": self.security_labels(0.1)}),
                workload(self.choice(WORKLOADS), self.pod()),
            ]
        )

    # Clusters

    def classes(self):
        default = self.choice([None, *CLASSES])
        for name, value in zip(CLASSES, (1000, 100, -5), strict=True):
            if self.maybe(0.85):
                yield make(
                    "PriorityClass",
                    name,
                    value=value,
                    globalDefault=name == default,
                    **self.some(0.3, preemptionPolicy=["Never"]),
                )
            scheduling = self.some(0.6, nodeSelector=[{"runtime": name}], tolerations=[self.few(TOLERATIONS, 3)])
            overheads = [{"podFixed": amounts} for amounts in ({"cpu": "100m"}, {"cpu": "100m", "memory": "64Mi"}, {})]
            if self.maybe(0.85):
                yield make(
                    "RuntimeClass", name, handler=name, **self.some(0.6, overhead=overheads, scheduling=[scheduling])
                )
            marks = self.some(
                0.25,
                **{
                    f"storageclass.{beta}kubernetes.io/is-default-class": ["true", "true", "True"]
                    for beta in ("", "beta.")
                },
            )
            if self.maybe(0.85):
                yield make(
                    "StorageClass",
                    name,
                    {"annotations": marks},
                    provisioner="example.com/disks",
                    allowVolumeExpansion=self.maybe(0.7),
                )
            marks = self.some(0.3, **{"ingressclass.kubernetes.io/is-default-class": ["true"]})
            yield make("IngressClass", name, {"annotations": marks}, spec={"controller": "example.com/ingress"})

    def accounts(self):
        listed = [{"name": "listed"}]
        yield make(
            "ServiceAccount",
            "builder",
            **self.some(0.5, automountServiceAccountToken=[True, False], imagePullSecrets=[listed]),
        )
        annotations = {"kubernetes.io/enforce-mountable-secrets": self.choice(["true", "1", "yes"])}
        yield make("ServiceAccount", "guarded", {"annotations": annotations}, secrets=listed, imagePullSecrets=listed)

    def limit_ranges(self):
        """Only one has defaults, since the server picks among several at random."""
        least, request, default, most = self.ordered(4, self.choice([0.2, 0.5]))
        ratios = self.some(0.12, maxLimitRequestRatio=[{"cpu": "4"}, {"memory": "2"}, {"cpu": "2500m"}])
        if self.maybe():
            limits = {"type": "Container", "min": least, "defaultRequest": request, "default": default, "max": most}
            yield make("LimitRange", "containers", spec={"limits": [limits | ratios]})
        if self.maybe(0.3):
            of_pod = self.some(0.5, min=[{"cpu": "100m"}, {"memory": "100M"}], max=[{"cpu": "3"}, {"memory": "1500Mi"}])
            of_claim = {
                "type": "PersistentVolumeClaim",
                "min": {"storage": self.choice(SIZES[:2])},
                "max": {"storage": self.choice(SIZES[3:])},
            }
            yield make("LimitRange", "wholes", spec={"limits": [{"type": "Pod", **of_pod, **ratios}, of_claim]})

    def quotas(self):
        counts = ["1", "3", "4", "40"]
        of_pods = {name: ["2", "3500m", "8"] for name in ("cpu", "requests.cpu", "limits.cpu")}
        of_pods |= {name: ["1Gi", "2Gi", "4G"] for name in ("memory", "requests.memory", "limits.memory")} | {
            "pods": counts
        }
        others = {
            name: ["2Gi", "4Gi", "12Gi"]
            for name in (
                "requests.storage",
                "gold.storageclass.storage.k8s.io/requests.storage",
                "limits.ephemeral-storage",
                "ephemeral-storage",
            )
        }
        names = [
            "count/pods",
            "services",
            "services.nodeports",
            "services.loadbalancers",
            "configmaps",
            "count/secrets",
            "persistentvolumeclaims",
            "silver.storageclass.storage.k8s.io/persistentvolumeclaims",
            "requests.example.com/gpu",
            "count/deployments.apps",
            "count/replicasets.apps",
            "count/jobs.batch",
            "count/controllerrevisions.apps",
            "count/ingresses.networking.k8s.io",
            "gold.deviceclass.resource.k8s.io/devices",
        ]
        others |= dict.fromkeys(names, counts)
        if self.maybe(0.7):
            yield quota(self.some(0.15, **of_pods) | self.some(0.3, **others), name="all")
        if self.maybe(0.4):
            yield quota(self.some(0.3, **of_pods), name="scoped", **self.choice(SCOPES))
        if self.maybe(0.1):
            yield quota({"pods": self.choice(["0", "1"])}, name="best-effort", scopes=["BestEffort"])
        if self.maybe(0.2):
            term = self.choice(SCOPES[4:])["scopeSelector"]["matchExpressions"][0] | {
                "scopeName": "VolumeAttributesClass"
            }
            yield quota({"requests.storage": "2Gi"}, name="tuned", scopeSelector={"matchExpressions": [term]})

    def policies(self, namespace):
        tests = [*(("pods", test) for test in POD_TESTS), *OTHER_TESTS.items()]
        for number, (resource, test) in enumerate(self.sample(tests, self.randint(0, 3))):
            yield from bound_policy(
                f"{namespace}-{number}",
                namespace,
                resource,
                test,
                self.choice(["Fail", "Ignore"]),
                self.choice(["Deny", "Deny", "Warn"]),
            )


def bound_policy(name, namespace, resource, test, on_failure="Fail", action="Deny"):
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": [resource]}
    constraints = {
        "resourceRules": [rule],
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
    }
    spec = {"failurePolicy": on_failure, "matchConstraints": constraints, "validations": [{"expression": test}]}
    yield make("ValidatingAdmissionPolicy", name, spec=spec)
    yield make("ValidatingAdmissionPolicyBinding", name, spec={"policyName": name, "validationActions": [action]})
