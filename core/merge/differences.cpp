#include "core/merge/differences.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/text.h"
#include "core/codec/writer.h"
#include "core/merge/alignment.h"
#include "core/merge/keyed_list.h"
#include "core/merge/last_applied.h"
#include "core/merge/passwords.h"
#include "core/merge/secret_copies.h"

namespace kubelith::merge {
namespace {

constexpr size_t kContextLines = 3;
// Below these, a value is shown as one change: each change repeats its path, and each list compares all that it holds.
constexpr size_t kLongestPath = 1024;
constexpr int kMostNestedLists = 16;
// A deeper value is shown as JSON, since its indentation could take a thousand times its size.
constexpr int kMostIndentedLevels = 64;

Value without_bookkeeping(Arena& arena, Value object) {
  for (const std::string_view name :
       {"creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"})
    object = with_member(arena, object, {"metadata", name}, {});
  for (const std::string_view name : {kLastApplied, std::string_view("deprecated.daemonset.template.generation")})
    object = with_member(arena, object, {"metadata", "annotations", name}, {});
  const bool has_annotations = has_members(object.get("metadata").get("annotations"));
  return has_annotations ? object : with_member(arena, object, {"metadata", "annotations"}, {});
}

bool is_secret(Value object) {
  const bool is_named = object.get("kind").as_string() == "Secret" && object.get("apiVersion").as_string() == "v1";
  return is_named || schema::type(object.type()).name == "core/v1.Secret";
}

// A value that `other` has differently gets `changed`, so that the two still differ.
Value with_masked_values(Arena& arena, Value secret, Value other, std::string_view changed) {
  const auto mask = [&](Value value, Value counterpart) {
    return Value::string(arena, counterpart.is_absent() || equal(value, counterpart) ? "(hidden)" : changed);
  };
  const Value annotations = secret.get("metadata").get("annotations");
  ObjectDraft without_copies(arena, annotations);
  for_each_slot(annotations, [&](const Slot& slot, Value text) {
    if (is_object(text) || may_be_copy_of_secret(text.as_string()))
      without_copies.set(slot, mask(text, other.get("metadata").get("annotations").get(slot.name)));
  });
  if (without_copies.is_changed())
    secret = with_member(arena, secret, {"metadata", "annotations"}, without_copies.finish());

  for (const std::string_view field : {"data", "stringData"}) {
    const Value values = secret.get(field);
    if (values.is_absent() || is_null(values)) continue;
    ObjectDraft masked(arena, values);
    for_each_slot(
        values, [&](const Slot& slot, Value value) { masked.set(slot, mask(value, other.get(field).get(slot.name))); });
    secret = with_member(arena, secret, {field}, is_object(values) ? masked.finish() : mask(values, other.get(field)));
  }
  return secret;
}

// A password that only one of the two has is marked, so that its change shows.
std::pair<Value, Value> with_masked_passwords(Arena& arena, Value before, Value after, Secrecy secrecy) {
  const std::vector<std::string_view> old_passwords = passwords_in(arena, before, secrecy);
  const std::vector<std::string_view> passwords = passwords_in(arena, after, secrecy);
  if (old_passwords.empty() && passwords.empty()) return {before, after};
  const auto mask = [&](Value value, std::span<const std::string_view> unchanged, std::string_view changed) {
    const Positions same(arena, unchanged);
    const bool is_alone = before.is_absent() || after.is_absent();
    return with_passwords_replaced(arena, value, secrecy, [&](std::string_view password) {
      return is_alone || same.has(password) ? "(hidden)" : changed;
    });
  };
  const Value old_value = mask(before, passwords, "(hidden, before)");
  const Value value = mask(after, old_passwords, "(hidden, after)");
  if (!same_json(arena, old_value, value)) return {old_value, value};
  // They have only changed places.
  return {mask(before, {}, "(hidden, before)"), mask(after, {}, "(hidden, after)")};
}

bool has_new_image(Value before, Value after) {
  const auto has_same_image = [](Value a, Value b) { return equal(a.get("image"), b.get("image")); };
  return !std::equal(before.items().begin(), before.items().end(), after.items().begin(), after.items().end(),
                     has_same_image);
}

bool restarts_pods(Arena& arena, Value before, Value after) {
  const std::string_view type = schema::type(after.type()).name;
  const Value old_spec = before.get("spec");
  const Value spec = after.get("spec");
  if (old_spec.is_absent()) return false;
  if (type == "core/v1.Pod") return has_new_image(old_spec.get("containers"), spec.get("containers"));
  if (type != "apps/v1.Deployment" && type != "apps/v1.StatefulSet" && type != "apps/v1.DaemonSet") return false;
  const auto has_no_pods = [](Value of) {
    return of.get("replicas").is(Value::Kind::Int) && of.get("replicas").as_int() == 0;
  };
  const bool waits = spec.get("paused").as_bool() || spec.get("updateStrategy").get("type").as_string() == "OnDelete";
  if (waits || has_no_pods(old_spec) || has_no_pods(spec)) return false;
  return !same_json(arena, without_nulls(arena, old_spec.get("template")), without_nulls(arena, spec.get("template")));
}

bool nests_deeper_than(Value value, int levels) {
  bool is_deeper = levels < 0;
  const auto look_at = [&](Value inner) { is_deeper = is_deeper || nests_deeper_than(inner, levels - 1); };
  for (const Value item : value.items()) look_at(item);
  for_each_slot(value, [&](const Slot&, Value member) { look_at(member); });
  return is_deeper;
}

// Ends in a line break, unless it is empty. Text of several lines stands as it is.
std::string shown_beside(Value value, Value other) {
  std::string text(value.as_string());
  if (text.find('\n') == std::string::npos) {
    text.clear();
    if (nests_deeper_than(value, kMostIndentedLevels)) {
      write_json(text, value);
      text += '\n';
    } else if (!value.is_absent()) {
      write_yaml(text, value);
    }
  } else if (!text.ends_with('\n')) {
    text += other.as_string().ends_with('\n') ? "\n(no line break at the end)\n" : "\n";
  }
  return text;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  lines.pop_back();
  return lines;
}

std::string changed_lines(Value before, Value after) {
  const std::string old_text = shown_beside(before, after);
  const std::string new_text = shown_beside(after, before);
  const std::vector<std::string_view> old_lines = lines_of(old_text);
  const std::vector<std::string_view> new_lines = lines_of(new_text);
  std::string out;
  const auto append = [&](char lead, std::span<const std::string_view> lines) {
    for (const std::string_view line : lines) out += concat(lead, line, '\n');
  };
  size_t next = 0;  // of the old lines
  const auto append_context = [&](size_t end, size_t trailing, size_t leading) {
    const auto same = std::span(old_lines).subspan(next, end - next);
    if (same.size() <= trailing + leading + 1) return append(' ', same);
    append(' ', same.first(trailing));
    out += "@\n";
    append(' ', same.last(leading));
  };
  for (const Edit& edit : align(old_lines, new_lines)) {
    append_context(edit.from, out.empty() ? 0 : kContextLines, kContextLines);
    append('-', std::span(old_lines).subspan(edit.from, edit.removed));
    append('+', std::span(new_lines).subspan(edit.to, edit.added));
    next = edit.from + edit.removed;
  }
  append_context(old_lines.size(), kContextLines, 0);
  return out;
}

class Differ {
 public:
  explicit Differ(Arena& arena) : arena_(arena) {}

