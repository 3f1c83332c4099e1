// Security contexts, and the rules of the pod's operating system and namespaces.
// Answers to the rules of pods in pkg/apis/core/validation.
#include <algorithm>

#include "core/groups/pod/spec.h"
#include "core/groups/storage/volumes.h"
#include "core/rules/formats.h"
#include "core/schema/changes.h"

namespace kubelith::pod {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr size_t kLongestCredentialSpec = size_t{64} * 1024;

void check_id(Checker& c, Int id) { c.in_range(id, 0, INT32_MAX); }

// Seccomp and AppArmor profiles have one shape. Returns whether there is a local profile's name to check.
template <class Profile>
bool check_profile(Checker& c, Profile profile) {
  if (c.required(profile.type())) c.one_of(profile.type(), {"RuntimeDefault", "Localhost", "Unconfined"});
  const String name = profile.localhost_profile();
  const bool is_local = profile.type() == "Localhost";
  if (is_local && !name.is_set())
    c.missing(name, "profile-name"_rule, "type Localhost needs the name of a profile on the node");
  return is_local && name.is_set();
}

void refuse_profile_name(Checker& c, String name) {
  if (name.is_set()) c.invalid(name, "profile-name"_rule, "remove this, or set type to Localhost");
}

void check_seccomp(Checker& c, SeccompProfile profile) {
  if (!profile.is_set()) return;
  // The tags see to a profile from a registry.
  const bool is_pulled = profile.type() == "OCI" && (profile.oci().is_set() || c.enabled(Gate::SecurityProfileOCI));
  if (!is_pulled && check_profile(c, profile)) return check_descending_path(c, profile.localhost_profile());
  refuse_profile_name(c, profile.localhost_profile());
}

void check_app_armor(Checker& c, AppArmorProfile profile) {
  if (!profile.is_set()) return;
  const String name = profile.localhost_profile();
  if (check_profile(c, profile)) {
    if (c.required(name) && trim_space(name) != name.value()) {
      c.invalid(name, "profile-name"_rule, concat("remove the white space around ", quote(name)));
    }
    c.max_bytes(name, kLongestAppArmorProfile);
  } else if (profile.type() == "RuntimeDefault" || profile.type() == "Unconfined") {
    refuse_profile_name(c, name);
  }
}

bool is_windows_domain(std::string_view domain) {
  if (domain.empty() || domain.size() > 255 || domain[0] == '.') return false;
  if (count_characters(domain) <= 15 && domain.find_first_of("/:*?\"<>|") == kNowhere) return true;  // NetBIOS
  const std::string lower = ascii_lower(domain);
  const auto labels = split(lower, '.');
  return std::all_of(labels.begin(), labels.end(), is_dns1123_label);
}

bool is_windows_user(std::string_view name) {
  if (std::any_of(name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; })) return false;
  if (const size_t backslash = name.find('\\'); backslash != kNowhere) {
    if (!is_windows_domain(name.substr(0, backslash))) return false;
    name.remove_prefix(backslash + 1);
  }
  return name.size() <= 104 && name.find_first_not_of(". ") != kNowhere &&
         name.find_first_of("\"/\\:;|=,+*?<>@[]") == kNowhere;
}
constexpr Format kWindowsUser{is_windows_user, "windows-user-name"_rule,
                              "a Windows user: after an optional NetBIOS or DNS domain and '\\', use 1 to 104 "
                              "characters, none of them among \"/\\:;|=,+*?<>@[]"};

void check_windows_options(Checker& c, WindowsSecurityContextOptions options) {
  if (!options.is_set()) return;
  c.format(options.gmsa_credential_spec_name(), kDnsSubdomain);
  const String credentials = options.gmsa_credential_spec();
  if (credentials.is_set() && (credentials.empty() || credentials.size() > kLongestCredentialSpec)) {
    c.invalid(credentials, "windows-credential-spec"_rule, "give from 1 byte to 64 KiB, or leave this out");
  }
  c.format(options.run_as_user_name(), kWindowsUser);
}

// What the contexts of a pod and of a container have in common.
template <class Context>
void check_shared_fields(Checker& c, Context context) {
  check_id(c, context.run_as_user());
  check_id(c, context.run_as_group());
  check_seccomp(c, context.seccomp_profile());
  check_app_armor(c, context.app_armor_profile());
  check_windows_options(c, context.windows_options());
}

