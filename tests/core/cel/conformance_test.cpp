// The test suite of the CEL specification, where it is at hand.
#include <gtest/gtest.h>

#include <cmath>
#include <fstream>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/cel/library.h"
#include "core/codec/json_reader.h"

namespace kubelith::cel {
namespace {

// Where Kubernetes differs from the specification: our result as text, "error", or "refused" if it does not compile.
constexpr std::pair<std::string_view, std::string_view> kKubernetesResults[] = {
    {"{true:1,false:2,true:3}[true]", "3"},
    {"{3.3:15.15, 1.0: 5}[1.0]", "5"},
    {"{0: 1, 0u: 2}[0.0]", "2"},
    {"ip('::ffff:c0a8:1') == ip('192.168.0.1')", "error"},
    {"ip('::ffff:c0a8:1') == ip('192.168.10.1')", "error"},
    {"{'null_key': dyn(null)}.?null_key.invalid.hasValue()", "false"},
    {"{true: dyn(0)}[?true].absent.hasValue()", "false"},
    {"'tacocat'.indexOf('a', 30) == -1", "true"},
    {"'tacocat'.lastIndexOf('a', 30) == -1", "true"},
    {"str_var.format([1052.032911275])", "1.052033×10⁰³"},
    {"x.getMilliseconds()", "123321"},
    {"[optional.of(1), optional.of(dyn(1))]", "refused"},
    {"[optional.of(dyn(1)), optional.of(1)]", "refused"},
    {"[optional.of(1), null][0]", "refused"},
};

const Type* parse_type(Arena& arena, std::string_view& text) {
  const std::string_view name = text.substr(0, text.find_first_of("(,)"));
  text.remove_prefix(name.size());
  Type type;
  for (int kind = 0; kind < static_cast<int>(Kind::Parameter); ++kind) {
    if (kind_name(static_cast<Kind>(kind)) == trim_space(name)) type.kind = static_cast<Kind>(kind);
  }
  if (take_char(text, '(')) {
    type.element = parse_type(arena, text);
    if (take_char(text, ',')) type.key = std::exchange(type.element, parse_type(arena, text));
    take_char(text, ')');
  }
  return type.store(arena);
}

Datum parse_value(Arena& arena, Value tagged) {
  const std::string_view tag = tagged.entries()[0].key.as_string();
  const Value value = tagged.entries()[0].value;
  const std::string text(value.as_string());
  if (tag == "null") return {};
  if (tag == "bool") return Datum::boolean(value.as_bool());
  if (tag == "int") return Datum::integer(std::stoll(text));
  if (tag == "uint") return Datum::unsigned_integer(std::stoull(text));
  if (tag == "double") return Datum::number(std::strtod(text.c_str(), nullptr));
  if (tag == "string") return Datum::string(value.as_string());
  if (tag == "bytes") return Datum::bytes(arena.copy(base64_decode(text).value_or("")));
  if (tag == "type") return Datum::type_named(value.as_string());
  if (tag == "duration") {
    return Datum::duration(std::stoll(std::string(value.get("seconds").as_string())) * 1'000'000'000 +
                           value.get("nanos").as_int());
  }
  std::vector<Pair> entries;
  Datum* items = arena.allocate<Datum>(value.items().size());
  for (size_t i = 0; i < value.items().size(); ++i) {
    const Value item = value.items()[i];
    if (tag == "list") items[i] = parse_value(arena, item);
    if (tag == "map") entries.push_back({parse_value(arena, item.items()[0]), parse_value(arena, item.items()[1])});
  }
  return tag == "list" ? Datum::list({items, value.items().size()}) : Datum::map(arena, entries);
}

// Unlike `==`, this tells 1 from 1.0, and takes NaN for itself.
bool identical(Arena& arena, Datum a, Datum b) {
  if (a.kind() != b.kind()) return false;
  if (!a.is(Kind::List) && !a.is(Kind::Map)) return key_order(a, b) == 0;
  if (a.count() != b.count()) return false;
  for (size_t i = 0; i < a.count(); ++i) {
    const bool same = a.is(Kind::List) ? identical(arena, a.item(arena, i), b.item(arena, i))
                                       : identical(arena, a.key(i), b.key(i)) &&
                                             identical(arena, a.value(arena, i), b.value(arena, i));
    if (!same) return false;
  }
  return true;
}

class Case {
 public:
  explicit Case(const std::string& line) : json_(read_json(arena_, line)), expression_(json_.get("expr").as_string()) {
    for (const Entry& entry : json_.get("declarations").entries()) {
      std::string_view type = entry.value.as_string();
      const Value bound = json_.get("bindings").get(entry.key.as_string());
      variables_.push_back({entry.key.as_string(), parse_type(arena_, type)});
      values_.push_back(bound.is_absent() ? Datum::error("unbound") : parse_value(arena_, bound));
    }
    environment_.variables = variables_;
  }

