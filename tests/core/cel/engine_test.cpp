#include <gtest/gtest.h>
#include <pthread.h>

#include <fstream>
#include <functional>

#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "tests/core/cel/sample.h"

namespace kubelith::cel {
namespace {

class Engine : public testing::Test {
 protected:
  Evaluation evaluate(const Program& program, uint64_t limit = 50'000) {
    return program.evaluate(arena_, {&self_, 1}, limit);
  }
  std::string outcome(const Program& program) {
    if (program.error() != nullptr || !(program.result_type().kind == Kind::Bool)) return "refused";
    const Evaluation evaluation = evaluate(program);
    if (evaluation.exceeded_limit) return "stopped";
    return evaluation.value.is(Kind::Bool) ? (evaluation.value.as_bool() ? "true" : "false") : "error";
  }
  std::string outcome(std::string_view expression) { return outcome(Program::compile(expression, environment_)); }

  Arena arena_;
  Environment environment_ = sample::kEnvironment;
  Datum self_ = Datum::of_document(arena_, read_json(arena_, sample::kJson), sample::kSelf);
};

std::string repeat(std::string_view text, size_t times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

void run_on_small_stack(std::function<void()> job) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{512} << 10);
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &job), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_F(Engine, AgreesWithTheServer) {
  std::ifstream file(KUBELITH_SOURCE_DIR "/tests/core/cel/expressions.txt");
  size_t count = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string_view> columns = split(line, '\t');
    SCOPED_TRACE(columns[3]);
    const Program program = Program::compile(columns[3], environment_);
    EXPECT_EQ(outcome(program), columns[0]);
    ++count;
    if (program.error() != nullptr) continue;
    if (columns[1] != "-") {
      EXPECT_EQ(program.max_cost() > 10'000'000 ? "over" : std::to_string(program.max_cost()), columns[1]);
    }
    if (columns[2] != "-") {
      EXPECT_EQ(std::to_string(evaluate(program).cost), columns[2]);
    }
  }
  EXPECT_GT(count, 100U);
}

TEST_F(Engine, ErrorsPointAtTheColumn) {
  const std::pair<const char*, const char*> cases[] = {
      {"self.nme == 'a'", "column 6: there is no field 'nme'"},
      {"'é' + 1", "column 5: '+' does not apply to (string, int)"},
      {"self.flag &&\n  self.count", "line 2, column 8: expected bool, but this is int"},
      {"self.count = 1", "column 12: '=' is not an operator; compare with '=='"},
      {"self.a-b == 'x'", "column 6: there is no field 'a'; 'a-b' is written a__dash__b"},
      {"(1 + 2", "column 7: expected ')', but the expression ends"},
      {"self.ints.sort()", "column 11: 'sort' needs Kubernetes 1.35"},
      {"quantity('1').sign()", "column 15: 'sign' is called as f(x), not x.f()"},
      {"duration('2d')", "column 10: \"2d\" is not a duration such as 1h30m"},
  };
  for (const auto& [expression, message] : cases) {
    const Program program = Program::compile(expression, environment_);
    ASSERT_NE(program.error(), nullptr) << expression;
    EXPECT_EQ(program.error()->to_string(), message);
  }
}

TEST_F(Engine, NewExpressionsWaitOneReleaseForALibrary) {
  const std::pair<const char*, Release> cases[] = {
      {"self.ints.all(i, v, v > 0)", 32},
      {"semver('1.2.3').major() == 1", 33},
      {"self.ints.sort() == [1, 1, 3, 4, 5] && self.ints.distinct().reverse() == [5, 4, 1, 3]", 34},
      {"self.items.sortBy(i, i.port)[0].name == 'dns' && self.grid.flatten().slice(1, 3) == [2, 3]", 34},
      {"lists.range(3) == [0, 1, 2] && [[[1]], [[2]]].flatten(2) == [1, 2]", 34},
      {"self.ints.includes(4) && self.name.includes('web') && !self.name.includes('w')", 37},
      {"cidr('10.0.0.0/8').isMask() && !cidr('10.0.0.1/8').isMask()", 38},
  };
  for (const auto& [expression, since] : cases) {
    for (Release release = kOldestRelease; release <= kNewestRelease; ++release) {
      environment_.release = release;
      environment_.is_stored = true;
      EXPECT_EQ(outcome(expression), release >= since ? "true" : "refused") << expression << +release;
      environment_.is_stored = false;
      EXPECT_EQ(outcome(expression), release > since ? "true" : "refused") << expression << +release;
    }
  }
}

TEST_F(Engine, AnExponentHasOneSign) {
  EXPECT_EQ(outcome("double('0x8p-3') == 1.0"), "true");
  EXPECT_EQ(outcome("double(self.flag ? '0x8p+-3' : '') == 1.0"), "error");
}

TEST_F(Engine, StopsJustPastTheLimit) {
  const Program program = Program::compile("self.ints.all(i, i > 0)", environment_);
  EXPECT_EQ(evaluate(program).cost, 28U);
  EXPECT_TRUE(evaluate(program, 28).value.is_true());
  EXPECT_TRUE(evaluate(program, 27).exceeded_limit);
}

