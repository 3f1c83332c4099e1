#include "cli/result.h"

#include "cli/command.h"
#include "core/base/text.h"

namespace kubelith::cli {

std::string Finding::describe() const {
  // The server writes <nil> for no field.
  std::string out = field.empty() || field == "<nil>" ? message : concat(field, ": ", message);
  if (releases.empty()) return out;
  return concat(out, " (in ", join(std::vector<std::string_view>(releases.begin(), releases.end()), ", "), ')');
}

std::string Result::subject() const {
  if (name.empty()) return kind;
  return concat(kind, kind.empty() ? "" : " ", namespace_name, namespace_name.empty() ? "" : "/", name);
}

void Totals::count(const Result& result) {
  ++(result.is_unreadable ? unreadable : !result.is_valid() ? invalid : !result.skip_reason.empty() ? skipped : valid);
  warnings += result.warnings.size();
  without_pods += result.is_valid() && !result.pods.empty() ? 1 : 0;
}

int Totals::exit_status() const {
  if (unopened_files > 0) return kCannotRun;
  return invalid + unreadable + without_pods > 0 ? kAnswerIsNo : kAllWell;
}

}  // namespace kubelith::cli
