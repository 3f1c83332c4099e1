#include "core/crd/shape.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/crd/metadata.h"

namespace kubelith::crd {
namespace {

using Kind = Value::Kind;

// Here and below, `noinline` keeps a large frame out of a walk that recurses once for each level of the input.
// Go writes a whole double without a fraction, and with no more digits than it takes to tell it from the next.
[[gnu::noinline]] Value rewritten(Arena& arena, double number) {
  const std::optional<int64_t> whole = number == std::trunc(number) ? parse_int64(format_double(number)) : std::nullopt;
  return whole ? Value::integer(arena, *whole) : Value::number(arena, number);
}

Value copy_other(Arena& arena, Value value, size_t& count);

[[gnu::always_inline]] inline Value copy_counting(Arena& arena, Value value, size_t& count) {
  ++count;
  return value.is(Kind::String) ? value : copy_other(arena, value, count);
}

Value copy_other(Arena& arena, Value value, size_t& count) {
  if (value.is(Kind::Map)) {
    const Value copy = Value::map(arena, value.entries());
    for (Entry& entry : copy.entries()) entry.value = copy_counting(arena, entry.value, count);
    return copy;
  }
  if (value.is(Kind::List)) {
    const Value copy = Value::list(arena, value.items());
    for (Value& item : copy.items()) item = copy_counting(arena, item, count);
    return copy;
  }
  return value.is(Kind::Double) ? rewritten(arena, value.as_double()) : value;
}

bool may_change(Value value) { return value.is(Kind::Map) || value.is(Kind::List) || value.is(Kind::Null); }

enum class Pruning : uint8_t {
  On,
  Paused,  // by x-kubernetes-preserve-unknown-fields, until a member that the schema describes
  Off,
};

class Shaper {
 public:
  Shaper(Arena& arena, const Shaping& shaping) : arena_(arena), shaping_(shaping), reporter_(shaping.reporter) {}

  size_t run(const Node& schema, Value& object) {
    const Trail root(&object);
    visit(&schema, root, object, shaping_.prunes ? Pruning::On : Pruning::Off);
    if (is_overflowing() && reporter_ != nullptr) {
      reporter_->report(
          root.view(), "", Reason::TooLarge, "defaults-too-large"_rule,
          concat("the schema's defaults add over ", kMaxDefaultedValues, " values to this object: make them smaller"));
    }
    return pruned_;
  }

 private:
  bool is_overflowing() const { return defaulted_ > kMaxDefaultedValues; }

  // `slot` is where `at` ends.
  void visit(const Node* node, const Trail& at, Value& slot, Pruning pruning) {
    if (node == nullptr && pruning != Pruning::On) return;
    if (node != nullptr && node->preserves_unknown_fields && pruning == Pruning::On) pruning = Pruning::Paused;
    if (slot.is(Kind::Map)) {
      visit_members(node, at, slot, pruning);
    } else if (slot.is(Kind::List)) {
      const std::span<Value> items = slot.items();
      for (size_t i = 0; i < items.size(); ++i) {
        if (may_change(items[i])) visit(node != nullptr ? node->items : nullptr, at.item(i), items[i], pruning);
      }
    } else if (slot.is(Kind::Null) && node != nullptr && !node->nullable && !node->default_value.is_absent()) {
      apply_default(*node, at, slot, pruning);
    }
  }

  void visit_members(const Node* node, const Trail& at, Value& slot, Pruning pruning) {
    bool has_gaps = false;
    for (Entry& entry : slot.entries()) {
      const std::string_view name = entry.key.as_string();
      const Node* schema = node != nullptr ? node->member(name) : nullptr;
      // Text that the schema describes stays as it is, unless it stands for a resource's metadata.
      if (schema != nullptr && entry.value.is(Kind::String) && !node->is_embedded_resource) continue;
      const bool is_described = schema != nullptr || (node != nullptr && node->allows_additional.has_value());
      const bool is_implied = is_resource(node, at) && is_resource_member(name);
      const Trail member = at.member(entry, true);

      if (!is_described && !is_implied && pruning == Pruning::On) {
        prune(node, member, entry);
      } else if (entry.value.is(Kind::Null) && drops_null(schema)) {
        entry.value = Value();
      } else if (is_implied) {
        if (!at.is_root() && reporter_ != nullptr) decode_resource_member(member, entry);
        visit(schema, member, entry.value, Pruning::Off);
      } else if (is_described && may_change(entry.value)) {
        visit(schema, member, entry.value, pruning == Pruning::Off ? Pruning::Off : Pruning::On);
      }
      has_gaps |= entry.value.is_absent();
    }
    const bool may_add =
        node != nullptr && !node->defaulted_properties.empty() && shaping_.applies_defaults && !is_overflowing();
    if (!has_gaps && !may_add) return;

    const size_t kept = rebuild(slot, may_add ? node->defaulted_properties : std::span<const Property>(), has_gaps);
    for (Entry& entry : slot.entries().subspan(kept)) {
      const std::string_view name = entry.key.as_string();
      const bool is_exempt = pruning == Pruning::Off || (is_resource(node, at) && is_resource_member(name));
      apply_default(*node->property(name), at.member(entry, true), entry.value, is_exempt ? Pruning::Off : Pruning::On);
    }
  }

