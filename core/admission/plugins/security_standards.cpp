#include "core/admission/plugins/security_standards.h"

#include <algorithm>

#include "core/admission/plugins/common.h"
#include "core/gen/gates.h"
#include "core/groups/pod/spec.h"

namespace kubelith::admission {
namespace {

using core::v1::Container;
using core::v1::SecurityContext;

struct Allowed {
  std::string_view name;
  int64_t since = 0;
};

constexpr Allowed kBaselineCapabilities[] = {{"AUDIT_WRITE"}, {"CHOWN"},  {"DAC_OVERRIDE"},     {"FOWNER"},  {"FSETID"},
                                             {"KILL"},        {"MKNOD"},  {"NET_BIND_SERVICE"}, {"SETFCAP"}, {"SETGID"},
                                             {"SETPCAP"},     {"SETUID"}, {"SYS_CHROOT"}};
constexpr Allowed kSeLinuxTypes[] = {
    {""}, {"container_t"}, {"container_init_t"}, {"container_kvm_t"}, {"container_engine_t", 31}};
constexpr Allowed kSafeSysctls[] = {
    {"kernel.shm_rmid_forced"},
    {"net.ipv4.ip_local_port_range"},
    {"net.ipv4.ip_unprivileged_port_start"},
    {"net.ipv4.ping_group_range"},
    {"net.ipv4.tcp_syncookies"},
    {"net.ipv4.ip_local_reserved_ports", 27},
    {"net.ipv4.tcp_fin_timeout", 29},
    {"net.ipv4.tcp_keepalive_intvl", 29},
    {"net.ipv4.tcp_keepalive_probes", 29},
    {"net.ipv4.tcp_keepalive_time", 29},
    {"net.ipv4.tcp_rmem", 32},
    {"net.ipv4.tcp_wmem", 32},
    {"net.ipv4.tcp_notsent_lowat", 37},
    {"net.ipv4.tcp_slow_start_after_idle", 37},
};

// The versions in which a control came or changed.
constexpr int64_t kEscalationSince = 8;
constexpr int64_t kSeccompFieldsSince = 19;
constexpr int64_t kDropAllSince = 22;
constexpr int64_t kRootUserSince = 23;
constexpr int64_t kWindowsExemptSince = 25;
constexpr int64_t kProbeHostsSince = 34;
constexpr int64_t kUserNamespacesSince = 35;

class Inspection {
 public:
  Inspection(const Checker& c, Standard standard, meta::v1::ObjectMeta metadata, core::v1::PodSpec spec)
      : annotations_(metadata.annotations()),
        spec_(spec),
        version_(std::min<int64_t>(standard.version, c.release())),
        is_restricted_(standard.level == SecurityLevel::Restricted),
        skips_linux_controls_(version_ >= kWindowsExemptSince && pod::is_windows(spec)) {
    if (!pod::has_user_namespace(spec)) return;
    // Until it became part of the standards, this was a gate that changed all of their versions.
    const bool by_gate = c.enabled(Gate::UserNamespacesPodSecurityStandards);
    may_be_root_ = by_gate || version_ >= kUserNamespacesSince;
    may_unmask_proc_ = by_gate || (may_be_root_ && !is_restricted_);
  }

  std::vector<Violation> run() {
    check_host_namespaces();
    check_volumes();
    check_sysctls();
    check_annotations();
    check_context(spec_.security_context());
    pod::for_each_container(spec_, [&](Container container) { check_container(container); });
    return std::move(found_);
  }

 private:
  void add(const Path& at, Rule rule, std::string problem) { found_.push_back({at, rule, std::move(problem)}); }

  // A field of a container's context, at the container's line if it has none.
  static Path context_field(Container container, std::string_view name) {
    return field_of(container, {"securityContext", name});
  }

  bool is_among(std::span<const Allowed> allowed, std::string_view name) const {
    return std::any_of(allowed.begin(), allowed.end(),
                       [&](const Allowed& one) { return one.name == name && one.since <= version_; });
  }

  static bool confines(String profile_type) { return profile_type == "RuntimeDefault" || profile_type == "Localhost"; }

  void check_host_namespaces() {
    for (const Bool shared : {spec_.host_network(), spec_.host_pid(), spec_.host_ipc()}) {
      if (shared.value())
        add(shared, "pod-security-host-namespace"_rule, "shares no namespace of the node; remove this");
    }
  }

