#include "core/json_schema/json_schema.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "core/base/formats.h"
#include "core/base/percent.h"
#include "core/base/text.h"
#include "core/codec/json_reader.h"
#include "core/codec/writer.h"
#include "core/crd/values.h"
#include "core/document/document.h"
#include "core/schema/feature_gates.h"

namespace kubelith::json_schema {
namespace {

// A JSON Schema is compiled to the nodes of a CRD's schema, which the same code then matches.
using namespace crd;
using Kind = Value::Kind;

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMostFiles = 1000;
// Of schemas that apply to the same value, one through another. With the depth of values, it bounds the matcher's
// stack.
constexpr int kLongestChain = 12;

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument(why); }

Value at_pointer(Value value, std::string_view pointer) {
  const std::string decoded = percent_decoded(pointer);
  const std::vector<std::string_view> steps = split(decoded, '/');
  for (const std::string_view step : std::span(steps).subspan(1)) {
    std::string name;
    for (size_t i = 0; i < step.size(); ++i) name += step[i] != '~' ? step[i] : step.substr(++i, 1) == "1" ? '/' : '~';
    const auto index = static_cast<uint64_t>(parse_int64(name).value_or(-1));
    value = index < value.items().size() ? value.items()[index] : value.get(name);
  }
  return steps[0].empty() ? value : Value();
}

// `reference` as seen from the file at `base`. A schema on the web cannot lead to a local file.
std::string resolve_location(std::string_view base, std::string_view reference) {
  if (reference.empty()) return std::string(base);
  if (reference.starts_with("http://") || reference.starts_with("https://")) return std::string(reference);
  const size_t scheme = base.starts_with("http") ? base.find("://") : kNone;
  if (reference.starts_with("file:") && scheme == kNone) return std::string(reference);
  const size_t path = scheme == kNone ? 0 : std::min(base.find('/', scheme + 3), base.size());
  const std::string_view folder = reference.starts_with('/') ? "" : base.substr(path, base.rfind('/') + 1 - path);
  const std::string joined = concat(folder, reference);
  std::vector<std::string_view> names;
  for (const std::string_view name : split(joined, '/')) {
    if (name == ".." && !names.empty() && !names.back().empty() && names.back() != "..") {
      names.pop_back();
    } else if (name != ".") {
      names.push_back(name);
    }
  }
  return concat(base.substr(0, path), join(names, "/"));
}

bool is_duration(std::string_view text) {
  const bool is_iso = text.size() > 2 && text[0] == 'P' && text.find_first_not_of("0123456789YMWDTHS", 1) == kNone &&
                      is_ascii_letter(text.back()) && text.back() != 'T';
  return is_iso || find_format("duration", kNewestRelease)->matches(text);
}

uint8_t type_bit(Value name) {
  constexpr std::string_view kNames[] = {"string", "integer", "number", "boolean", "array", "object", "null"};
  const auto* found = std::find(std::begin(kNames), std::end(kNames), name.as_string());
  if (found == std::end(kNames)) refuse(concat(quote(name.as_string()), " is not a type"));
  return 1 << (found - kNames);
}

}  // namespace

// Works from a queue, since references can chain without end.
class JsonSchema::Compiler {
 public:
  Compiler(JsonSchema& schema, const Fetch& fetch) : schema_(schema), fetch_(fetch) {}

  const Node* compile(const std::string& location) {
    file_ = &open(location);
    const Node* root = node_for(file_->second);
    for (; !queue_.empty(); queue_.pop_front()) {
      file_ = queue_.front().file;
      fill(*queue_.front().node, queue_.front().source);
    }
    for (const Node& node : schema_.nodes_) chain_length(node, 0);
    return root;
  }

 private:
  using File = std::pair<const std::string, Value>;
  struct Pending {
    Node* node;
    Value source;
    const File* file;
  };

  const File& open(const std::string& location) {
    const auto [file, is_new] = files_.try_emplace(location);
    if (files_.size() > kMostFiles) refuse("its references lead to over 1,000 files");
    if (is_new) file->second = read_json(schema_.arena_, schema_.arena_.copy(fetch_(location)));
    return *file;
  }

  Node& new_node() {
    Node& node = schema_.nodes_.emplace_back();
    node.json_schema = &schema_.keywords_.emplace_back();
    return node;
  }

  const Node* node_for(Value source) {
    if (source.is(Kind::Bool)) return source.as_bool() ? &new_node() : negated(&new_node());
    if (!source.is(Kind::Map)) refuse(concat("a schema is an object, not ", describe(source.kind())));
    Node*& node = nodes_[source.entries().data()];
    if (node == nullptr) queue_.push_back({node = &new_node(), source, file_});
    return node;
  }