  bool is_resource(const Node* node, const Trail& at) const {
    return node != nullptr && (node->is_embedded_resource || (at.is_root() && shaping_.is_resource));
  }

  bool drops_null(const Node* schema) const {
    return shaping_.drops_nulls && schema != nullptr && !schema->nullable && schema->default_value.is_absent();
  }

  // Closes the gaps and appends a null for each of `wanted` that is missing. Returns where those start.
  [[gnu::noinline]] size_t rebuild(Value& map, std::span<const Property> wanted, bool has_gaps) {
    const auto is_missing = [&](const Property& property) { return map.find(property.name) == nullptr; };
    wanted = {std::find_if(wanted.begin(), wanted.end(), is_missing), wanted.end()};
    if (wanted.empty() && !has_gaps) return map.entries().size();

    auto* const entries = arena_.allocate<Entry>(map.entries().size() + wanted.size());
    Entry* end = std::copy_if(map.entries().begin(), map.entries().end(), entries,
                              [](const Entry& entry) { return !entry.value.is_absent(); });
    const size_t kept = end - entries;
    for (const Property& property : wanted) {
      if (&property == wanted.data() || is_missing(property))
        *end++ = {Value::string(arena_, property.name), Value::null()};
    }
    map = Value::map(arena_, {entries, end});
    return kept;
  }

  void apply_default(const Node& node, const Trail& at, Value& slot, Pruning pruning) {
    if (!shaping_.applies_defaults || is_overflowing()) return;
    slot = copy_counting(arena_, node.default_value, defaulted_);
    if (!may_change(slot)) return;
    // What is wrong with a default is not the object's fault.
    const Reporter* const reporter = std::exchange(reporter_, nullptr);
    visit(&node, at, slot, pruning);
    reporter_ = reporter;
  }

  [[gnu::cold, gnu::noinline]] void prune(const Node* parent, const Trail& at, Entry& entry) {
    ++pruned_;
    entry.value = Value();
    if (reporter_ == nullptr || reporter_->is_full()) return;
    const std::string_view name = entry.key.as_string();
    std::vector<std::string_view> known;
    if (parent != nullptr) {
      for (const Property& property : parent->properties) known.push_back(property.name);
    }
    const std::vector<std::string_view> near = nearest(name, known);
    reporter_->report(View(&entry.key), at.text(KeyStyle::Dotted), Reason::UnknownField, "unknown-field"_rule,
                      concat("the schema has no field ", quote(name), " here",
                             near.empty() ? "; remove it, or check its indentation"
                                          : concat("; did you mean ", quote(near[0]), '?')));
  }

  [[gnu::noinline]] void decode_resource_member(const Trail& at, Entry& entry) {
    if (entry.key.as_string() == "metadata") {
      check_at(*reporter_, at, [&](Checker& checker) {
        const size_t errors_before = checker.error_count();
        const Value decoded = shaping_.decode_metadata(checker, entry.value);
        if (checker.error_count() == errors_before) entry.value = as_maps(arena_, decoded);
      });
    } else if (!entry.value.is(Kind::String)) {
      reporter_->report(at, Reason::TypeMismatch, "type"_rule,
                        concat("this must be a string, not ", describe(entry.value.kind())));
    }
  }

  Arena& arena_;
  const Shaping& shaping_;
  const Reporter* reporter_;
  size_t pruned_ = 0;
  size_t defaulted_ = 0;
};

}  // namespace

size_t shape(Arena& arena, const Node& schema, Value& object, const Shaping& shaping) {
  return Shaper(arena, shaping).run(schema, object);
}

Value copy_through_json(Arena& arena, Value value) {
  size_t count = 0;
  return copy_counting(arena, value, count);
}

Value with_member(Arena& arena, Value map, std::string_view key, Value value) {
  auto* const entries = arena.allocate<Entry>(map.entries().size() + 1);
  Entry* end = std::copy_if(map.entries().begin(), map.entries().end(), entries,
                            [&](const Entry& entry) { return entry.key.as_string() != key; });
  if (!value.is_absent()) *end++ = {Value::string(arena, key), value};
  return Value::map(arena, {entries, end});
}

}  // namespace kubelith::crd