  void values(Value before, Value after, Type type) {
    const bool looks_inside = path_.size() <= kLongestPath && nested_lists_ < kMostNestedLists;
    if (looks_inside && is_object(before) && is_object(after)) {
      members(before, after, type);
    } else if (looks_inside && is_list(before) && is_list(after)) {
      ++nested_lists_;
      lists(before, after, type);
      --nested_lists_;
    } else if (!same_json(arena_, before, after)) {
      record(before.is_absent() ? "add" : after.is_absent() ? "remove" : "change", before, after);
    }
  }

  std::vector<Difference> found;

 private:
  void record(std::string_view type, Value before, Value after) {
    std::tie(before, after) = with_masked_passwords(arena_, before, after, secrecy_);
    Difference& change = found.emplace_back(Difference{type, path_, "", "", changed_lines(before, after)});
    if (!before.is_absent()) write_json(change.before, before);
    if (!after.is_absent()) write_json(change.after, after);
  }

  void below(std::string_view step, Value before, Value after, Type type) {
    const size_t length = path_.size();
    path_ += step;
    values(before, after, type);
    path_.resize(length);
  }

  void members(Value before, Value after, Type type) {
    const Secrecy own = secrecy_;
    for_each_unshared(before, after, [&](const Slot& slot, Value old_member, Value member) {
      // Go writes null for much that is unset.
      const bool is_field = slot.record != schema::kAnyType;
      const auto set = [&](Value value) { return is_field && is_null(value) ? Value() : value; };
      secrecy_ = std::max(secrecy_of_member(before, slot.name, own), secrecy_of_member(after, slot.name, own));
      below(member_step(slot.name), set(old_member), set(member), type.member(slot));
    });
    secrecy_ = own;
  }

