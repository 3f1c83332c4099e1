#include "core/groups/declared/relations.h"

#include <algorithm>

namespace kubelith::declared {
namespace {

using schema::Tag;

void test_union(schema::Names members, View record, View previous, Failures& failures) {
  const auto is_in = [](View holder, std::string_view member) { return is_present(holder.raw().get(member)); };
  const auto is_set = [&](std::string_view member) { return is_in(record, member); };
  const auto is_as_before = [&](std::string_view member) { return is_set(member) == is_in(previous, member); };
  if (std::count_if(members.begin(), members.end(), is_set) == 1) return;
  if (previous.is_set() && std::all_of(members.begin(), members.end(), is_as_before)) return;
  std::string listed;
  for (const std::string_view member : members) listed += concat(listed.empty() ? "" : ", ", member);
  failures.add(record, Reason::Invalid, "one-of-fields"_rule, concat("set exactly one of: ", listed));
}

// A field, and the one that decides whether it may or must be set.
struct Pair {
  View field;
  View other;
  std::string_view field_name;
  std::string_view other_name;
};

Pair pair_in(View record, const Tag& tag) {
  const auto fields = schema::type(record.raw().type()).fields();
  const Value* slots = record.raw().first_field();
  return {View(slots + tag.field), View(slots + tag.other), fields[tag.field].name, fields[tag.other].name};
}

void test_choice(const Tag& tag, const Pair& pair, Failures& failures) {
  const std::string_view choice = tag.names[0];
  const bool is_chosen = pair.other.raw().as_string() == choice;
  const bool is_set = is_present(pair.field.raw());
  const bool is_union = tag.test == Tag::Test::UnionMember;
  if (is_set && !is_chosen) {
    failures.add(pair.field, is_union ? Reason::Invalid : Reason::Forbidden, "field-of-choice"_rule,
                 concat("remove this, or set ", pair.other_name, " to ", choice));
  } else if (!is_set && is_chosen && tag.test != Tag::Test::OptionalInMode) {
    failures.add(pair.field, is_union ? Reason::Invalid : Reason::Required, "field-of-choice"_rule,
                 concat("this is required when ", pair.other_name, " is ", choice));
  }
}

void test_dependency(const Tag& tag, const Pair& pair, Failures& failures) {
  const bool needs = tag.test == Tag::Test::Needs;
  if (!is_present(pair.field.raw()) || is_present(pair.other.raw()) == needs) return;
  failures.add(pair.other, needs ? Reason::Required : Reason::Forbidden, "dependent-field"_rule,
               concat(needs ? "set this" : "remove this", ", or remove ", pair.field_name));
}

// An update is not refused for a relation that it leaves as it was.
bool is_as_before(const Tag& tag, const Pair& now, const Pair& before) {
  const auto is_alike = [](View a, View b) { return is_present(a.raw()) == is_present(b.raw()); };
  switch (tag.test) {
    case Tag::Test::Needs:
    case Tag::Test::Excludes: return is_alike(now.field, before.field) && is_alike(now.other, before.other);
    case Tag::Test::UnionMember: return is_alike(now.field, before.field) && same(now.other, before.other);
    default: return same(now.field, before.field) && same(now.other, before.other);
  }
}

}  // namespace

bool is_present(Value value) {
  const bool is_collection = value.is(Value::Kind::List) || value.is(Value::Kind::Map);
  return is_collection ? !value.items().empty() || !value.entries().empty() : !value.is_absent();
}

void test_relation(const Tag& tag, View record, View previous, Failures& failures) {
  if (tag.test == Tag::Test::Union) return test_union(tag.names, record, previous, failures);
  const Pair pair = pair_in(record, tag);
  if (previous.is_set() && is_as_before(tag, pair, pair_in(previous, tag))) return;
  if (tag.test == Tag::Test::Needs || tag.test == Tag::Test::Excludes) {
    test_dependency(tag, pair, failures);
  } else {
    test_choice(tag, pair, failures);
  }
}

}  // namespace kubelith::declared
