#include "core/codec/writer.h"

#include <gtest/gtest.h>

#include <random>

#include "core/codec/json_reader.h"
#include "core/codec/reader.h"

namespace kubelith {
namespace {

std::string as_yaml(std::string_view json) {
  Arena arena;
  std::string out;
  write_yaml(out, read_json(arena, json));
  return out;
}

TEST(Writer, JsonKeepsWhatWasWritten) {
  const std::string json = R"({"apiVersion":"v1","kind":"Pod","metadata":{"labels":null,"managedFields":)"
                           R"([{"fieldsV1":{"f:a":{}}}]},"odd":[1.10,1e3,"\n",{},[]]})";
  std::string indented;
  write_json(indented, Reader(json, nullptr, InputMode::Server).next()->root, 2);
  EXPECT_TRUE(indented.starts_with("{\n  \"apiVersion\": \"v1\",\n"));
  std::string compact;
  write_json(compact, Reader(indented, nullptr, InputMode::Server).next()->root);
  EXPECT_EQ(compact, json);
}

TEST(Writer, YamlIsInBlockStyle) {
  EXPECT_EQ(as_yaml(R"({"a":[{"b":"x\ny\n","c":{}},["--flag",1e3]],"d":{"e":null,"f":"100m"}})"),
            "a:\n- b: |\n    x\n    y\n  c: {}\n- - --flag\n  - 1.0e+3\nd:\n  e: null\n  f: 100m\n");
}

TEST(Writer, YamlQuotesWhatAnyReaderWouldMistake) {
  for (const std::string text : {"1.10", "no", "Y", "010", "0o7", "1e3", "1:30", "2024-01-02", "~", "", "<<", "=",
                                 ".inf", "a: b", "a #b", "-", "---", "*a", " a"}) {
    EXPECT_EQ(as_yaml('"' + text + '"'), '"' + text + "\"\n");
  }
}

TEST(Writer, YamlReadsBackTheSame) {
  const std::string parts[] = {"a",  " ",      "\n",     "\t",     ":",      "#",    "-",  "\"", "\\",
                               "\r", "\u0085", "\u2028", "\uFEFF", "\u00E9", "\x7F", "on", "1",  std::string(600, 'k')};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs must repeat
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t count = random() % 6; count > 0; --count) text += parts[random() % std::size(parts)];
    Arena arena;
    const Value string = Value::string(arena, text);
    const Entry entry{string, string};
    const Value items[] = {Value::map(arena, {&entry, 1}), string};
    const Value list = Value::list(arena, items);
    std::string yaml;
    write_yaml(yaml, list);
    ASSERT_TRUE(equal(Reader(yaml, nullptr, InputMode::Kubectl).next()->root, list)) << yaml;
  }
}

TEST(Writer, SizeIsThatOfKubectlsRequest) {
  Arena arena;
  EXPECT_EQ(json_size(read_json(arena, R"({ "a": ["<\n\u2028", 1.0, -12, true, null, {}] })")),
            std::string_view(R"({"a":["\u003c\n\u2028",1,-12,true,null,{}]})").size());
}

}  // namespace
}  // namespace kubelith