  std::string member_step(std::string_view name) const {
    const auto is_plain = [](char c) { return is_ascii_letter(c) || is_ascii_digit(c) || c == '_' || c == '-'; };
    if (!name.empty() && std::all_of(name.begin(), name.end(), is_plain)) return concat(path_.empty() ? "" : ".", name);
    std::string step = "[";
    append_json_string(step, name);
    return step + ']';
  }

  void lists(Value before, Value after, Type type) {
    if (same_json(arena_, before, after)) return;
    if (type.list_type() == ListType::Map) {
      const KeyedList old_items(arena_, before, type);
      const KeyedList items(arena_, after, type);
      if (has_distinct_keys(old_items) && has_distinct_keys(items)) return items_by_key(old_items, items, type.item());
    }
    // Scalars read best as the lines of one list.
    if (std::none_of(after.items().begin(), after.items().end(), is_object)) return record("change", before, after);
    items_by_place(before.items(), after.items(), type.item());
  }

  static bool has_distinct_keys(const KeyedList& items) {
    for (size_t i = 0; i < items.size(); ++i) {
      if (items.key(i).empty() || items.is_repeated(i)) return false;
    }
    return true;
  }

  static std::string item_step(const KeyedList& items, size_t position) {
    const FieldStep step = items.step(position);
    return spell_path({&step, 1});
  }

  void items_by_key(const KeyedList& before, const KeyedList& after, Type type) {
    std::vector<size_t> shared;  // their old places, in the new order
    for (size_t i = 0; i < before.size(); ++i) {
      if (after.position(before.key(i)) == Positions::kNone) below(item_step(before, i), before[i], {}, type);
    }
    for (size_t i = 0; i < after.size(); ++i) {
      const size_t old = before.position(after.key(i));
      if (old != Positions::kNone) shared.push_back(old);
      const Value old_item = old != Positions::kNone ? before[old] : Value();
      if (!same_json(arena_, old_item, after[i])) below(item_step(after, i), old_item, after[i], type);
    }
    if (std::is_sorted(shared.begin(), shared.end())) return;
    const Value new_order = keys_at(before, shared);
    std::sort(shared.begin(), shared.end());
    record("reorder", keys_at(before, shared), new_order);
  }

  Value keys_at(const KeyedList& items, std::span<const size_t> positions) {
    const Value keys = Value::list(arena_, positions.size());
    for (size_t i = 0; i < positions.size(); ++i)
      keys.items()[i] = expanded(arena_, Value::raw(arena_, items.key(positions[i])));
    return keys;
  }

  std::vector<std::string_view> texts_of(std::span<const Value> items) {
    std::vector<std::string_view> texts;
    for (const Value item : items) {
      std::string text;
      append_go_json(text, item);
      texts.push_back(arena_.copy(text));
    }
    return texts;
  }

  // An item that is removed is named by its old place, and any other by its new one.
  void items_by_place(std::span<const Value> before, std::span<const Value> after, Type type) {
    for (const Edit& edit : align(texts_of(before), texts_of(after))) {
      for (size_t i = edit.added; i < edit.removed; ++i)
        below(concat('[', edit.from + i, ']'), before[edit.from + i], {}, type);
      for (size_t i = 0; i < edit.added; ++i)
        below(concat('[', edit.to + i, ']'), i < edit.removed ? before[edit.from + i] : Value(), after[edit.to + i],
              type);
    }
  }

  Arena& arena_;
  std::string path_;
  Secrecy secrecy_ = Secrecy::None;  // of what is at that path
  int nested_lists_ = 0;
};

}  // namespace

Differences find_differences(Value before, Value after, Type type) {
  Arena arena;
  const bool restarts = restarts_pods(arena, before, after);
  before = without_bookkeeping(arena, before);
  after = without_bookkeeping(arena, after);
  if (before.is_absent() || after.is_absent()) {
    Value& whole = before.is_absent() ? after : before;
    whole = with_member(arena, whole, {"status"}, {});
    if (whole.is(Value::Kind::Record)) whole = without_nulls(arena, whole);
  }
  if (is_secret(before) || is_secret(after)) {
    const Value masked_before = with_masked_values(arena, before, after, "(hidden, before)");
    after = with_masked_values(arena, after, before, "(hidden, after)");
    before = masked_before;
  }
  Differ differ(arena);
  differ.values(before, after, type);
  return {std::move(differ.found), restarts};
}

}  // namespace kubelith::merge
