// Judges single writes of every sort, with no store, for tests/histories: history_judge MINOR [CRD-PATH...]
//
// A request is four lines of JSON: its options, the object, the previous object and the patch. The last two may be
// empty. The answer is one line.
#include <iostream>
#include <map>
#include <string>

#include "core/codec/json_reader.h"
#include "core/codec/reader.h"
#include "core/codec/writer.h"
#include "core/merge/values.h"
#include "core/pipeline/schema_files.h"
#include "core/pipeline/validator.h"

namespace kubelith {
namespace {

Method method_named(std::string_view name) {
  static const std::map<std::string_view, Method> methods = {{"create", Method::Create},
                                                             {"replace", Method::Replace},
                                                             {"apply", Method::Apply},
                                                             {"server-side", Method::ServerSideApply},
                                                             {"json", Method::JsonPatch},
                                                             {"merge", Method::MergePatch},
                                                             {"strategic", Method::StrategicMergePatch}};
  return methods.at(name);
}

Value listed(Arena& arena, const std::vector<Finding>& findings) {
  const Value list = Value::list(arena, findings.size());
  for (size_t i = 0; i < findings.size(); ++i) {
    merge::ObjectDraft entry(arena);
    entry.set("field", Value::string(arena, findings[i].field));
    entry.set("reason", Value::string(arena, name_of(findings[i].reason)));
    entry.set("stage", Value::string(arena, findings[i].stage));
    entry.set("rule", Value::string(arena, findings[i].rule));
    entry.set("message", Value::string(arena, findings[i].message));
    list.items()[i] = entry.finish();
  }
  return list;
}

std::string answer(const Validator& validator, const std::string (&lines)[4]) {
  Arena arena;
  const Value options = read_json(arena, lines[0]);
  const bool is_from_kubectl = options.get("kubectl").as_bool();
  const InputMode mode = is_from_kubectl ? InputMode::Kubectl : InputMode::Server;
  const auto object = Reader(lines[1], nullptr, mode).next();
  const auto previous = Reader(lines[2], nullptr, mode).next();
  const Request request{.subject = {object.get(), object->objects.data()},
                        .previous = previous != nullptr ? Subject{previous.get(), previous->objects.data()} : Subject(),
                        .method = method_named(options.get("method").as_string()),
                        .subresource = options.get("status").as_bool() ? Subresource::Status : Subresource::None,
                        .patch = lines[3].empty() ? Value() : read_json(arena, lines[3]),
                        .field_manager = options.get("manager").as_string(),
                        .forces_conflicts = options.get("force").as_bool(),
                        .keeps_ownership = options.get("owners").as_bool(),
                        .wants_stored = true};
  const Outcome outcome = validator.judge(arena, request);

  merge::ObjectDraft result(arena);
  result.set("errors", listed(arena, outcome.report.errors));
  result.set("status", Value::integer(arena, outcome.merge_status));
  result.set("stored", outcome.stored);
  std::string text;
  write_json(text, result.finish());
  return text;
}

}  // namespace
}  // namespace kubelith

int main(int count, char** arguments) try {
  kubelith::ValidatorOptions options{.release =
                                         static_cast<kubelith::Release>(std::stoi(count > 1 ? arguments[1] : ""))};
  for (int i = 2; i < count; ++i) kubelith::add_schema_path(options, arguments[i]);
  const kubelith::Validator validator(options);
  for (std::string lines[4];;) {
    for (std::string& line : lines) {
      if (!std::getline(std::cin, line)) return 0;
    }
    std::cout << kubelith::answer(validator, lines) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << "history_judge: " << error.what() << '\n';
  return 2;
}
