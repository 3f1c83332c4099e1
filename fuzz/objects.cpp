// Structure-aware: the input picks a release and a valid object, and then edits the object along its schema, so that
// nearly every run gets past the decoder to the rules. Each result is judged as a create and as an update.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "core/codec/reader.h"
#include "core/codec/writer.h"
#include "core/pipeline/validator.h"

namespace {

using namespace kubelith;
using schema::Shape;
using schema::TypeId;

// The valid objects to start from, and values that are worth trying.
struct Stock {
  Stock() {
    for (const char* name : {"data/coverage.jsonl", "data/prerelease.jsonl"}) {
      for (const auto& document : load(name)) objects.push_back(document);
    }
    for (const auto& document : objects) collect("", document->root);
    word_lists = load("differential/words.json").front();
    collect("", word_lists->root);
    for (Release release = kOldestRelease; release <= kNewestRelease; ++release) {
      validators.push_back(std::make_unique<Validator>(ValidatorOptions{release}));
      validators.push_back(
          std::make_unique<Validator>(ValidatorOptions{release, {{"AllAlpha", true}, {"AllBeta", true}}}));
    }
  }

  static std::vector<std::shared_ptr<Document>> load(const std::string& name) {
    std::ostringstream file;
    file << std::ifstream(std::filesystem::path(__FILE__).parent_path() / "../tests" / name).rdbuf();
    const auto text = std::make_shared<std::string>(file.str());
    std::vector<std::shared_ptr<Document>> documents;
    for (Reader reader(*text, text, InputMode::Kubectl); auto document = reader.next();) documents.push_back(document);
    return documents;
  }

  void collect(std::string_view field, Value value) {
    if (value.is(Value::Kind::String)) words.push_back(value);
    if (!field.empty()) by_field[field].push_back(value);
    for (const Value item : value.items()) collect("", item);
    value.for_each_member([&](std::string_view name, Value member) { collect(name, member); });
  }

  std::vector<std::shared_ptr<Document>> objects;
  std::shared_ptr<Document> word_lists;
  std::vector<Value> words;
  std::map<std::string_view, std::vector<Value>> by_field;
  std::vector<std::unique_ptr<Validator>> validators;
};

class Mutator {
 public:
  Mutator(const Stock& stock, FuzzedDataProvider& input, Arena& arena) : stock_(stock), input_(input), arena_(arena) {}

  size_t below(size_t count) { return input_.ConsumeIntegralInRange<size_t>(0, count - 1); }

  // Changes one thing at or below `slot`, the field of this name.
  void edit(Value& slot, TypeId type_id, std::string_view name) {
    const schema::Type& type = schema::type(type_id);
    const size_t choice = below(16);
    const auto seen = stock_.by_field.find(name);
    if (choice == 0) {
      slot = name.empty() ? Value::null() : Value();
    } else if (choice == 1 && seen != stock_.by_field.end()) {
      slot = clone(arena_, seen->second[below(seen->second.size())]);
    } else if (type.shape == Shape::Record) {
      edit_record(slot, type_id);
    } else if (type.shape == Shape::Either) {
      edit(slot, choice % 2 == 0 ? type.element : type.alternative, name);
    } else if (type.shape == Shape::List) {
      edit_list(slot, type.element);
    } else if (type.shape == Shape::Map) {
      edit_map(slot, type.element);
    } else {
      slot = scalar(type.shape);
    }
  }

  void edit_record(Value& slot, TypeId type) {
    if (slot.type() != type) slot = Value::record(arena_, type);
    const std::span<const schema::Field> fields = schema::type(type).fields();
    if (fields.empty()) return;
    const size_t i = below(fields.size());
    edit(slot.fields()[i], fields[i].type, fields[i].name);
  }

 private:
  void edit_list(Value& slot, TypeId element) {
    std::vector<Value> items(slot.items().begin(), slot.items().end());
    const size_t i = below(items.size() + 1);
    if (i == items.size()) items.push_back(items.empty() ? Value::null() : clone(arena_, items.back()));
    edit(items[i], element, "");
    slot = Value::list(arena_, items);
  }

  void edit_map(Value& slot, TypeId element) {
    std::vector<Entry> entries(slot.entries().begin(), slot.entries().end());
    const size_t i = below(entries.size() + 1);
    if (i == entries.size()) {
      const Value key = word();
      if (slot.find(key.as_string()) != nullptr) return;
      entries.push_back({key, Value::null()});
    }
    edit(entries[i].value, element, "");
    slot = Value::map(arena_, entries);
  }

  Value scalar(Shape shape) {
    if (shape == Shape::Bool) return Value::boolean(input_.ConsumeBool());
    const bool is_number = shape == Shape::Int32 || shape == Shape::Int64 || shape == Shape::Double ||
                           ((shape == Shape::IntOrString || shape == Shape::Any) && input_.ConsumeBool());
    if (!is_number) return word();
    if (input_.ConsumeBool()) return Value::integer(arena_, input_.ConsumeIntegral<int8_t>());
    if (shape == Shape::Int64) return Value::integer(arena_, input_.ConsumeIntegral<int64_t>());
    return Value::integer(arena_, input_.ConsumeIntegral<int32_t>());
  }

  Value word() {
    if (input_.ConsumeBool()) return stock_.words[below(stock_.words.size())];
    std::string text = input_.ConsumeRandomLengthString(300);
    for (char& c : text) c &= 0x7f;
    return Value::string(arena_, arena_.copy(text));
  }

  const Stock& stock_;
  FuzzedDataProvider& input_;
  Arena& arena_;
};

std::shared_ptr<Document> as_document(Value value) {
  const auto text = std::make_shared<std::string>();
  write_json(*text, value);
  return Reader(*text, text, InputMode::Server).next();
}

void judge(const Validator& validator, const Document& document, const Document* previous) {
  if (document.objects.size() != 1 || (previous != nullptr && previous->objects.size() != 1)) return;
  const Subject subject{&document, document.objects.data()};
  const Subject before = previous != nullptr ? Subject{previous, previous->objects.data()} : Subject();
  Arena scratch;
  Value stored;
  const Report report = validator.dry_run(scratch, subject, before, stored);
  if (report.errors.empty() == stored.is_absent()) std::abort();
  for (const Finding& error : report.errors) {
    if (error.message.empty() || error.position.line == 0) std::abort();
  }
  // What would be stored can be written and read again.
  if (!stored.is_absent()) as_document(stored);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr int kMostEdits = 24;
  static const Stock stock;
  FuzzedDataProvider input(data, size);
  Arena arena;
  Mutator mutator(stock, input, arena);
  const Validator& validator = *stock.validators[mutator.below(stock.validators.size())];
  std::shared_ptr<Document> previous = stock.objects[mutator.below(stock.objects.size())];
  Value object = clone(arena, previous->root);
  if (!object.is(Value::Kind::Record)) return 0;
  for (int edits = 0; edits < kMostEdits && input.remaining_bytes() > 0; ++edits) {
    mutator.edit_record(object, object.type());
    if (mutator.below(8) == 1) previous = as_document(object);
  }
  const std::shared_ptr<Document> document = as_document(object);
  judge(validator, *document, nullptr);
  judge(validator, *document, previous.get());
  return 0;
}
