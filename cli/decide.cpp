#include "cli/decide.h"

#include <algorithm>

#include "cli/inputs.h"
#include "cli/output.h"
#include "core/base/text.h"

namespace kubelith::cli {
namespace {

void complain_of(const LoadedObject& input, const char* severity, const kl_finding* finding) {
  const std::string_view field = view(kl_finding_field(finding));
  complain(concat(input.file, ':', kl_finding_line(finding), ':', kl_finding_column(finding), ": ", severity, ": ",
                  field, field.empty() ? "" : ": ", view(kl_finding_message(finding))));
}

// Returns whether the object is valid.
bool add(kl_cluster* cluster, const LoadedObject& input) {
  kl_report* findings = nullptr;
  kl_error* error = nullptr;
  check(kl_cluster_add(cluster, input.object.handle(), &findings, &error), error);
  const Handle<kl_report, kl_report_free> report(findings);
  for (size_t i = 0; i < kl_report_error_count(findings); ++i)
    complain_of(input, "error", kl_report_error(findings, i));
  for (size_t i = 0; i < kl_report_warning_count(findings); ++i)
    complain_of(input, "warning", kl_report_warning(findings, i));
  return kl_report_error_count(findings) == 0;
}

kl_cluster* new_cluster(const Arguments& arguments, const Validator& validator) {
  kl_run* run = nullptr;
  kl_error* error = nullptr;
  check(kl_run_new(validator.handle(), &run, &error), error);
  const Handle<kl_run, kl_run_free> owner(run);
  for (const Flag* flag : {&kAdmissionFlag, &kPodSecurityFlag, &kNamespaceFlag}) {
    for (const std::string_view value : arguments.all(*flag))
      check(kl_run_set(run, std::string(flag->name).c_str(), std::string(value).c_str(), &error), error);
  }
  for (const std::string_view path : arguments.all(kClusterFlag))
    check(kl_run_add_path(run, KL_ROLE_CLUSTER, std::string(path).c_str(), &error), error);
  kl_cluster* cluster = nullptr;
  check(kl_cluster_new_for_run(run, &cluster, &error), error);
  return cluster;
}

}  // namespace

int ask_cluster(const Arguments& arguments, const std::function<bool(const kl_cluster*)>& answer) {
  if (arguments.list(kReleaseFlag).size() > 1) throw Failure("a cluster has one --kubernetes-version");
  const std::vector<std::string_view> cluster_paths = arguments.all(kClusterFlag);
  const auto has_stdin = [](const std::vector<std::string_view>& paths) { return std::ranges::count(paths, "-") != 0; };
  if (has_stdin(cluster_paths) && has_stdin(arguments.operands()))
    throw Failure("standard input (-) can be read only once");
  // A drain or an allocation may need no more than what the cluster holds.
  const bool has_inputs = cluster_paths.empty() || !arguments.operands().empty();
  const std::vector<LoadedObject> inputs =
      !has_inputs ? std::vector<LoadedObject>() : load_objects(input_paths(arguments), input_mode(arguments));
  const std::vector<Validator> validators = make_validators(arguments, load_options(arguments), inputs);
  kl_cluster* made = new_cluster(arguments, validators.front());
  const Handle<kl_cluster, kl_cluster_free> cluster(made);
  size_t invalid = 0;
  for (const LoadedObject& input : inputs) invalid += add(made, input) ? 0 : 1;
  if (invalid != 0)
    complain(concat("the answer leaves out ", count_of(invalid, "invalid object"), ", as the server would"));

  try {
    return answer(made) && invalid == 0 ? kAllWell : kAnswerIsNo;
  } catch (const Failure& failure) {
    // What the question needs may be among the invalid objects, and then the usage is not at fault.
    throw Failure(failure.what(), invalid != 0 ? kAnswerIsNo : failure.status);
  }
}

int decide(const Arguments& arguments, const Question& question) {
  return ask_cluster(arguments, [&](const kl_cluster* cluster) {
    kl_document* document = nullptr;
    kl_error* error = nullptr;
    check(question.ask(cluster, &document, &error), error);
    const Object owner(document);
    const Value answer = owner.value();
    const std::string_view format = arguments.value(kAnswerFormatFlag);
    print(format == "text" ? question.as_text(answer)
                           : json_of(answer, format == "json" ? KL_FORMAT_JSON_INDENTED : KL_FORMAT_JSON) + '\n');
    return question.is_yes(answer);
  });
}

std::string json_of(Value value, kl_format format) {
  kl_buffer* text = nullptr;
  kl_error* error = nullptr;
  check(kl_value_write(value.handle, format, &text, &error), error);
  return terminal_safe_json(take_text(text));
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], count_characters(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      text.append(cell).append(widths[i] - count_characters(cell) + 2, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace kubelith::cli