  void check_volumes() {
    for (const auto volume : spec_.volumes()) {
      const bool is_harmless =
          volume.config_map().is_set() || volume.csi().is_set() || volume.downward_api().is_set() ||
          volume.empty_dir().is_set() || volume.ephemeral().is_set() || volume.image().is_set() ||
          volume.persistent_volume_claim().is_set() || volume.projected().is_set() || volume.secret().is_set();
      if (is_restricted_ && is_harmless) continue;
      if (volume.host_path().is_set()) {
        add(volume.host_path(), "pod-security-volume"_rule,
            "mounts no path of the node; use an emptyDir or a persistentVolumeClaim");
      } else if (is_restricted_) {
        add(volume, "pod-security-volume"_rule,
            "takes only volumes of the types configMap, csi, downwardAPI, emptyDir, ephemeral, image, "
            "persistentVolumeClaim, projected and secret; reach this one through a claim");
      }
    }
  }

  void check_sysctls() {
    for (const auto sysctl : spec_.security_context().sysctls()) {
      if (is_among(kSafeSysctls, sysctl.name())) continue;
      add(sysctl.name(), "pod-security-sysctl"_rule,
          concat("does not count ", quote(sysctl.name()), " as safe; remove it"));
    }
  }

  void check_seccomp_annotation(std::string_view key) {
    const String profile = annotations_[key];
    if (!profile.is_set() || profile == "runtime/default" || profile == "docker/default" ||
        profile.value().starts_with("localhost/")) {
      return;
    }
    add(profile, "pod-security-seccomp"_rule, "needs runtime/default or localhost/PROFILE here");
  }

  void check_annotations() {
    for (const auto [key, profile] : annotations_) {
      if (!key.value().starts_with("container.apparmor.security.beta.kubernetes.io/")) continue;
      if (profile.empty() || profile == "runtime/default" || profile.value().starts_with("localhost/")) continue;
      add(profile, "pod-security-app-armor"_rule, "needs runtime/default or localhost/PROFILE here");
    }
    if (version_ >= kSeccompFieldsSince) return;
    check_seccomp_annotation("seccomp.security.alpha.kubernetes.io/pod");
    pod::for_each_container(spec_, [&](Container container) {
      check_seccomp_annotation(concat("container.seccomp.security.alpha.kubernetes.io/", container.name().value()));
    });
  }

  // What a pod's context and a container's have in common.
  template <class Context>
  void check_context(Context context) {
    if (const Bool as_host = context.windows_options().host_process(); as_host.value()) {
      add(as_host, "pod-security-privileged"_rule, "runs no host process; remove this");
    }
    if (const auto profile = context.app_armor_profile(); profile.is_set() && !confines(profile.type())) {
      add(profile.type(), "pod-security-app-armor"_rule, "needs RuntimeDefault or Localhost here");
    }
    const auto seccomp = context.seccomp_profile();
    // The restricted control takes the place of the baseline one, even for a pod that it exempts.
    const bool checks_seccomp = version_ >= kSeccompFieldsSince && !(is_restricted_ && skips_linux_controls_);
    if (checks_seccomp && seccomp.is_set() && !confines(seccomp.type())) {
      add(seccomp.type(), "pod-security-seccomp"_rule, "needs RuntimeDefault or Localhost here");
    }
    const auto se_linux = context.se_linux_options();
    if (!is_among(kSeLinuxTypes, se_linux.type())) {
      add(se_linux.type(), "pod-security-se-linux"_rule,
          concat("does not take the SELinux type ", quote(se_linux.type()), "; use container_t, or remove it"));
    }
    for (const String field : {se_linux.user(), se_linux.role()}) {
      if (!field.empty())
        add(field, "pod-security-se-linux"_rule, "lets no pod choose its SELinux user or role; remove this");
    }
    if (!is_restricted_ || may_be_root_) return;
    if (context.run_as_non_root().is_set() && !context.run_as_non_root().value()) {
      add(context.run_as_non_root(), "pod-security-root"_rule, "runs nothing as root; set this to true");
    }
    if (version_ >= kRootUserSince && context.run_as_user().is_set() && context.run_as_user().value() == 0) {
      add(context.run_as_user(), "pod-security-root"_rule, "runs nothing as root; choose another user than 0");
    }
  }

