#include "cli/explain.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/system/process.h"
#include "core/base/text.h"
#include "core/system/paths.h"

namespace kubelith::cli {
namespace {

namespace fs = std::filesystem;

constexpr Flag kApiVersionFlag{"api-version", "GROUP/VERSION", "The most stable one if not given"};
constexpr Flag kDescriptionsFlag{"descriptions", "PATH", "OpenAPI, in a file or folder, for built-in descriptions"};
constexpr Flag kRecursiveFlag{"recursive", "", "Show the fields at every level"};

constexpr size_t kWidth = 100;
constexpr std::string_view kHowToDescribe =
    "\nFor descriptions, run `pip install kubernetes`, or save `kubectl get --raw /openapi/v2` to a file\n"
    "and pass that as --descriptions.\n";

std::vector<std::string_view> folders_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? split(value, system::kFolderListSeparator)
                                            : std::vector<std::string_view>();
}

bool has(Value field, std::string_view key) { return field[key].is_set(); }

Value innermost(Value field) { return has(field, "items") ? innermost(field["items"]) : field; }

std::string wrapped(std::string_view text, size_t indent) {
  std::string out;
  if (trim_space(text).empty()) return out;
  for (const std::string_view paragraph : split(trim_space(text), '\n')) {
    std::string line;
    for (const std::string_view word : split(trim_space(paragraph), ' ')) {
      if (!line.empty() && indent + line.size() + word.size() >= kWidth) {
        out += concat(std::string(indent, ' '), line, '\n');
        line.clear();
      }
      line += concat(line.empty() ? "" : " ", printable(word));
    }
    out += line.empty() ? "\n" : concat(std::string(indent, ' '), line, '\n');
  }
  return out;
}

std::string allowed_values(Value field) {
  std::string text;
  for (const Value value : field["enum"].items()) text += concat(text.empty() ? "" : ", ", json_of(value));
  return text;
}

// Empty if every supported release has it.
std::string some_releases(Value field) {
  size_t newest = 0;
  while (kl_release_at(newest + 1) != nullptr) ++newest;
  const bool is_new = has(field, "since") && field["since"].text() != kl_release_at(0);
  const bool is_gone = has(field, "until") && field["until"].text() != kl_release_at(newest);
  return concat(is_new ? concat(", since ", field["since"].text()) : "",
                is_gone ? concat(", until ", field["until"].text()) : "");
}

void add_demands(std::vector<std::vector<std::string>>& rows, Value field, const std::string& prefix) {
  if (has(field, "nullable")) rows.push_back({prefix + "NULLABLE:", "yes"});
  if (has(field, "default")) rows.push_back({prefix + "DEFAULT:", json_of(field["default"])});
  if (has(field, "enum")) rows.push_back({prefix + "ALLOWED:", allowed_values(field)});
  for (const std::string_view keyword : field["constraints"].keys())
    rows.push_back({prefix + "RULE:", concat(keyword, ": ", json_of(field["constraints"][keyword]))});
  for (const Value rule : field["rules"].items()) {
    std::string label = prefix + "RULE:";
    for (const std::string_view line : split(trim_space(rule["rule"].text()), '\n'))
      rows.push_back({std::exchange(label, ""), std::string(line)});
    if (has(rule, "message")) rows.push_back({"", concat('(', rule["message"].text(), ')')});
  }
  if (has(field, "preservesUnknownFields")) rows.push_back({prefix + "UNKNOWN FIELDS:", "kept"});
  if (has(field, "items")) add_demands(rows, field["items"], "ITEM ");
}

void write_fields(std::string& out, Value object, size_t indent, bool with_descriptions) {
  for (const Value field : innermost(object)["fields"].items()) {
    out += concat(std::string(indent, ' '), printable(field["name"].text()), "  <", printable(type_text(field)), '>',
                  has(field, "required") ? ", required" : "",
                  has(field, "default") ? concat(", default ", json_of(field["default"])) : "",
                  has(innermost(field), "enum") ? concat(", one of ", allowed_values(innermost(field))) : "",
                  has(field, "gate") ? concat(", gate ", field["gate"].text()) : "", some_releases(field), '\n');
    if (with_descriptions && has(field, "description")) out += wrapped(field["description"].text(), indent + 4) + '\n';
    write_fields(out, field, indent + 2, with_descriptions);
  }
}

int explain(const Arguments& arguments) {
  if (arguments.operands().size() != 1) throw Failure("give one kind or field, such as Deployment.spec.replicas");
  if (arguments.list(kReleaseFlag).size() > 1) throw Failure("explain takes one --kubernetes-version");
  const std::vector<Validator> validators = make_validators(arguments, load_options(arguments));
  const std::string path(arguments.operands()[0]);
  const std::string api_version(arguments.value(kApiVersionFlag));
  const std::string descriptions =
      arguments.has(kDescriptionsFlag) ? std::string(arguments.value(kDescriptionsFlag)) : installed_python_client();
  const bool is_recursive = arguments.has(kRecursiveFlag);
  kl_document* document = nullptr;
  kl_error* error = nullptr;
  check(kl_validator_explain(validators.front().handle(), path.c_str(), api_version.c_str(), descriptions.c_str(),
                             is_recursive ? -1 : 1, &document, &error),
        error);
  const Object owner(document);
  const Value answer = owner.value();
  const std::string_view format = arguments.value(kAnswerFormatFlag);
  if (format != "text")
    return print(json_of(answer, format == "json" ? KL_FORMAT_JSON_INDENTED : KL_FORMAT_JSON) + '\n');
  const bool lacks_descriptions = descriptions.empty() && has(answer["field"], "since");
  return print(concat(explanation_text(answer, is_recursive), lacks_descriptions ? kHowToDescribe : ""));
}

constexpr const Flag* kExplainFlags[] = {&kApiVersionFlag, &kRecursiveFlag, &kDescriptionsFlag,
                                         &kReleaseFlag,    &kSchemaFlag,    &kAnswerFormatFlag};

}  // namespace

