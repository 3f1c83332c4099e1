#include "core/crd/values.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/pattern.h"
#include "core/crd/correlation.h"
#include "core/crd/trail.h"

namespace kubelith::crd {
namespace {

using Kind = Value::Kind;

constexpr size_t kMostListedValues = 12;
constexpr size_t kBytesPerStep = 16;

bool is_number(Value value) { return value.is(Kind::Int) || value.is(Kind::Double); }

// Whole, within what a double holds exactly. The server lets a positive number be a billionth above a whole one.
bool is_nearly_whole(double number) {
  constexpr double kLargestExact = 9007199254740991.0;
  if (!(std::abs(number) <= kLargestExact)) return false;
  const double whole = std::trunc(number);
  return number == whole || (whole > 0 && (number - whole) / (number + whole) < 1e-9);
}

// As Go converts on amd64, where all that is out of range becomes the least integer.
int64_t truncate(double number) { return std::abs(number) < 0x1p63 ? static_cast<int64_t>(number) : INT64_MIN; }

uint8_t types_of(Value value) {
  switch (value.kind()) {
    case Kind::String: return kString;
    case Kind::Int: return kInteger | kNumber;
    case Kind::Double: return is_nearly_whole(value.as_double()) ? kInteger | kNumber : kNumber;
    case Kind::Bool: return kBoolean;
    case Kind::List: return kArray;
    default: return kObject;
  }
}

bool has_right_type(const Node& node, Value value) {
  if (value.is(Kind::Null)) return node.types == 0 || node.nullable;
  if ((node.types & types_of(value)) != 0) return true;
  if (node.format.empty() || node.json_schema != nullptr) return node.types == 0;
  // With a format, the server takes any string or list unless it wants a number.
  if (value.is(Kind::String) || value.is(Kind::List)) return (node.types & (kInteger | kNumber)) == 0;
  return false;
}

std::string describe_types(const Node& node) {
  static constexpr std::string_view kNames[] = {"a string",  "an integer", "a number",
                                                "a boolean", "a list",     "an object"};
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < std::size(kNames); ++bit) {
    if ((node.types >> bit & 1) != 0) names.push_back(kNames[bit]);
  }
  return names.empty() ? "of the schema's type" : join(names, " or ");
}

std::string describe_value(Value value) {
  if (value.is(Kind::String)) return quote(value.as_string());
  if (value.is(Kind::Int)) return concat(value.as_int());
  if (value.is(Kind::Double)) return format_double(value.as_double());
  if (value.is(Kind::Bool)) return value.as_bool() ? "true" : "false";
  return std::string(describe(value.kind()));
}

// The server converts the value to the Go type of each choice: a fraction is cut off, and an integer names a character.
bool is_choice(Value value, Value choice) {
  if (value.is(Kind::String)) return choice.is(Kind::String) && same_text(value.as_string(), choice.as_string());
  if (value.is(Kind::Double) && choice.is(Kind::Int)) return truncate(value.as_double()) == choice.as_int();
  if (value.is(Kind::Int) && choice.is(Kind::String)) {
    std::string character;
    append_utf8(character, static_cast<char32_t>(std::min<uint64_t>(value.as_int(), 0x110000)));
    return character == choice.as_string();
  }
  return !value.is(Kind::Null) && equal(value, choice);
}

std::string describe_choices(Value value, std::span<const Value> choices) {
  std::string text = concat(describe_value(value), " is not allowed: use ", choices.size() > 1 ? "one of " : "");
  for (size_t i = 0; i < std::min(choices.size(), kMostListedValues); ++i) {
    text += concat(i > 0 ? ", " : "", describe_value(choices[i]));
  }
  return choices.size() > kMostListedValues ? concat(text, " and ", choices.size() - kMostListedValues, " more") : text;
}

bool fits_width(const Node& node, Value number) {
  const double value = number.as_double();
  if (node.types == kNumber) return node.format != "float" || std::abs(value) <= std::numeric_limits<float>::max();
  if (!number.is(Kind::Int) && value != std::trunc(value)) return false;
  if (value >= INT32_MIN && value <= INT32_MAX) return true;
  return node.format != "int32" && (number.is(Kind::Int) || std::abs(value) < 0x1p63);
}

// Of an integer, the server cuts the fraction off the limit too.
int compare_to_limit(Value number, double limit, bool as_integers) {
  if (as_integers) return (number.as_int() > truncate(limit)) - (number.as_int() < truncate(limit));
  return (number.as_double() > limit) - (number.as_double() < limit);
}

bool is_multiple(Value number, double factor, bool as_integers) {
  if (as_integers) return truncate(factor) > 0 && number.as_int() % truncate(factor) == 0;
  return factor > 0 && is_nearly_whole(factor < 1 ? 1 / factor * number.as_double() : number.as_double() / factor);
}

class Matcher {
 public:
  Matcher(Arena& arena, uint64_t steps, size_t most_failures)
      : arena_(arena), steps_(steps), most_failures_(most_failures) {}