  void check_capabilities(Container container) {
    const auto capabilities = container.security_context().capabilities();
    const bool must_drop_all = is_restricted_ && version_ >= kDropAllSince;
    if (must_drop_all && skips_linux_controls_) return;
    for (const String added : capabilities.add()) {
      if (must_drop_all ? added == "NET_BIND_SERVICE" : is_among(kBaselineCapabilities, added)) continue;
      add(added, "pod-security-capability"_rule, concat("grants no capability ", quote(added), "; remove it"));
    }
    if (must_drop_all && !has_item(capabilities.drop(), "ALL")) {
      add(field_of(container, {"securityContext", "capabilities", "drop"}), "pod-security-capability"_rule,
          "needs each container to drop every capability; set this to [ALL]");
    }
  }

  template <class Handler>
  void check_target_host(Handler handler) {
    for (const String host : {handler.http_get().host(), handler.tcp_socket().host()}) {
      if (!host.empty())
        add(host, "pod-security-probe-host"_rule, "lets probes and hooks reach only the pod; remove this");
    }
  }

  void check_container(Container container) {
    const SecurityContext context = container.security_context();
    check_context(context);
    check_capabilities(container);
    if (context.privileged().value()) {
      add(context.privileged(), "pod-security-privileged"_rule, "runs no privileged container; remove this");
    }
    if (container.host_cgroup_namespace().value()) {
      add(container.host_cgroup_namespace(), "pod-security-host-namespace"_rule,
          "shares no namespace of the node; remove this");
    }
    if (const String mode = context.cgroup_options().mount_mode();
        is_restricted_ && mode.is_set() && mode != "ReadOnly") {
      add(mode, "pod-security-cgroups"_rule, "lets no container write to its cgroups; remove this");
    }
    if (!may_unmask_proc_ && context.proc_mount().is_set() && context.proc_mount() != "Default") {
      add(context.proc_mount(), "pod-security-proc-mount"_rule, "keeps /proc masked; remove this");
    }
    for (const auto port : container.ports()) {
      if (port.host_port().value() == 0) continue;
      add(port.host_port(), "pod-security-host-port"_rule, "opens no port of the node; use a Service");
    }
    if (version_ >= kProbeHostsSince) {
      for (const auto probe : {container.liveness_probe(), container.readiness_probe(), container.startup_probe()}) {
        check_target_host(probe);
      }
      for (const auto hook : {container.lifecycle().post_start(), container.lifecycle().pre_stop()})
        check_target_host(hook);
    }
    if (is_restricted_) check_required_settings(container);
  }

  // What the restricted level wants said in so many words.
  void check_required_settings(Container container) {
    const SecurityContext context = container.security_context();
    const auto of_pod = spec_.security_context();
    if (!may_be_root_ && !context.run_as_non_root().is_set() && !of_pod.run_as_non_root().is_set()) {
      add(context_field(container, "runAsNonRoot"), "pod-security-root"_rule,
          "runs nothing as root; set this to true, here or in the pod's securityContext");
    }
    if (skips_linux_controls_) return;
    const Bool may_escalate = context.allow_privilege_escalation();
    if (version_ >= kEscalationSince && (!may_escalate.is_set() || may_escalate.value())) {
      add(context_field(container, "allowPrivilegeEscalation"), "pod-security-escalation"_rule,
          "lets no process gain privileges; set this to false");
    }
    if (version_ >= kSeccompFieldsSince && !context.seccomp_profile().is_set() && !of_pod.seccomp_profile().is_set()) {
      add(context_field(container, "seccompProfile"), "pod-security-seccomp"_rule,
          "needs a seccomp profile; set this to {type: RuntimeDefault}, here or in the pod's securityContext");
    }
  }

  Map<String> annotations_;
  core::v1::PodSpec spec_;
  int64_t version_;
  bool is_restricted_;
  bool skips_linux_controls_;
  bool may_be_root_ = false;
  bool may_unmask_proc_ = false;
  std::vector<Violation> found_;
};

}  // namespace

std::vector<Violation> violations_of(const Checker& c, Standard standard, meta::v1::ObjectMeta metadata,
                                     core::v1::PodSpec spec) {
  if (standard.level == SecurityLevel::Privileged) return {};
  return Inspection(c, standard, metadata, spec).run();
}

}  // namespace kubelith::admission