std::string installed_python_client() {
  std::error_code ignored;
  std::vector<fs::path> prefixes{system::to_path(system::own_program_path()).parent_path() / ".."};
  for (const std::string_view bin : folders_in("PATH")) prefixes.push_back(fs::path(bin) / "..");
  if (const std::string home = system::home_folder(); !home.empty()) prefixes.push_back(fs::path(home) / ".local");
  std::vector<fs::path> sites;
  for (const std::string_view site : folders_in("PYTHONPATH")) sites.emplace_back(site);
  for (const fs::path& prefix : prefixes) {
    for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib", ignored)) {
      if (system::to_text(entry.path().filename()).starts_with("python3"))
        sites.insert(sites.end(), {entry.path() / "site-packages", entry.path() / "dist-packages"});
    }
    // Where Windows has it.
    sites.push_back(prefix / "Lib" / "site-packages");
  }
  for (const fs::path& site : sites) {
    if (fs::is_directory(site / "kubernetes/client/models", ignored)) return system::to_text(site / "kubernetes");
  }
  return "";
}

std::string type_text(Value field) {
  if (has(field, "items")) return concat(field["type"].text(), " of ", type_text(field["items"]));
  const std::string_view name = field["typeName"].text();
  // The name of a CRD's object only repeats its path.
  if (const size_t dot = name.find('.'); dot != std::string_view::npos) return std::string(name.substr(dot + 1));
  return concat(field["type"].text(), has(field, "format") ? concat(" (", field["format"].text(), ')') : "");
}

std::string explanation_text(Value answer, bool is_recursive) {
  const Value field = answer["field"];
  std::vector<std::vector<std::string>> rows{{"KIND:", std::string(answer["resource"]["kind"].text())},
                                             {"VERSION:", std::string(answer["resource"]["apiVersion"].text())}};
  if (has(field, "name")) {
    const std::string_view path = answer["path"].text();
    rows.push_back({"FIELD:", std::string(path.substr(path.find('.') + 1))});
    rows.push_back({"TYPE:", type_text(field)});
    rows.push_back({"REQUIRED:", has(field, "required") ? "yes" : "no"});
  }
  add_demands(rows, field, "");
  if (has(field, "gate")) rows.push_back({"GATE:", std::string(field["gate"].text())});
  if (has(field, "since")) rows.push_back({"RELEASES:", concat(field["since"].text(), " to ", field["until"].text())});
  std::string out = table(rows);

  const Value inner = innermost(field);
  const Value of_type =
      inner[has(inner, "typeDescription") || !has(field, "items") ? "typeDescription" : "description"];
  const std::string own_text = wrapped(field["description"].text(), 2);
  const std::string of_type_text = of_type.text() == field["description"].text() ? "" : wrapped(of_type.text(), 2);
  if (!own_text.empty() || !of_type_text.empty())
    out += concat("\nDESCRIPTION:\n", own_text, own_text.empty() || of_type_text.empty() ? "" : "\n", of_type_text);
  if (has(inner, "fields")) write_fields(out += "\nFIELDS:\n", field, 2, !is_recursive);
  out.erase(out.find_last_not_of('\n') + 1);
  return out + '\n';
}

constexpr Command kExplainCommand{
    .name = "explain",
    .operands = "KIND[.FIELD...]",
    .summary = "Describe a kind or one of its fields",
    .details =
        "A CRD has its own descriptions. Those of built-in kinds come from --descriptions, or else from the\n"
        "Python package `kubernetes` if it is installed.\n\n"
        "Examples:\n"
        "  kubelith explain deployment.spec.strategy\n"
        "  kubelith explain --schema crds/ --recursive HTTPRoute.spec.rules\n",
    .flags = kExplainFlags,
    .run = explain,
};

}  // namespace kubelith::cli