  uint64_t steps() const { return steps_; }

  std::vector<Failure> run(const Node& schema, View value, Value previous) {
    visit(schema, Trail(value.slot()), previous);
    if (steps_ > kMaxMatchSteps) {
      return {{value, "", Reason::TooLarge, "schema-too-costly"_rule,
               concat("matching this object to its schema takes over ", kMaxMatchSteps,
                      " steps: shorten the object, or the schema's allOf, anyOf, oneOf, enum and required")}};
    }
    return std::move(failures_);
  }

 private:
  struct Outcome {
    bool matched;
    uint64_t score;
  };

  // Here and below, `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
  // `message` is called only if the failure is kept.
  template <class Message>
  [[gnu::cold, gnu::noinline]] void fail(const Trail& at, Reason reason, Rule rule, const Message& message,
                                         bool is_unplaced = false) {
    ++failure_count_;
    if (is_recording())
      failures_.push_back({at.view(), at.text(KeyStyle::Dotted), reason, rule, message(), is_unplaced});
  }
  bool is_recording() const { return trials_ == 0 && failures_.size() <= most_failures_; }

  [[gnu::always_inline]] void visit(const Node& node, const Trail& at, Value previous) {
    if (++steps_ > kMaxMatchSteps) return;
    const size_t failed_before = failure_count_;
    const size_t kept_before = failures_.size();
    check_own_keywords(node, at);
    const Value value = at.value();
    if (value.is(Kind::Map) || value.is(Kind::List) || node.has_alternatives || node.json_schema != nullptr)
      visit_below(node, at, previous);

    if (failure_count_ > failed_before && is_unchanged(arena_, node, at.value(), previous)) [[unlikely]] {
      failure_count_ = failed_before;
      failures_.resize(kept_before);
    }
  }

  [[gnu::noinline]] void visit_below(const Node& node, const Trail& at, Value previous) {
    const Value value = at.value();
    if (value.is(Kind::Map)) visit_members(node, at, previous);
    if (value.is(Kind::List) && node.items != nullptr) visit_items(node, at, previous);
    if (node.json_schema != nullptr) visit_json_schema_children(node, at);
    if (node.json_schema != nullptr || (node.has_alternatives && !value.is(Kind::Null))) visit_alternatives(node, at);
  }

  void visit_members(const Node& node, const Trail& at, Value previous) {
    for (const Entry& entry : at.value().entries()) {
      const std::string_view name = entry.key.as_string();
      if (const Node* schema = node.member(name)) {
        // An object's own kind and apiVersion are never forgiven.
        const bool has_previous = !previous.is_absent() && !(at.is_root() && (name == "kind" || name == "apiVersion"));
        visit(*schema, at.member(entry, true), has_previous ? previous.get(name) : Value());
      }
    }
  }

  void visit_items(const Node& node, const Trail& at, Value previous) {
    const PreviousItems before(arena_, node, previous);
    const std::span<const Value> items = at.value().items();
    for (size_t i = 0; i < items.size(); ++i)
      visit(*node.items, at.item(i), previous.is_absent() ? previous : before.of(items[i]));
  }

  // Of a value that has no previous one.
  [[gnu::noinline]] void visit_new(const Node& node, const Trail& at) { visit(node, at, {}); }

