// The flags that subcommands share.
#pragma once

#include <algorithm>
#include <array>

#include "cli/command.h"

namespace kubelith::cli {

inline constexpr Flag kReleaseFlag =
    setting({"kubernetes-version", "VERSION", "Such as 1.34 or v1.34.3; the newest if not given", 'k'});
inline constexpr Flag kSchemaFlag = setting({"schema", "PATH", "CRDs, in a file or folder; repeatable"});
inline constexpr Flag kFeatureGatesFlag = setting({"feature-gates", "A=true,B=false", "As on the API server"});
inline constexpr Flag kInputModeFlag =
    setting({"input-mode", "kubectl|server", "Read files as kubectl does, or as request bodies"});

inline constexpr Flag kPreviousFlag{"previous", "PATH",
                                    "The objects as they are now; judge those that match as updates"};
inline constexpr Flag kClusterFlag{"cluster", "PATH",
                                   "What the cluster holds, from `kubelith export`; implies --admission"};
inline constexpr Flag kMethodFlag = setting({"method", "create|replace|apply|server-side",
                                             "If not given: create or replace; apply with --cluster, and in diff"});
inline constexpr Flag kFieldManagerFlag =
    setting({"field-manager", "NAME", "Who owns the fields that are sent, as in kubectl"});
inline constexpr Flag kForceConflictsFlag =
    setting({"force-conflicts", "", "Let a server-side apply take fields from their owners"});
inline constexpr Flag kNamespaceFlag = setting({"namespace", "NAME", "For objects that name none", 'n'});
inline constexpr Flag kSubresourceFlag = setting(
    {"subresource", "NAME", "Judge a write to status, scale, approval, finalize, ephemeralcontainers or resize"});
inline constexpr Flag kFieldValidationFlag =
    setting({"field-validation", "strict|warn|ignore", "What an unknown field is, as in kubectl's --validate"});

inline constexpr Flag kAdmissionFlag =
    setting({"admission", "", "Run the default admission plugins, and judge the pods of workloads"});
inline constexpr Flag kPodSecurityFlag = setting(
    {"pod-security", "privileged|baseline|restricted", "Enforced where a namespace has no label; implies --admission"});
inline constexpr Flag kUserFlag = setting({"as", "USER", "Who sends the objects; by default an administrator"});
inline constexpr Flag kGroupFlag = setting({"as-group", "GROUP", "A group of that user; repeatable"});
inline constexpr Flag kNodePortsFlag =
    setting({"service-node-port-range", "FIRST-LAST", "As on the API server; implies --admission"});
inline constexpr Flag kServiceRangeFlag =
    setting({"service-cluster-ip-range", "CIDRS", "As on the API server; implies --admission"});

inline constexpr Flag kExcludeFlag =
    setting({"exclude", "PATTERN", "Leave out paths that match, such as charts or '*.enc.yaml'; repeatable"});
inline constexpr Flag kSkipOthersFlag =
    setting({"skip-non-manifests", "", "Treat named files as if they were found in a folder"});
inline constexpr Flag kStdinNameFlag = setting({"stdin-name", "NAME", "What findings call standard input"});
inline constexpr Flag kRenderFlag =
    setting({"render", "", "Build the kustomizations and charts that are found, and judge the results"});
inline constexpr Flag kDownloadsFlag =
    privileged(setting({"allow-downloads", "", "Fetch the remote charts, bases and schemas that the files name"}));
inline constexpr Flag kReferencesFlag =
    setting({"references", "", "Warn of selectors that select nothing, and of names that lead nowhere"});
inline constexpr Flag kSkipKindFlag =
    setting({"skip-kind", "KINDS", "Do not judge these: Kind or apiVersion/Kind, with commas"});
inline constexpr Flag kRejectKindFlag = setting({"reject-kind", "KINDS", "Report these as errors"});
inline constexpr Flag kMissingSchemaFlag =
    setting({"missing-schema", "error|warn|skip", "What to do with a custom kind that has no CRD"});
inline constexpr Flag kIgnoreRuleFlag =
    setting({"ignore-rule", "IDS", "Drop the findings of these rules; see `kubelith rules`"});
inline constexpr Flag kIgnoreFieldFlag =
    setting({"ignore-field", "[KIND:]FIELD", "Drop the findings at or under a field; * is any key or index"});
inline constexpr Flag kWarningsAsErrorsFlag =
    setting({"warnings-as-errors", "", "Let a warning make its object invalid"});
inline constexpr Flag kAllFaultsFlag =
    setting({"all-faults", "", "Unlike the server, judge past the fields that cannot be decoded"});

inline constexpr Flag kNoIgnoreCommentsFlag =
    setting({"no-ignore-comments", "", "Let no `# kubelith: ignore` comment drop a finding"});
inline constexpr Flag kConfigFlag{"config", "PATH", "Use this file in place of the nearest .kubelith.yaml"};
inline constexpr Flag kNoConfigFlag{"no-config", "", "Use no .kubelith.yaml"};

inline constexpr Flag kQuietFlag{"quiet", "", "Show errors only", 'q'};
inline constexpr Flag kVerboseFlag{"verbose", "", "Also list what is valid, and what is skipped and why", 'v'};
inline constexpr Flag kColorFlag{"color", "auto|always|never", "By default, on a terminal unless NO_COLOR is set"};
inline constexpr Flag kJobsFlag = setting({"jobs", "N", "How many threads to use; by default, one for each core", 'j'});

// Those of every command that sends objects: where they go, how, and which are left out.
inline constexpr std::array kSendingFlags = {&kReleaseFlag,        &kSchemaFlag,
                                             &kFeatureGatesFlag,   &kInputModeFlag,
                                             &kPreviousFlag,       &kClusterFlag,
                                             &kMethodFlag,         &kFieldManagerFlag,
                                             &kForceConflictsFlag, &kNamespaceFlag,
                                             &kSubresourceFlag,    &kFieldValidationFlag,
                                             &kAdmissionFlag,      &kPodSecurityFlag,
                                             &kUserFlag,           &kGroupFlag,
                                             &kNodePortsFlag,      &kServiceRangeFlag,
                                             &kExcludeFlag,        &kSkipOthersFlag,
                                             &kStdinNameFlag,      &kRenderFlag,
                                             &kDownloadsFlag,      &kReferencesFlag,
                                             &kSkipKindFlag,       &kRejectKindFlag,
                                             &kMissingSchemaFlag,  &kIgnoreRuleFlag,
                                             &kIgnoreFieldFlag,    &kWarningsAsErrorsFlag,
                                             &kAllFaultsFlag,      &kNoIgnoreCommentsFlag,
                                             &kConfigFlag,         &kNoConfigFlag,
                                             &kQuietFlag,          &kVerboseFlag,
                                             &kColorFlag,          &kJobsFlag};

// A command's own flags, and then those.
template <class... Flags>
constexpr auto with_sending_flags(const Flags*... own) {
  std::array<const Flag*, sizeof...(own) + kSendingFlags.size()> all = {own...};
  std::copy(kSendingFlags.begin(), kSendingFlags.end(), all.begin() + sizeof...(own));
  return all;
}

}  // namespace kubelith::cli
