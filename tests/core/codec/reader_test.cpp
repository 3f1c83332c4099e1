#include "core/codec/reader.h"

#include <gtest/gtest.h>

#include <string>

#include "core/codec/writer.h"

namespace kubelith {
namespace {

using namespace std::string_literals;

std::string at(const char* rule, Position position) {
  return rule + ("@" + std::to_string(position.line)) + ":" + std::to_string(position.column);
}

// Each document as JSON and then its notices, and each error, with spaces between them.
std::string transcript(Reader& reader) {
  std::string out;
  for (;; out += ' ') {
    try {
      const std::shared_ptr<Document> document = reader.next();
      if (!document) return out.substr(0, out.size() - 1);
      write_json(out, document->root);
      for (const Notice& notice : document->notices) out += notice.is_error ? "+error" : "+warning";
    } catch (const ReadError& error) {
      out += at(error.rule, error.position);
    }
  }
}

std::string transcript(std::string_view text, InputMode mode = InputMode::Kubectl, StreamPlace place = {}) {
  Reader reader(text, nullptr, mode, schema::kAnyType, place);
  return transcript(reader);
}

std::string repeat(const std::string& text, size_t times) {
  std::string out;
  while (times-- > 0) out += text;
  return out;
}

struct Case {
  std::string input;
  std::string kubectl;
  std::string server;  // if it differs
};

void expect_all(std::initializer_list<Case> cases) {
  for (const Case& row : cases) {
    SCOPED_TRACE(row.input.substr(0, 200));
    EXPECT_EQ(transcript(row.input), row.kubectl);
    EXPECT_EQ(transcript(row.input, InputMode::Server), row.server.empty() ? row.kubectl : row.server);
  }
}

TEST(Reader, Scalars) {
  expect_all({
      {"[y, Yes, ON, n, Off, FALSE, yEs, t, 'no']", R"([true,true,true,false,false,false,"yEs","t","no"])"},
      {"[~, Null, NULL, nULL, None]", R"([null,null,null,"nULL","None"])"},
      {"[0644, 0o17, -0x1F, 0b11, 0b-11, 1__0, _1, +1, 08, 0x]", R"([420,15,-31,3,-3,10,"_1",1,8,"0x"])"},
      {"[1.10, 1., .5, 1e3, 1_0.5, ._5, 1e, ., 1.2.3, -inf]", R"([1.1,1,0.5,1000,10.5,"._5","1e",".","1.2.3","-inf"])"},
      {"[1e400, 1e-400, -9223372036854775808]", R"(["1e400",0,-9223372036854775808])"},
      {"[1:30, 2024-01-02, <<, =]", R"(["1:30","2024-01-02","<<","="])"},
      {"[!!str 1, !!int '5', !!float 1, ! 12, !Ref on, !!binary aGk=]", R"(["1",5,1,"12","on","hi"])"},
      {"[!!int x]", "yaml-value@1:2"},
      {"a: -.inf", "yaml-value@1:4"},
      {"a: |\n  x", R"({"a":"x\n"})", R"({"a":"x"})"},
  });
}

TEST(Reader, Keys) {
  expect_all({
      {"{0x10: a, on: b, 1.10: c, 16777217.0: d, .inf: e}",
       R"({"16":"a","true":"b","1.1":"c","1.6777216e+07":"d",".inf":"e"})"},
      {"~: a", "yaml-value@1:1"},
      {"? [a]\n: b", "yaml-value@1:3"},
      {"yes: a\non: b", R"({"true":"b"}+warning)", R"({"true":"b"}+error)"},
  });
}

TEST(Reader, AliasesAndMerges) {
  expect_all({
      {"a: &x [1]\nb: *x\nc: &x k\n*x : 2", R"({"a":[1],"b":[1],"c":"k","k":2})"},
      {"<<: {a: 1}\na: 2", R"({"a":2})", R"({"a":2}+error)"},
      {"a: 2\n<<: {a: 1}", R"({"a":1})", R"({"a":1}+error)"},
      {"<<: [{a: 1}, {a: 2}]", R"({"a":1})", R"({"a":1}+error)"},
      {"<<: {}\na: 1\na: 2", R"({"a":2}+warning)", R"({"a":2}+error)"},
      {"'<<': {a: 1}", R"({"<<":{"a":1}})"},
      {"<<: x", "yaml-value@1:1"},
      {"a: *x", "yaml-alias@1:4"},
      {"a: &x [*x]", "yaml-alias@1:8"},
  });
}

TEST(Reader, Limits) {
  const std::string list = "a: &a [" + repeat("x,", 1000) + "]\nb: [";
  EXPECT_TRUE(transcript(list + repeat("*a,", 100) + "]").starts_with("{"));
  EXPECT_TRUE(transcript(list + repeat("*a,", 120) + "]").starts_with("yaml-alias@2:"));
  EXPECT_TRUE(
      transcript("a: &a " + repeat("x", 1 << 20) + "\nb: [" + repeat("*a,", 65) + "]").starts_with("yaml-alias@2:"));
  EXPECT_EQ(transcript(repeat("- ", 1000) + "1"), repeat("[", 1000) + "1" + repeat("]", 1000));
  EXPECT_EQ(transcript(repeat("- ", 100'000)), "too-deep@1:2001");
}

TEST(Reader, Streams) {
  expect_all({
      {"# nothing\n", ""},
      {"---\na: 1\n--- # c\n---\nnull\n---\nb: 2\n---\n", R"({"a":1} {"b":2})", R"({"a":1}+warning)"},
      {"a: 1\n---\n", R"({"a":1})"},
      {"a: 1\n---\nb: 'x\n---\nc: 3", R"({"a":1} yaml-syntax@3:4)", R"({"a":1}+warning)"},
      {"--- {a: 1}", "yaml-syntax@1:4", R"({"a":1})"},
      {"%YAML 1.1\n---\na: 1", "yaml-syntax@2:1", R"({"a":1})"},
      {R"({"a":1}{"b":2})", R"({"a":1} {"b":2})", "json-syntax@1:8"},
      {"{\"a\":1}\n---\nb: 2\nc: *x", R"({"a":1} yaml-alias@4:4)", "json-syntax@2:1"},
      {R"({"a":010,})", R"({"a":8})", "json-syntax@1:6"},
      {"{a: 1}", R"({"a":1})"},
      {"{\"a\":1}\n{\"b\":]}\n{\"c\":3}\n", R"({"a":1} json-syntax@2:6 {"c":3})", "json-syntax@2:1"},
  });
}

TEST(Reader, RefusesWhatKubernetesWouldLose) {
  expect_all({
      {"a: 1\n...\nb: 2\n", "lost-input@3:1"},
      {"  a: 1\nb: 2\n", "lost-input@2:1"},
      {"kind: A\nmetadata: {}\nkind: B\nmetadata: {}\n", "lost-input@3:1"},
      {"a: 1\r---\rb: 2\r", "lost-input@2:1", R"({"a":1}+warning)"},
  });
}

TEST(Reader, Encodings) {
  expect_all({
      {"\xEF\xBB\xBFk: 1", R"({"k":1})"},
      {"\xEF\xBB\xBF{\"k\":1}", R"({"k":1})", "encoding@1:1"},
      {"\xFF\xFEk\0:\0 \0=\xD8\0\xDE"s, "{\"k\":\"\U0001F600\"}"},
      {"\xFE\xFF\0k\0:\0 \0\xE9"s, "{\"k\":\"\u00E9\"}"},
      {"\xFF\xFEk\0\n\0=\xD8"s, "encoding@2:1"},
      {"k\0:\0"s, "encoding@1:2"},
      {"a: 1\nb: 2 # caf\xE9\n", "encoding@2:11"},
  });
}

TEST(Reader, NamesCommonMistakes) {
  expect_all({
      {"a:\n\tb: 1", "yaml-syntax@2:1"},
      {"a: \"\u00E9\\\\/\"\nb: \"\u00E9\\/\"", "yaml-syntax@2:6"},
      {"a: [http://h/?q]", "yaml-syntax@1:5"},
      {"a: 1\nb: {{ .Values.b }}", "helm-template@2:4"},
      {"{{- if .Values.on }}\na: 1", "helm-template@1:1"},
      {"a:\n  b: 1\n  {{- include \"x\" . }}\nc: 2", "helm-template@3:3"},
      {"a: '{{ $labels.x }}' y", "yaml-syntax@1:22"},
  });
}

TEST(Reader, KnowsWhereValuesStand) {
  Reader reader("a: 1\n---\n# c\n\u00E9:   [x, yy]\n", nullptr, InputMode::Kubectl);
  reader.next();
  const std::shared_ptr<Document> document = reader.next();
  EXPECT_EQ(at("", document->source.position(document->source.json.find("\"yy\""))), "@4:10");
}

TEST(Reader, ReadsPiecesAsItReadsTheWhole) {
  for (const std::string& text : {repeat("a: |\n  ---\n---\n", 9) + "b: *x", repeat("{\"a\":[\n{},\n{}]}\n", 9) + "{]",
                                  repeat("{\"a\":1}\n---\n", 9) + "b: *x"}) {
    std::string joined;
    StreamPlace place;
    int pieces = 0;
    for (std::string_view rest = text; !rest.empty(); ++pieces) {
      const StreamCut cut = find_cut(rest, place, 20);
      joined += transcript(rest.substr(0, cut.size), InputMode::Kubectl, place) + " ";
      rest.remove_prefix(cut.size);
      place = cut.next;
    }
    EXPECT_GT(pieces, 3);
    EXPECT_TRUE(may_hold_cut(text));
    EXPECT_EQ(joined, transcript(text) + " ");
  }
}

TEST(Reader, ReopenedReadsAsANewOne) {
  const std::string texts[] = {"",
                               "a: &x 1\n---\nb: *x\n",
                               "b: *x\n",
                               "{\"a\":1}\n{b: 2}\n",
                               "{\"a\":[1,{\"b\":",
                               "{\"a\":1,\"a\":2}\n{}\n",
                               "a:\n  - b: [\n",
                               "\xFF\xFE"
                               "a\0:\0 \0b\0"s,
                               repeat("[", 2000)};
  for (const std::string& first : texts) {
    for (const std::string& second : texts) {
      Reader reader(first, nullptr, InputMode::Kubectl);
      transcript(reader);
      reader.reopen(second, nullptr);
      EXPECT_EQ(transcript(reader), transcript(second)) << first << " and then " << second;
    }
  }
}

TEST(Reader, FindsASeparatorAtAnyOffset) {
  for (size_t length = 1; length < 70; ++length) {
    const std::string word(length, 'x');
    EXPECT_EQ(transcript("a: " + word + "\n\n\nb: ---\n---\n# A comment that is long enough.\nc: .inf\n"),
              R"({"a":")" + word + R"(","b":"---"} yaml-value@7:4)");
  }
}

TEST(Reader, SeesNoCutInOneList) {
  EXPECT_FALSE(may_hold_cut("{\n  \"items\": [\n    {},\n    {}\n  ]\n}\n"));
  EXPECT_FALSE(may_hold_cut("---\nitems:\n- a: |\n    ---\n- b: 1\n"));
}

TEST(Reader, KeepsTogetherWhatKubectlMayReadAsYaml) {
  for (const std::string_view text : {"{\"a\":1}\n{b: 2}\n", "{\"a\":1,}\n{}\n", "{}\n{\"a\":1,}\n{}\n"})
    EXPECT_EQ(find_cut(text, {}, 1).size, text.size()) << text;
  const std::string dump = "{\"a\":\"" + std::string(kMaxObjectBytes, 'x') + "\"}\n";
  EXPECT_EQ(find_cut(dump + dump, {}, 1).size, dump.size());
}

}  // namespace
}  // namespace kubelith
