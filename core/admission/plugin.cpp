#include "core/admission/plugin.h"

#include <algorithm>

namespace kubelith::admission {

void Request::refuse(const Path& at, Rule rule, std::string_view message, int code, Reason reason) {
  if (outcome.refusal_code == 0) outcome.refusal_code = code;
  checker().report(at, reason, rule, message);
}

void Request::skip(std::string what) {
  std::vector<std::string>& skipped = outcome.skipped;
  if (std::find(skipped.begin(), skipped.end(), what) == skipped.end()) skipped.push_back(std::move(what));
}

}  // namespace kubelith::admission