  const Node* optional_node(Value source) { return source.is_absent() ? nullptr : node_for(source); }

  std::vector<const Node*> nodes_for(Value list) {
    std::vector<const Node*> nodes;
    for (const Value source : list.items()) nodes.push_back(node_for(source));
    return nodes;
  }

  const Node* referenced(std::string_view reference) {
    const size_t hash = std::min(reference.find('#'), reference.size());
    const File* from = file_;
    file_ = &open(resolve_location(from->first, reference.substr(0, hash)));
    const Value target = at_pointer(file_->second, reference.substr(std::min(hash + 1, reference.size())));
    if (target.is_absent()) refuse(concat("nothing is at the reference ", quote(reference)));
    const Node* node = node_for(target);
    file_ = from;
    return node;
  }

  const Node* negated(const Node* schema) {
    Node& node = new_node();
    node.negation = schema;
    return &node;
  }

  // What matches `condition` must match `consequence`.
  void add_implication(Node& node, const Node* condition, const Node* consequence) {
    if (consequence == nullptr) return;
    Node& either = new_node();
    either.any_of = {consequence, negated(condition)};
    node.all_of.push_back(&either);
  }

  const Pattern* pattern_for(std::string_view source) {
    if (const auto known = schema_.patterns_.find(source); known != schema_.patterns_.end()) return &known->second;
    std::string problem;
    const std::optional<Pattern> pattern = Pattern::compile(source, kOldestRelease, &problem);
    if (!pattern) refuse(concat("the pattern ", quote(source), " does not compile: ", problem));
    return &schema_.patterns_.emplace(source, *pattern).first->second;
  }

  void fill(Node& node, Value source) {
    if (const Value reference = source.get("$ref"); reference.is(Kind::String)) {
      node.all_of.push_back(referenced(reference.as_string()));
      // Before draft 2019-09, whatever stands beside a reference is ignored.
      if (file_->second.get("$schema").as_string().find("/draft/20") == kNone) return;
    }
    for (const std::string_view keyword :
         {"unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"}) {
      if (!source.get(keyword).is_absent()) refuse(concat("kubelith does not know the keyword ", keyword));
    }
    fill_scalar_keywords(node, source);
    fill_list_keywords(node, source);
    fill_object_keywords(node, source);
    for (const Node* part : nodes_for(source.get("allOf"))) node.all_of.push_back(part);
    node.any_of = nodes_for(source.get("anyOf"));
    node.one_of = nodes_for(source.get("oneOf"));
    node.negation = optional_node(source.get("not"));
    if (const Node* condition = optional_node(source.get("if"))) {
      add_implication(node, condition, optional_node(source.get("then")));
      add_implication(node, negated(condition), optional_node(source.get("else")));
    }
  }

  static SizeRange size_range(Value least, Value most) {
    return {least.as_int(), most.is(Kind::Int) ? most.as_int() : INT64_MAX};
  }

  // `exclusive` is a flag in draft 4, and a limit of its own since. `side` is -1 for a minimum.
  static std::optional<Bound> bound(Value limit, Value exclusive, int side) {
    const bool is_own_limit = exclusive.is(Kind::Int) || exclusive.is(Kind::Double);
    if (is_own_limit && (limit.is_absent() || side * exclusive.as_double() <= side * limit.as_double())) {
      return Bound{exclusive.as_double(), true};
    }
    return limit.is_absent() ? std::nullopt : std::optional(Bound{limit.as_double(), exclusive.as_bool()});
  }

  void fill_scalar_keywords(Node& node, Value source) {
    const Value type = source.get("type");
    if (type.is(Kind::String)) node.types = type_bit(type);
    for (const Value name : type.items()) node.types |= type_bit(name);
    node.nullable = (node.types & kNoSuchType) != 0;
    node.allowed_values = source.get("enum").items();
    if (const Entry* constant = source.find("const")) node.allowed_values = {&constant->value, 1};
    node.length = size_range(source.get("minLength"), source.get("maxLength"));
    if (const Value pattern = source.get("pattern"); pattern.is(Kind::String))
      node.pattern = pattern_for(pattern.as_string());
    node.minimum = bound(source.get("minimum"), source.get("exclusiveMinimum"), -1);
    node.maximum = bound(source.get("maximum"), source.get("exclusiveMaximum"), 1);
    if (const Value factor = source.get("multipleOf"); !factor.is_absent()) node.multiple_of = factor.as_double();

    // Of the formats that the API server knows, these are the ones that JSON Schema has too.
    constexpr std::string_view kFormats[] = {"date", "date-time", "duration", "email", "hostname",
                                             "ipv4", "ipv6",      "uri",      "uuid"};
    const std::string_view format = source.get("format").as_string();
    if (std::find(std::begin(kFormats), std::end(kFormats), format) == std::end(kFormats)) return;
    node.format = format;
    const StringFormat& known = *find_format(format, kNewestRelease);
    node.matches_format = format == "duration" ? is_duration : known.matches;
    node.format_expectation = known.expectation;
  }

