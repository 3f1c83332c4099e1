#include "core/groups/declared/walk.h"

#include <algorithm>
#include <optional>

#include "core/gen/gates.h"
#include "core/groups/declared/relations.h"
#include "core/groups/declared/values.h"
#include "core/rules/string_set.h"
#include "core/schema/changes.h"

namespace kubelith::declared {
namespace {

using schema::Tag;
using Test = Tag::Test;

// The items of a list, by their keys or else their values.
class ItemIndex {
 public:
  ItemIndex(Arena& arena, schema::Names keys) : arena_(arena), keys_(keys), identities_(arena) {}
  ItemIndex(Arena& arena, schema::Names keys, View list) : ItemIndex(arena, keys) {
    for (const Value& item : list.raw().items()) add(item);
  }

  // False if it has such an item already.
  bool add(const Value& item) {
    if (!identities_.insert(arena_.copy(identity_of(item)))) return false;
    items_.push_back(&item);
    return true;
  }

  // Unset if it has none like it.
  View find(Value item) const {
    const size_t position = items_.empty() ? StringSet::kNotFound : identities_.position(identity_of(item));
    return position == StringSet::kNotFound ? View() : View(items_[position]);
  }

 private:
  std::string identity_of(Value item) const {
    if (keys_.empty()) return std::string(item.as_string());
    std::string identity;
    for (const std::string_view key : keys_) {
      const Value part = item.get(key);
      identity +=
          concat(part.is_absent() ? "-" : "+", part.as_string().size(), ':', part.as_string(), part.as_int(), ' ');
    }
    return identity;
  }

  Arena& arena_;
  schema::Names keys_;
  StringSet identities_;
  std::vector<const Value*> items_;
};

// One field of a record, and the same field before the update if the record had a counterpart.
struct Subject {
  const schema::Field& field;
  View now;
  std::optional<View> before;

  Subject inner(size_t position) const {
    const auto slot_in = [&](View record) { return View(record.raw().first_field() + position); };
    return {schema::type(now.raw().type()).fields()[position], slot_in(now),
            before && before->is_set() ? std::optional(slot_in(*before)) : std::nullopt};
  }
};

class TagWalk {
 public:
  explicit TagWalk(const Checker& c)
      : arena_(c.arena()), release_(c.release()), enforces_beta_(c.enabled(Gate::DeclarativeValidationBeta)) {}

  void visit_record(View record, View previous) {
    if (!record.raw().is(Value::Kind::Record)) return;
    std::span<const Tag> tags = schema::tags_of(record.raw().type());
    for (; !tags.empty() && tags[0].test < Test::Optional; tags = tags.subspan(1)) {
      if (applies(tags[0]) && is_enforced(tags[0])) test_relation(tags[0], record, previous, failures_);
    }
    const auto fields = schema::type(record.raw().type()).fields();
    while (!tags.empty()) {
      const size_t position = tags[0].field;
      size_t count = 1;
      while (count < tags.size() && tags[count].field == position) ++count;
      Subject subject{fields[position], View(record.raw().first_field() + position), std::nullopt};
      if (previous.is_set()) subject.before = View(previous.raw().first_field() + position);
      visit_field(subject, tags.first(count));
      tags = tags.subspan(count);
    }
  }

  std::vector<Failure> take_failures() { return failures_.take(); }

 private:
  bool applies(const Tag& tag) const { return tag.releases.contains(release_); }
  bool is_enforced(const Tag& tag) const {
    return tag.stability == Tag::Stability::Stable || (tag.stability == Tag::Stability::Beta && enforces_beta_);
  }

  // Two records are not compared only to descend into them, as their fields will be.
  static bool is_unchanged(const Subject& subject, std::span<const Tag> tags) {
    if (!subject.before) return false;
    const bool only_descends = subject.now.raw().is(Value::Kind::Record) && tags[0].test == Test::Descend;
    if (only_descends) return false;
    if (subject.field.is(schema::Field::kPointer) && subject.now.is_set() != subject.before->is_set()) return false;
    return same(subject.now.raw(), subject.before->raw(), subject.field.type);
  }

  void visit_field(const Subject& subject, std::span<const Tag> tags) {
    if (is_unchanged(subject, tags)) return;
    bool goes_on = true;
    for (const Tag& tag : tags) {
      if (!applies(tag)) continue;
      const bool is_inner = tag.target == Tag::Target::Subfield;
      if (is_inner && !subject.now.is_set()) return;
      const Subject tested = is_inner ? subject.inner(tag.other) : subject;
      if (is_inner && is_unchanged(tested, {&tag, 1})) return;
      if (tag.test <= Test::MaxItems) {
        goes_on &= passes_gate(tag, tested);
      } else if (!goes_on) {
        return;
      } else if (is_enforced(tag)) {
        test(tag, tested);
      }
    }
  }