  [[gnu::noinline]] void visit_json_schema_children(const Node& node, const Trail& at) {
    const JsonSchemaKeywords& keywords = *node.json_schema;
    const std::span<const Value> items = at.value().items();
    for (size_t i = 0; i < items.size(); ++i) {
      const Node* schema = i < keywords.first_items.size() ? keywords.first_items[i] : keywords.other_items;
      if (schema != nullptr) visit_new(*schema, at.item(i));
    }
    if (keywords.has_unique_items) check_unique(at);
    for (const Entry& entry : at.value().entries()) {
      const std::string_view name = entry.key.as_string();
      bool is_named = node.property(name) != nullptr;
      steps_ += keywords.pattern_properties.size();
      for (const auto& [pattern, schema] : keywords.pattern_properties) {
        if (!pattern->search(name)) continue;
        is_named = true;
        visit_new(*schema, at.member(entry, true));
      }
      if (!is_named && keywords.other_members != nullptr) visit_new(*keywords.other_members, at.member(entry, true));
      if ((!is_named && keywords.forbids_other_members) ||
          (keywords.keys != nullptr && !try_match(*keywords.keys, Trail(&entry.key)).matched)) {
        fail_key(at, name);
      }
    }
  }

  [[gnu::noinline]] void check_unique(const Trail& at) {
    const ItemIndex index(arena_, at.value(), {});
    const std::span<const Value> items = at.value().items();
    steps_ += items.size();
    for (size_t i = 0; i < items.size(); ++i) {
      const size_t first = index.first_like(i);
      if (first == i) continue;
      fail(at.item(i), Reason::Duplicate, "schema-unique-items"_rule,
           [&] { return concat("repeats item ", first, ": remove one"); });
    }
  }

  void fail_key(const Trail& at, std::string_view name) {
    fail(at, Reason::Invalid, "schema-additional-property"_rule,
         [&] { return concat("remove ", quote(name), ": the schema allows no such key"); });
  }

  // Matches without leaving a trace.
  Outcome try_match(const Node& node, const Trail& at) {
    const size_t failed_before = failure_count_;
    const uint64_t score_before = score_;
    ++trials_;
    visit_new(node, at);
    --trials_;
    const Outcome outcome{failure_count_ == failed_before, score_ - score_before};
    failure_count_ = failed_before;
    score_ = score_before;
    return outcome;
  }

  [[gnu::noinline]] void visit_alternatives(const Node& node, const Trail& at) {
    if (!node.any_of.empty()) choose(node.any_of, at, false);
    if (!node.one_of.empty()) choose(node.one_of, at, true);
    const size_t failed_before = failure_count_;
    for (const Node* part : node.all_of) visit_new(*part, at);
    if (failure_count_ > failed_before) {
      fail_as_whole(at, "schema-all-of"_rule, "must match every part of the schema's allOf");
    }
    if (node.negation != nullptr && try_match(*node.negation, at).matched) {
      fail_as_whole(at, "schema-not"_rule, "matches what the schema rules out with `not`");
    }
  }

  // If no alternative matches, the failures are those of the first that got furthest.
  void choose(const std::vector<const Node*>& alternatives, const Trail& at, bool wants_only_one) {
    const Node* closest = nullptr;
    uint64_t score = 0;
    size_t matches = 0;
    for (const Node* alternative : alternatives) {
      const Outcome outcome = try_match(*alternative, at);
      if (matches == 0 && (outcome.matched || closest == nullptr || outcome.score > score)) {
        closest = alternative;
        score = outcome.score;
      }
      if (outcome.matched && ++matches == (wants_only_one ? 2 : 1)) break;
    }
    if (matches > 1) return fail_as_whole(at, "schema-one-of"_rule, "must match only one choice of the schema's oneOf");
    if (matches == 0) {
      fail_as_whole(at, wants_only_one ? "schema-one-of"_rule : "schema-any-of"_rule,
                    wants_only_one ? "must match one choice of the schema's oneOf"
                                   : "must match at least one choice of the schema's anyOf");
      if (is_recording()) return visit_new(*closest, at);
    }
    score_ += score;
  }

  [[gnu::noinline]] void fail_as_whole(const Trail& at, Rule rule, std::string_view demand) {
    const auto message = [&] {
      return concat(at.is_root() ? "the value" : quote(at.text(KeyStyle::Dotted)), ' ', demand);
    };
    fail(at, Reason::Invalid, rule, message, true);
  }