TEST_F(Engine, ShortcutsForTextGiveTheGeneralResultAndCost) {
  // A choice is neither a field nor a literal, so it takes the general way. It costs as much as its condition.
  const auto chosen = [](std::string_view operand) { return concat("(self.flag ? ", operand, " : '')"); };
  const std::string texts[] = {"", "ab", repeat("ab", 5), repeat("ab", 5) + "c", repeat("é", 9), repeat("é", 30) + "b"};
  for (const std::string& text : texts) {
    const std::string_view json = arena_.copy(concat(R"({"flag": true, "text": ")", text, R"("})"));
    self_ = Datum::of_document(arena_, read_json(arena_, json), sample::kSelf);
    const uint64_t choice_cost = evaluate(Program::compile(chosen("''"), environment_)).cost;
    for (const std::string& part : texts) {
      for (const char* test : {".contains(", ".startsWith(", ".endsWith(", " == (", " != ("}) {
        const std::string literal = concat('\'', part, '\'');
        SCOPED_TRACE(concat(text, test, literal));
        const Program quick = Program::compile(concat("self.text", test, literal, ')'), environment_);
        const Program general = Program::compile(concat("self.text", test, chosen(literal), ')'), environment_);
        EXPECT_EQ(outcome(quick), outcome(general));
        EXPECT_EQ(evaluate(quick).cost + choice_cost, evaluate(general).cost);
      }
    }
    EXPECT_EQ(outcome("self.unset.startsWith('a')"), "error");
  }
}

TEST_F(Engine, KnowsWhichVariablesAreMentioned) {
  const Variable variables[] = {{"self", &kInt}, {"oldSelf", &kInt}};
  environment_.variables = variables;
  EXPECT_TRUE(Program::compile("self >= oldSelf", environment_).references(1));
  EXPECT_FALSE(Program::compile("[self].all(oldSelf, oldSelf > 0)", environment_).references(1));
}

TEST_F(Engine, ReadsWhatAHostBuilds) {
  const Datum empty = Datum::map(arena_, {});
  const Pair attributes[] = {{Datum::string("version"), Datum::semver(arena_, "1.2.3")},
                             {Datum::string("memory"), Datum::quantity(arena_, "4Gi")}};
  const Pair domains[] = {{Datum::string("gpu.example.com"), Datum::map(arena_, attributes)}};
  self_ = Datum::map(arena_, domains, &empty);
  const Variable variables[] = {{"self", &kDyn}};
  environment_ = {.release = 32, .variables = variables, .has_bind = true};
  EXPECT_EQ(outcome("cel.bind(g, self['gpu.example.com'], g.version.minor() == 2 && g.memory == quantity('4096Mi'))"),
            "true");
  EXPECT_EQ(outcome("has(self['other.example.com'].version)"), "false");
}

TEST_F(Engine, StopsPatternsThatCostLittleButTakeLong) {
  const std::string text(600'000, 'a');
  const Variable variables[] = {{"self", &kString}};
  environment_.variables = variables;
  self_ = Datum::string(text);
  const auto is_stopped = [&](const char* expression) {
    return evaluate(Program::compile(expression, environment_), kEvaluationCostLimit).exceeded_limit;
  };
  EXPECT_FALSE(is_stopped("self.matches('^[a-z]+$')"));
  EXPECT_TRUE(is_stopped("self.matches('a[ab]{999}c')"));
  EXPECT_TRUE(is_stopped("self.findAll('a')"));
}

TEST_F(Engine, BoundsHostileExpressions) {
  environment_.release = 35;
  environment_.has_bind = true;
  const auto nest = [](const char* open, const char* core, const char* close, size_t depth) {
    return concat(repeat(open, depth), core, repeat(close, depth));
  };
  const auto doubled = [&](const char* start, const char* step, const char* test) {
    return concat("cel.bind(a, ", start, ", ", nest(concat("cel.bind(a, ", step, ", ").c_str(), test, ")", 60), ")");
  };
  const std::pair<std::string, const char*> cases[] = {
      {nest("(", "true", ")", 249), "true"},
      {nest("(", "true", ")", 250), "refused"},
      {nest("1 + (", "1", ")", 124) + " > 0", "true"},
      {nest("1 + (", "1", ")", 125) + " > 0", "refused"},
      {nest("!(self.flag && ", "true", ")", 248), "true"},
      {nest("[", "self.count", "]", 248) + " != []", "true"},
      {nest("self.reals.exists(x, ", "true", ")", 240), "true"},
      {nest("[", "", "]", 40'000), "refused"},
      {"self.count" + repeat(" + 1", 240) + " == 243", "true"},
      {"1" + repeat(" + 1", 20'000) + " > 0", "refused"},
      {"true" + repeat(" && true", 12'000), "true"},
      {repeat("!", 99'000) + "true", "true"},
      {repeat(" ", 100'000) + "true", "refused"},
      {"optional.of(1)" + repeat(".optMap(x, x)", 200) + ".hasValue()", "stopped"},
      {"[1]" + repeat(".map(x, {x: x})", 100) + ".size() > 0", "refused"},
      {"[1]" + repeat(concat(".map(x, ", nest("[", "x", "]", 200), ")"), 100) + ".size() > 0", "refused"},
      {nest("self.ints.all(x, ", "true", ")", 30), "stopped"},
      {doubled("[1]", "a + a", "a.size() > 0"), "stopped"},
      {doubled("dyn(1)", "dyn([a, a])", "a == a"), "stopped"},
      {doubled("dyn(1)", "dyn([a, a])", "'%s'.format([a]) == ''"), "stopped"},
      {doubled("'ab'", "a.replace('', a)", "a == ''"), "stopped"},
      {"lists.range(9223372036854775807).size() > 0", "stopped"},
      {"quantity('1e2000000000').add(1).isInteger()", "false"},
      {"self.text.matches('((a{1000}){1000}){1000}')", "refused"},
  };
  run_on_small_stack([&] {
    for (const auto& [expression, expected] : cases)
      EXPECT_EQ(outcome(expression), expected) << expression.substr(0, 90);
  });
}

}  // namespace
}  // namespace kubelith::cel
