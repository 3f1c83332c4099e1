#include "core/api/write_options.h"

#include <algorithm>

namespace kubelith::api {
namespace {

constexpr size_t kLongestManagerName = 128;

std::string_view program_of(const HttpRequest& http) {
  const std::string_view agent = http.header("user-agent");
  const std::string_view program = agent.substr(0, std::min(agent.find('/'), kLongestManagerName));
  return program.empty() || !std::all_of(program.begin(), program.end(), is_ascii) ? "unknown" : program;
}

}  // namespace

void check_dry_run(const std::vector<std::string_view>& values, std::vector<Cause>& faults) {
  if (std::any_of(values.begin(), values.end(), [](std::string_view value) { return value != "All"; }))
    faults.push_back(cause(Reason::NotSupported, "dryRun", "the only value is All"));
}

WriteOptions::WriteOptions(const Call& call)
    : kind(call.route.verb == "create"   ? "CreateOptions"
           : call.route.verb == "update" ? "UpdateOptions"
                                         : "PatchOptions"),
      is_dry_run(!call.http.parameters_named("dryRun").empty()),
      named_manager(call.http.parameter("fieldManager")),
      field_manager(named_manager.empty() ? program_of(call.http) : named_manager),
      named_validation(call.http.parameter("fieldValidation")),
      forces_conflicts(call.http.flag("force").value_or(false)) {
  const HttpRequest& http = call.http;
  std::vector<Cause> faults;
  if (call.route.verb == "patch") {
    const bool is_apply = http.content_type().starts_with("application/apply-patch");
    if (is_apply && named_manager.empty())
      faults.push_back(cause(Reason::Required, "fieldManager", "an apply needs one"));
    if (!is_apply && http.flag("force"))
      faults.push_back(cause(Reason::Forbidden, "force", "only an apply takes this"));
  }
  if (field_manager.size() > kLongestManagerName)
    faults.push_back(cause(Reason::TooLong, "fieldManager", concat("use at most ", kLongestManagerName, " bytes")));
  if (std::any_of(field_manager.begin(), field_manager.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }))
    faults.push_back(cause(Reason::Invalid, "fieldManager", "use only printable characters"));
  check_dry_run(http.parameters_named("dryRun"), faults);

  const std::string_view mode = named_validation;
  field_validation = mode == "Strict"   ? FieldValidation::Strict
                     : mode == "Ignore" ? FieldValidation::Ignore
                                        : FieldValidation::Warn;
  if (field_validation == FieldValidation::Warn && !mode.empty() && mode != "Warn")
    faults.push_back(cause(Reason::NotSupported, "fieldValidation", "use Ignore, Strict or Warn"));
  if (!faults.empty()) throw invalid_options(kind, std::move(faults));
}

Json WriteOptions::as_json() const {
  return Json::object({{"kind", kind},
                       {"apiVersion", "meta.k8s.io/v1"},
                       {"dryRun", is_dry_run ? Json::list({"All"}) : Json()},
                       {"fieldManager", Json(named_manager).or_absent()},
                       {"fieldValidation", Json(named_validation).or_absent()}});
}

}  // namespace kubelith::api
