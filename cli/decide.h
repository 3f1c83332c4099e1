// What the commands that ask a cluster for a decision share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/flags.h"
#include "cli/library.h"

namespace kubelith::cli {

inline constexpr Flag kAnswerFormatFlag{"output", "text|json|jsonl", "How to print the answer", 'o'};

// A command's own flags, and then those that describe the cluster.
template <class... Flags>
constexpr auto with_cluster_flags(const Flags*... own) {
  return std::array{own...,        &kReleaseFlag,   &kSchemaFlag,      &kFeatureGatesFlag, &kInputModeFlag,
                    &kClusterFlag, &kAdmissionFlag, &kPodSecurityFlag, &kNamespaceFlag,    &kAnswerFormatFlag};
}

// Loads the operands, and reports invalid objects on standard error. `answer` prints its answer and says whether that
// is yes. Returns the exit status.
int ask_cluster(const Arguments& arguments, const std::function<bool(const kl_cluster*)>& answer);

// One whose answer is a single document.
struct Question {
  std::function<kl_status(const kl_cluster*, kl_document**, kl_error**)> ask;
  bool (*is_yes)(Value answer);
  std::string (*as_text)(Value answer);
};
int decide(const Arguments& arguments, const Question& question);

// Safe on a terminal.
std::string json_of(Value value, kl_format format = KL_FORMAT_JSON);
// Aligned columns, with the cells made printable.
std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace kubelith::cli