  [[gnu::always_inline]] void check_own_keywords(const Node& node, const Trail& at) {
    const Value value = at.value();
    const bool is_typed_right = (value.is(Kind::String) && (node.types & kString) != 0) || has_right_type(node, value);
    if (!is_typed_right) fail_type(node, at);
    if (trials_ > 0) add_score(node, value, is_typed_right);

    switch (value.kind()) {
      case Kind::String: check_string(node, at); break;
      case Kind::Int:
      case Kind::Double: check_number(node, at); break;
      case Kind::List: check_size(node, at, value.items().size(), node.item_count, "items", "schema-items"_rule); break;
      case Kind::Map: check_object(node, at); break;
      default: break;
    }
    if (!node.allowed_values.empty()) check_choice(node, at);
  }

  [[gnu::cold, gnu::noinline]] void fail_type(const Node& node, const Trail& at) {
    const Value value = at.value();
    fail(at, Reason::TypeInvalid, "schema-type"_rule, [&] {
      const bool needs_quotes = node.types == kString && (is_number(value) || value.is(Kind::Bool));
      return concat("must be ", describe_types(node), ", not ",
                    is_number(value) ? describe_value(value) : std::string(describe(value.kind())),
                    needs_quotes ? ": put it in quotes" : "");
    });
  }

  [[gnu::noinline]] void check_choice(const Node& node, const Trail& at) {
    const Value value = at.value();
    const std::span<const Value> choices = node.allowed_values;
    const auto found = std::find_if(choices.begin(), choices.end(), [&](Value choice) {
      return node.json_schema != nullptr ? equal(value, choice) : is_choice(value, choice);
    });
    steps_ += (found - choices.begin()) / 4;
    if (found == choices.end()) {
      fail(at, Reason::NotSupported, "schema-enum"_rule, [&] { return describe_choices(value, choices); });
    }
  }

  // The server ranks failed alternatives by how many of its checks applied, so these numbers are its own.
  [[gnu::noinline]] void add_score(const Node& node, Value value, bool is_typed_right) {
    if (value.is(Kind::Null)) {
      score_ += is_typed_right ? 1 : 0;
      return;
    }
    score_ += 4;
    if (node.types != 0 || !node.format.empty()) score_ += is_typed_right ? 2 : 1;
    if (value.is(Kind::String)) score_ += node.matches_format != nullptr ? 2 : 1;
    if (is_number(value) || value.is(Kind::List)) score_ += 2;
    if (value.is(Kind::Map)) score_ += 1;
  }

  [[gnu::noinline]] void check_string(const Node& node, const Trail& at) {
    const std::string_view text = at.value().as_string();
    steps_ += text.size() / kBytesPerStep;
    // A character has one to four bytes, which mostly settles the length without counting.
    const auto bytes = static_cast<int64_t>(text.size());
    const bool is_in_range = bytes <= node.length.most && (bytes + 3) / 4 >= node.length.least;
    const int64_t length = is_in_range ? 0 : static_cast<int64_t>(count_characters(text));

    if (!is_in_range && length > node.length.most) {
      fail(at, Reason::TooLong, "schema-length"_rule,
           [&] { return concat("has ", length, " characters: use at most ", node.length.most); });
    } else if (!is_in_range && length < node.length.least) {
      fail(at, node.minimums_have_reasons ? Reason::TooShort : Reason::Invalid, "schema-length"_rule,
           [&] { return concat("has ", length, " characters: use at least ", node.length.least); });
    } else if (node.pattern != nullptr && node.matching_text != text && !node.pattern->search(text)) {
      fail(at, Reason::Invalid, "schema-pattern"_rule,
           [&] { return concat(quote(text), " does not match the pattern ", quote(node.pattern->source())); });
    }
    if (node.matches_format != nullptr && !node.matches_format(text)) {
      fail(at, Reason::TypeInvalid, "schema-format"_rule,
           [&] { return concat(quote(text), " is not ", node.format_expectation); });
    }
  }

  [[gnu::noinline]] void check_number(const Node& node, const Trail& at) {
    const Value number = at.value();
    if (node.limits_width && !fits_width(node, number)) fail_width(node, at, number);
    if (node.multiple_of && !is_multiple(number, *node.multiple_of, takes_as_integer(node, at, *node.multiple_of))) {
      fail(at, Reason::Invalid, "schema-multiple"_rule,
           [&] { return concat(describe_value(number), " is not a multiple of ", format_double(*node.multiple_of)); });
    }
    if (node.minimum) check_bound(node, at, *node.minimum, -1);
    if (node.maximum) check_bound(node, at, *node.maximum, 1);
  }