bool is_sysctl_name(std::string_view name) {
  const auto is_plain = [](char c) { return is_ascii_digit(c) || (c >= 'a' && c <= 'z'); };
  char last = '.';
  for (const char c : name) {
    const bool is_inner = (c == '-' || c == '_') && last != '.' && last != '/';
    if (!is_plain(c) && !is_inner && !((c == '.' || c == '/') && is_plain(last))) return false;
    last = c;
  }
  return is_plain(last) && name.size() <= kLongestSubdomain;
}
constexpr Format kSysctlName{is_sysctl_name, "sysctl-name"_rule,
                             "a sysctl: use up to 253 lower-case letters, digits and inner '-' or '_', in parts "
                             "joined by '.' or '/'"};

// The field that shares with the host the namespace that the sysctl belongs to, or empty.
std::string_view sharing_field(PodSpec spec, std::string_view sysctl) {
  if (!spec.host_network().value() && !spec.host_ipc().value()) return {};
  // If the first separator is a slash, slashes and dots have each other's meaning.
  std::string name(sysctl.substr(0, sysctl.find('*')));
  if (const size_t first = sysctl.find_first_of("./"); first != kNowhere && sysctl[first] == '/') {
    for (char& c : name) c = c == '/' ? '.' : c == '.' ? '/' : c;
  }
  if (name.starts_with("net.")) return spec.host_network().value() ? "hostNetwork" : "";
  constexpr std::string_view kOfIpc[] = {
      "kernel.sem", "kernel.shm",    "kernel.shmall", "kernel.shmmax", "kernel.shmmni", "kernel.shm_rmid_forced",
      "kernel.msg", "kernel.msgmax", "kernel.msgmnb", "kernel.msgmni"};
  const bool is_of_ipc =
      name.starts_with("fs.mqueue.") || std::find(std::begin(kOfIpc), std::end(kOfIpc), name) != std::end(kOfIpc);
  return is_of_ipc && spec.host_ipc().value() ? "hostIPC" : "";
}

void check_sysctls(Checker& c, PodSpec spec, const Leniency& leniency) {
  StringSet names(c.arena());
  for (const Sysctl sysctl : spec.security_context().sysctls()) {
    const String name = sysctl.name();
    if (c.required(name) && c.format(name, kSysctlName) && !names.insert(name)) {
      c.duplicate(name, "sysctl-repeated"_rule, concat("set ", quote(name), " only once"));
    }
    if (const std::string_view field = sharing_field(spec, name); !field.empty() && !leniency.host_sysctls) {
      c.invalid(name, "sysctl-of-host"_rule,
                concat("with ", field, ", this would change the node itself: remove one of the two"));
    }
  }
}

void check_host_processes(Checker& c, PodSpec spec) {
  const Bool of_pod = spec.security_context().windows_options().host_process();
  bool any = false;
  bool all = true;
  for_each_container(spec, [&](Container container) {
    const Bool own = container.security_context().windows_options().host_process();
    if (own.is_set() && of_pod.is_set() && own.value() != of_pod.value()) {
      c.invalid(own, "host-process-differs"_rule, "give this the same value as the pod's hostProcess, or remove it");
    }
    const bool is_host_process = own.is_set() ? own.value() : of_pod.value();
    any = any || is_host_process;
    all = all && is_host_process;
  });
  if (!any) return;
  if (!all) c.invalid(spec, "host-process-mixed"_rule, "set hostProcess on all of the pod's containers, or on none");
  if (!spec.host_network().value()) {
    c.invalid(spec.host_network(), "host-process-network"_rule, "hostProcess containers need hostNetwork: true");
  }
}

void check_user_namespace(Checker& c, PodSpec spec, const Leniency& leniency) {
  const auto refuse = [&](const Path& at) {
    c.forbidden(at, "not-in-user-namespace"_rule, "this does not work with hostUsers: false: remove one of the two");
  };
  if (spec.host_network().value() && !leniency.user_namespace_on_host_network) refuse(spec.host_network());
  if (spec.host_pid().value()) refuse(Path(spec.host_pid()).up().child("HostPID"));
  if (spec.host_ipc().value()) refuse(Path(spec.host_ipc()).up().child("HostIPC"));
  if (leniency.user_namespace_with_devices) return;
  for_each_container(spec, [&](Container container) {
    if (!container.volume_devices().empty()) refuse(container.volume_devices());
  });
}