  void fill_list_keywords(Node& node, Value source) {
    node.item_count = size_range(source.get("minItems"), source.get("maxItems"));
    node.json_schema->has_unique_items = source.get("uniqueItems").as_bool();
    const Value items = source.get("items");
    node.json_schema->first_items = nodes_for(items.is(Kind::List) ? items : source.get("prefixItems"));
    node.json_schema->other_items = optional_node(items.is(Kind::List) ? source.get("additionalItems") : items);
    if (const Node* wanted = optional_node(source.get("contains"))) {
      Node& lacking = new_node();
      lacking.types = kArray;
      lacking.items = negated(wanted);
      node.all_of.push_back(negated(&lacking));
    }
  }

  void fill_object_keywords(Node& node, Value source) {
    node.member_count = size_range(source.get("minProperties"), source.get("maxProperties"));
    node.required = source.get("required").items();
    for (const Entry& entry : source.get("properties").entries()) {
      node.properties.push_back({entry.key.as_string(), node_for(entry.value)});
    }
    node.sort_properties();
    for (const Entry& entry : source.get("patternProperties").entries()) {
      node.json_schema->pattern_properties.push_back({pattern_for(entry.key.as_string()), node_for(entry.value)});
    }
    const Value additional = source.get("additionalProperties");
    node.json_schema->forbids_other_members = additional.is(Kind::Bool) && !additional.as_bool();
    if (!additional.is(Kind::Bool)) node.json_schema->other_members = optional_node(additional);
    node.json_schema->keys = optional_node(source.get("propertyNames"));
    for (const std::string_view keyword : {"dependencies", "dependentRequired", "dependentSchemas"}) {
      for (const Entry& entry : source.get(keyword).entries()) {
        const Node* needed = entry.value.is(Kind::List) ? requiring(entry.value.items()) : node_for(entry.value);
        add_implication(node, requiring({&entry.key, 1}), needed);
      }
    }
  }

  const Node* requiring(std::span<const Value> keys) {
    Node& node = new_node();
    node.types = kObject;
    node.required = keys;
    return &node;
  }

  int chain_length(const Node& node, int before) {
    int length = 0;
    if (const auto known = chain_lengths_.find(&node); known != chain_lengths_.end()) {
      length = known->second;
    } else if (before <= kLongestChain) {
      for (const auto* parts : {&node.all_of, &node.any_of, &node.one_of}) {
        for (const Node* part : *parts) length = std::max(length, 1 + chain_length(*part, before + 1));
      }
      if (node.negation != nullptr) length = std::max(length, 1 + chain_length(*node.negation, before + 1));
      chain_lengths_[&node] = length;
    }
    if (before + length > kLongestChain)
      refuse("its references go round in a circle, or through over 12 schemas for one value");
    return length;
  }

  JsonSchema& schema_;
  const Fetch& fetch_;
  std::map<std::string, Value> files_;
  const File* file_ = nullptr;
  std::unordered_map<const Entry*, Node*> nodes_;
  std::deque<Pending> queue_;
  std::unordered_map<const Node*, int> chain_lengths_;
};

JsonSchema::JsonSchema(const std::string& location, const Fetch& fetch) {
  root_ = Compiler(*this, fetch).compile(location);
}

std::vector<Finding> JsonSchema::check(Value object) const {
  Arena arena;
  std::string json;
  // The matcher knows no records, which is what a built-in kind of another release is read into.
  if (object.is(Kind::Record)) {
    write_json(json, object);
    object = read_json(arena, json);
  }
  const std::vector<Failure> failures = match(arena, *root_, View(&object));
  if (failures.empty()) return {};
  // A checker works out the paths. With no text to search, it finds no positions.
  const FeatureGates gates(kNewestRelease);
  const Document no_document;
  const Object no_text;
  Report report;
  Checker checker(kNewestRelease, gates, arena, no_document, no_text, &report);
  checker.set_root(&object);
  for (const Failure& failure : failures)
    checker.report(Path(failure.at).as(failure.path), failure.reason, failure.rule, failure.message);
  return std::move(report.errors);
}

}  // namespace kubelith::json_schema