  // `side` is -1 for a minimum and 1 for a maximum.
  void check_bound(const Node& node, const Trail& at, Bound bound, int side) {
    const int order = compare_to_limit(at.value(), bound.value, takes_as_integer(node, at, bound.value));
    if (order != side && !(order == 0 && bound.is_exclusive)) return;
    fail(at, Reason::Invalid, "schema-range"_rule, [&] {
      const char* relation = bound.is_exclusive ? (side < 0 ? "more than " : "less than ")  //
                                                : (side < 0 ? "at least " : "at most ");
      return concat(describe_value(at.value()), " is out of range: use ", relation, format_double(bound.value));
    });
  }

  // Whether the value is compared with a keyword's `limit` as an integer. A limit that is too wide fails every value.
  bool takes_as_integer(const Node& node, const Trail& at, double limit) {
    const bool fits_any_width = std::abs(limit) <= INT32_MAX && static_cast<int32_t>(limit) == limit;
    if (node.limits_width && !fits_any_width && !fits_width(node, Value::number(arena_, limit))) {
      fail_width(node, at, Value::number(arena_, limit));
      return false;
    }
    return at.value().is(Kind::Int) && node.json_schema == nullptr;
  }

  void fail_width(const Node& node, const Trail& at, Value number) {
    const auto message = [&] {
      return concat(quote(at.text(KeyStyle::Dotted)), ": ", describe_value(number), " does not fit in ",
                    node.format.empty() ? "int64" : node.format);
    };
    fail(at, Reason::Invalid, "schema-number-width"_rule, message, true);
  }

  [[gnu::always_inline]] void check_size(const Node& node, const Trail& at, size_t size, SizeRange range,
                                         std::string_view noun, Rule rule) {
    if (static_cast<int64_t>(size) < range.least || static_cast<int64_t>(size) > range.most)
      fail_size(node, at, size, range, noun, rule);
  }

  [[gnu::cold, gnu::noinline]] void fail_size(const Node& node, const Trail& at, size_t size, SizeRange range,
                                              std::string_view noun, Rule rule) {
    if (static_cast<int64_t>(size) < range.least) {
      fail(at, node.minimums_have_reasons ? Reason::TooFew : Reason::Invalid, rule,
           [&] { return concat("has ", size, ' ', noun, ": give at least ", range.least); });
    }
    if (static_cast<int64_t>(size) > range.most) {
      fail(at, Reason::TooMany, rule, [&] { return concat("has ", size, ' ', noun, ": give at most ", range.most); });
    }
  }

  [[gnu::noinline]] void check_object(const Node& node, const Trail& at) {
    const Value object = at.value();
    steps_ += node.required.size() + object.entries().size();
    check_size(node, at, object.entries().size(), node.member_count, "keys", "schema-properties"_rule);

    if (!node.allows_additional.value_or(true)) {
      for (const Entry& entry : object.entries()) {
        if (node.property(entry.key.as_string()) == nullptr) fail_key(at, entry.key.as_string());
      }
    }
    for (const Value name : node.required) {
      if (object.find(name.as_string()) == nullptr) fail_required(at, name.as_string());
    }
  }

  [[gnu::cold, gnu::noinline]] void fail_required(const Trail& at, std::string_view name) {
    const size_t kept_before = failures_.size();
    fail(at, Reason::Required, "schema-required"_rule,
         [&] { return concat("add ", quote(name), ", which the schema requires"); });
    if (failures_.size() > kept_before) failures_.back().path = child_path(failures_.back().path, name);
  }

  Arena& arena_;
  std::vector<Failure> failures_;
  size_t failure_count_ = 0;  // with those that were not kept
  size_t trials_ = 0;         // calls of try_match() under way
  uint64_t score_ = 0;
  uint64_t steps_;
  size_t most_failures_;
};

}  // namespace

std::vector<Failure> match(Arena& arena, const Node& schema, View value, Value previous, uint64_t* steps, size_t most) {
  Matcher matcher(arena, steps != nullptr ? *steps : 0, most);
  std::vector<Failure> failures = matcher.run(schema, value, previous);
  if (steps != nullptr) *steps = matcher.steps();
  return failures;
}

}  // namespace kubelith::crd