void check_linux(Checker& c, PodSpec spec) {
  const auto refuse = [&](View options) {
    if (options.is_set())
      c.forbidden(options, "not-on-linux"_rule, "the pod's os is linux: remove its Windows options");
  };
  refuse(spec.security_context().windows_options());
  for_each_container(spec, [&](Container container) { refuse(container.security_context().windows_options()); });
}

void check_windows(Checker& c, PodSpec spec) {
  const auto refuse = [&](std::initializer_list<View> fields) {
    for (const View field : fields) {
      if (field.is_set())
        c.forbidden(field, "not-on-windows"_rule, "the pod's os is windows, which lacks this: remove it");
    }
  };
  const auto refuse_shared = [&](auto context) {
    refuse({context.app_armor_profile(), context.se_linux_options(), context.seccomp_profile(), context.run_as_user(),
            context.run_as_group()});
  };
  const PodSecurityContext whole = spec.security_context();
  refuse_shared(whole);
  refuse({spec.host_users(), spec.host_pid(), spec.host_ipc(), spec.share_process_namespace(), whole.fs_group(),
          whole.fs_group_change_policy(), whole.supplemental_groups(), whole.supplemental_groups_policy(),
          whole.se_linux_change_policy()});
  if (!whole.sysctls().empty()) refuse({whole.sysctls()});
  for_each_container(spec, [&](Container container) {
    const SecurityContext own = container.security_context();
    refuse_shared(own);
    refuse({own.capabilities(), own.read_only_root_filesystem(), own.privileged(), own.allow_privilege_escalation(),
            own.proc_mount()});
  });
}

void check_os(Checker& c, PodSpec spec) {
  const String name = spec.os().name();
  if (name == "linux") return check_linux(c, spec);
  if (name == "windows") return check_windows(c, spec);
  if (c.required(name)) Rename(c, name, Path(name).up())->one_of(name, {"linux", "windows"});
}

}  // namespace

bool adds_sys_admin(SecurityContext context) {
  // The server looks only for this spelling, though runtimes take the name without its prefix.
  return any_item(context.capabilities().add(), [](String name) { return name == "CAP_SYS_ADMIN"; });
}

bool has_host_sysctls(PodSpec spec) {
  return any_item(spec.security_context().sysctls(),
                  [&](Sysctl sysctl) { return !sharing_field(spec, sysctl.name()).empty(); });
}

void check_container_security(Checker& c, SecurityContext context, const Surroundings& pod) {
  check_shared_fields(c, context);
  c.one_of(context.proc_mount(), {"Default", "Unmasked"});
  if (context.proc_mount() == "Unmasked" && !has_user_namespace(pod.spec)) {
    c.invalid(context.proc_mount(), "proc-mount-unmasked"_rule, "Unmasked needs hostUsers: false on the pod");
  }
  const Bool escalation = context.allow_privilege_escalation();
  if (!escalation.is_set() || escalation.value()) return;
  if (context.privileged().value() || (!pod.leniency.sys_admin_without_escalation && adds_sys_admin(context))) {
    c.invalid(Path(escalation).up(), "privilege-escalation"_rule,
              "a container that is privileged or has CAP_SYS_ADMIN can always escalate: remove that, or "
              "allowPrivilegeEscalation: false");
  }
}

void check_pod_security(Checker& c, PodSpec spec, const Leniency& leniency) {
  const PodSecurityContext context = spec.security_context();
  check_shared_fields(c, context);
  check_id(c, context.fs_group());
  for (const Int group : context.supplemental_groups()) check_id(c, group);
  if (!context.sysctls().empty()) check_sysctls(c, spec, leniency);
  c.one_of(context.fs_group_change_policy(), {"Always", "OnRootMismatch"});
  c.one_of(context.supplemental_groups_policy(), {"Merge", "Strict"});
  if (leniency.se_linux_mount_option) {
    c.one_of(context.se_linux_change_policy(), {"Recursive", "MountOption"});
  } else {
    c.one_of(context.se_linux_change_policy(), {"Recursive"});
  }
  if (const Bool shares = spec.share_process_namespace(); shares.value() && spec.host_pid().value()) {
    c.invalid(c.since(Change::SharedProcessesAtOwnField)
                  ? Path(shares)
                  : Path(shares).up().child("securityContext.shareProcessNamespace"),
              "process-namespace"_rule, "set shareProcessNamespace or hostPID, not both");
  }
  check_host_processes(c, spec);
  if (has_user_namespace(spec)) check_user_namespace(c, spec, leniency);
  if (spec.os().is_set()) check_os(c, spec);
}

}  // namespace kubelith::pod