  void run() {
    SCOPED_TRACE(concat(json_.get("id").as_string(), ": ", expression_));
    const std::string_view server = json_.get("server").as_string();
    environment_.has_bind = server.empty();
    const Program checked = Program::compile(expression_, environment_);
    for (const auto& [expression, result] : kKubernetesResults) {
      if (expression == expression_) return expect_kubernetes_result(checked, result);
    }
    if (server == "refused") {
      if (!mentions("cost")) {
        EXPECT_NE(checked.error(), nullptr);
      }
    } else if (!server.empty() || !json_.get("disable_check").as_bool()) {
      ASSERT_EQ(checked.error(), nullptr) << checked.error()->to_string();
      if (json_.get("checked_type").is(Value::Kind::String)) {
        EXPECT_EQ(describe(checked.result_type()), json_.get("checked_type").as_string());
      }
      if (json_.get("check_only").as_bool()) return;
      // The rest of what differs is `format`, whose results on the server are in expressions.txt.
      if (server != "differs") return expect_specified_value(checked);
      EXPECT_NE(expression_.find(".format("), std::string_view::npos);
      return;
    }
    // What the server refuses to compile still describes the evaluator, unless Kubernetes lacks the feature.
    if (mentions("'`'") || mentions("'reverse'") || mentions("during formatting")) return;
    environment_.has_bind = true;
    expect_specified_value(Program::compile_unchecked(expression_, environment_));
  }

 private:
  bool mentions(std::string_view text) const {
    return json_.get("server_message").as_string().find(text) != std::string_view::npos;
  }

  void expect_specified_value(const Program& program) {
    ASSERT_EQ(program.error(), nullptr) << program.error()->to_string();
    const Datum value = program.evaluate(arena_, values_).value;
    if (json_.get("value").is_absent()) {
      EXPECT_TRUE(value.is(Kind::Error));
    } else {
      Context context(arena_, kEvaluationCostLimit);
      EXPECT_TRUE(identical(arena_, value, parse_value(arena_, json_.get("value"))))
          << to_string(context, value).text();
    }
  }

  void expect_kubernetes_result(const Program& checked, std::string_view expected) {
    if (expected == "refused") {
      EXPECT_NE(checked.error(), nullptr);
      return;
    }
    const Program program = Program::compile_unchecked(expression_, environment_);
    const Datum value = program.evaluate(arena_, values_).value;
    Context context(arena_, kEvaluationCostLimit);
    EXPECT_EQ(value.is(Kind::Error) ? "error" : to_string(context, value).text(), expected);
  }

  Arena arena_;
  Value json_;
  std::string_view expression_;
  std::vector<Variable> variables_;
  std::vector<Datum> values_;
  Environment environment_{.release = 34};
};

TEST(Conformance, Specification) {
  std::ifstream file(KUBELITH_SOURCE_DIR "/../shared/cel/conformance.jsonl");
  if (!file) GTEST_SKIP() << "../shared/cel/conformance.jsonl is not there";
  size_t count = 0;
  for (std::string line; std::getline(file, line); ++count) Case(line).run();
  EXPECT_GT(count, 1000U);
}

}  // namespace
}  // namespace kubelith::cel