  // Whether the tags after the gates apply. Even one that is not enforced keeps them from it.
  bool passes_gate(const Tag& tag, const Subject& subject) {
    const auto fail = [&](const Path& at, Reason reason, Rule rule, std::string message) {
      if (is_enforced(tag)) failures_.add(at, reason, rule, std::move(message));
      return false;
    };
    const Value value = subject.now.raw();
    const bool is_set = is_present(value);
    if (tag.test == Test::Optional) return is_set;
    if (tag.test == Test::Required) {
      return is_set || fail(subject.now, Reason::Required, "required"_rule, "this is required; give it a value");
    }
    if (tag.test == Test::MaxItems) {
      const int64_t count = std::ssize(value.items()) + std::ssize(value.entries());
      return count <= tag.number || fail(subject.now, Reason::TooMany, "too-many"_rule,
                                         concat("this has ", count, " items; keep at most ", tag.number));
    }

    // The rest are about changes, and the field is known to have changed.
    if (!subject.before) return true;
    const bool was_set = is_present(subject.before->raw());
    const auto refuse = [&](std::string_view what) {
      return fail(subject.now, Reason::Invalid, "immutable"_rule,
                  concat("this cannot be ", what, " by an update; restore the previous value"));
    };
    switch (tag.test) {
      case Test::NoSet: return was_set || !is_set || refuse("added");
      case Test::NoUnset: return !was_set || is_set || refuse("removed");
      case Test::NoModify: return !was_set || !is_set || refuse("changed");
      case Test::NoAddItem: {
        const std::vector<View> added = items_missing_from(*subject.before, subject.now, tag.names);
        for (const View item : added) fail(item, Reason::Forbidden, "immutable"_rule, "an update cannot add an item");
        return added.empty();
      }
      case Test::NoRemoveItem:
        return items_missing_from(subject.now, *subject.before, tag.names).empty() ||
               fail(subject.now, Reason::Forbidden, "immutable"_rule, "an update cannot remove an item; put it back");
      default: return refuse("changed");
    }
  }

  std::vector<View> items_missing_from(View list, View candidates, schema::Names keys) const {
    const ItemIndex index(arena_, keys, list);
    std::vector<View> missing;
    for (const Value& item : candidates.raw().items()) {
      if (!index.find(item).is_set()) missing.emplace_back(&item);
    }
    return missing;
  }

  void test(const Tag& tag, const Subject& subject) {
    const Value value = subject.now.raw();
    const View before = subject.before.value_or(View());
    if (value.is_absent() && subject.field.is(schema::Field::kPointer)) return;
    if (tag.test == Test::Descend) return descend(subject.now, before, tag.names);
    if (tag.test == Test::Unique) return test_unique(value, tag.names);
    if (tag.test == Test::Monotonic) {
      if (!before.is_set() || value.as_int() >= before.raw().as_int()) return;
      return failures_.add(subject.now, Reason::Invalid, "range"_rule,
                           concat("this cannot go down; use ", before.raw().as_int(), " or more"));
    }
    if (tag.target == Tag::Target::Field || tag.target == Tag::Target::Subfield) {
      return test_value(tag, subject.now, value, failures_);
    }
    for (const Value& item : value.items()) test_value(tag, View(&item), item, failures_);
    for (const Entry& entry : value.entries()) {
      const Entry* earlier = before.raw().find(entry.key.as_string());
      if (tag.target == Tag::Target::Keys) {
        if (earlier == nullptr) test_value(tag, Path(View(&entry.key)).up(), entry.key, failures_);
      } else if (earlier == nullptr || !same(entry.value, earlier->value)) {
        test_value(tag, View(&entry.value), entry.value, failures_);
      }
    }
  }

  void test_unique(Value list, schema::Names keys) {
    if (list.items().size() < 2) return;
    ItemIndex seen(arena_, keys);
    for (const Value& item : list.items()) {
      if (seen.add(item)) continue;
      failures_.add(View(&item), Reason::Duplicate, "item-repeated"_rule, "this repeats an earlier item; remove it");
    }
  }

  // Without `keys`, the items of a list have no counterparts.
  void descend(View holder, View before, schema::Names keys) {
    const Value value = holder.raw();
    if (value.is(Value::Kind::Record)) return visit_record(holder, before);
    for (const Entry& entry : value.entries()) {
      const Entry* earlier = before.raw().find(entry.key.as_string());
      visit_record(View(&entry.value), earlier != nullptr ? View(&earlier->value) : View());
    }
    if (keys.empty() || !before.is_set()) {
      for (const Value& item : value.items()) visit_record(View(&item), View());
      return;
    }
    const ItemIndex earlier(arena_, keys, before);
    for (const Value& item : value.items()) visit_record(View(&item), earlier.find(item));
  }

  Arena& arena_;
  Release release_;
  bool enforces_beta_;
  Failures failures_;
};

}  // namespace

std::vector<Failure> apply_tags(const Checker& c, View object, View previous) {
  if (c.before(Change::TagsEnforced)) return {};
  TagWalk walk(c);
  walk.visit_record(object, previous);
  return walk.take_failures();
}

}  // namespace kubelith::declared
