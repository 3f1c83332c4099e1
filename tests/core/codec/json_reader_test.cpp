#include "core/codec/json_reader.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/codec/writer.h"

namespace kubelith {
namespace {

std::unique_ptr<Document> read_first(std::string_view text, InputMode mode = InputMode::Kubectl) {
  JsonReader reader;
  reader.open(text);
  auto document = std::make_unique<Document>();
  document->mode = mode;
  EXPECT_TRUE(reader.next(*document));
  return document;
}

std::string written(Value value) {
  std::string json;
  write_json(json, value);
  return json;
}

std::string failure(std::string_view text) {
  try {
    read_first(text);
  } catch (const ReadError& error) {
    return concat(error.rule, ' ', error.position.line, ':', error.position.column);
  }
  return "read";
}

std::string kinds(std::string_view text) {
  const auto document = read_first(text);
  std::string names;
  for (const Object& object : document->objects)
    names += concat(object.kind, object.value.is(Value::Kind::Record) ? "+" : "-");
  return names;
}

TEST(JsonReader, NamesTheCauseAndPlaceOfAFault) {
  const std::pair<std::string, const char*> cases[] = {
      {"{\"a\": 1,\n}", "json-syntax 2:1"},
      {R"({"a" 1})", "json-syntax 1:6"},
      {R"({"a": [1 2]})", "json-syntax 1:10"},
      {R"({"a": 01})", "json-syntax 1:7"},
      {R"({"a": truth})", "json-syntax 1:7"},
      {R"({"é": "\x"})", "json-syntax 1:8"},
      {"{\"a\": \"b\n\"}", "json-syntax 1:9"},
      {R"({"a": "b)", "json-syntax 1:7"},
      {"{\"a\": [\n", "json-syntax 1:8"},
      {"{\n\"a\": \"\xff\"}", "encoding 2:7"},
      {R"({"a": 1e400})", "number-too-large 1:7"},
      {std::string(1001, '[') + std::string(1001, ']'), "too-deep 1:1001"},
      {std::string(1000, '[') + std::string(1000, ']'), "read"},
      {R"({"apiVersion":"v1","kind":"Pod","metadata":{"managedFields":[{"fieldsV1":{"a":{]}}]}})", "json-syntax 1:80"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(failure(text), expected) << text;
}

TEST(JsonReader, ChecksTheEscapesOfWhatItKeepsAsText) {
  const std::string head = R"({"apiVersion":"v1","kind":"Pod","metadata":{"managedFields":[{"fieldsV1":{"\"a":")";
  for (const size_t least : {0, 32 << 10}) {
    for (size_t size = least; size < least + 80; ++size) {
      const std::string before = head + std::string(size, 'x');
      const std::string fault = concat("json-syntax 1:", before.size() + 1);
      const std::string after = concat(R"(","b":")", std::string(80, 'y'), R"("}}]}})");
      EXPECT_EQ(failure(concat(before, R"(\"\\\n\u00e9\\)", after)), "read") << size;
      EXPECT_EQ(failure(concat(before, R"(\q)", after)), fault) << size;
      EXPECT_EQ(failure(concat(before, R"(\u12)", after)), fault) << size;
      EXPECT_EQ(failure(concat(before, R"(\q" "no comma")", after)), fault) << size;
    }
  }
}

TEST(JsonReader, KeepsWhatDoesNotFitTheSchema) {
  constexpr std::string_view kPod =
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":7,"labels":null},"spec":{"containers":{},"new":[1.50,12345678901234567890]}})";
  const auto document = read_first(kPod);
  EXPECT_TRUE(document->root.is(Value::Kind::Record));
  EXPECT_EQ(written(document->root), kPod);
}

TEST(JsonReader, FindsTheKindOfEveryObject) {
  EXPECT_EQ(kinds(R"({"data":{"kind":"x"},"kind":"Secret","apiVersion":"v1"})"), "Secret+");
  EXPECT_EQ(kinds(R"({"kind":"Pod","apiVersion":"v1","kind":"Node"})"), "Node+");
  EXPECT_EQ(kinds(R"({"apiVersion":"v1","items":[{},{"kind":"Node"}],"kind":"PodList"})"), "Pod+Node+");
  EXPECT_EQ(kinds(R"({"apiVersion":"v1","kind":"List","items":[{"apiVersion":"a/v1","kind":"BList","items":[{}]},1]})"),
            "B--");
  EXPECT_EQ(kinds(R"({"apiVersion":"v1","kind":"List","items":[]})"), "");
  EXPECT_EQ(kinds(R"({"apiVersion":"v1","kind":"List","itmes":[{}]})"), "List+");
  EXPECT_EQ(kinds(R"({"apiVersion":"a/v1","kind":"AllowList","spec":{}})"), "AllowList-");
}

TEST(JsonReader, TheLastOfARepeatedKeyWins) {
  for (const int others : {0, 40}) {
    std::string text = R"({"a":1,)";
    for (int i = 0; i < others; ++i) text += concat("\"k", i, "\":0,");
    text += R"("a":2,"a":3})";
    const auto document = read_first(text, InputMode::Server);
    EXPECT_EQ(document->root.get("a").as_int(), 3);
    EXPECT_EQ(document->root.entries().size(), others + 1U);
    ASSERT_EQ(document->notices.size(), 2U);
    EXPECT_TRUE(document->notices[0].is_error);
    EXPECT_FALSE(read_first(text)->notices.at(0).is_error);
  }
}

TEST(JsonReader, ReadsTheSameWhereverAWindowEnds) {
  constexpr std::string_view kTail = R"("a\"b":["é\\",-12.5,true,{"c":"\n"}],"kind":"K","apiVersion":"g/v1"})";
  for (size_t padding = (32 << 10) - 90; padding < (32 << 10); ++padding) {
    const std::string text = concat(R"({"pad":")", std::string(padding, '.'), "\",", kTail);
    const auto document = read_first(text);
    ASSERT_EQ(written(document->root), text);
    ASSERT_EQ(document->objects.at(0).kind, "K");
  }
}

TEST(JsonReader, ReadsNothingPastTheText) {
  const auto page = static_cast<size_t>(getpagesize());
  char* const pages =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  const std::string_view whole = R"({"é€😀":[true,false,null,-1.5e+3,12345678901234567,"\"\ud83d\ude00"],"kind":"K"})";
  for (size_t size = 1; size <= whole.size(); ++size) {
    char* const text = pages + page - size;
    whole.copy(text, size);
    EXPECT_EQ(failure({text, size}) == "read", size == whole.size()) << size;
  }
  munmap(pages, 2 * page);
}

TEST(JsonReader, AFaultDoesNotSpoilTheValuesBeforeIt) {
  JsonReader reader;
  reader.open("{\"a\":1}\n  {\"a\":2}\n{\"a\":\"\xc3\"}");
  Document documents[3];
  ASSERT_TRUE(reader.next(documents[0]));
  ASSERT_TRUE(reader.next(documents[1]));
  EXPECT_EQ(documents[1].source.position(1).line, 2U);
  EXPECT_EQ(documents[1].source.position(1).column, 4U);
  EXPECT_THROW(reader.next(documents[2]), ReadError);
}

}  // namespace
}  // namespace kubelith
