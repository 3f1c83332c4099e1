// Paths in an object whose type only its schema tells, kept on the stack until a finding needs one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/crd/node.h"
#include "core/rules/checker.h"

namespace kubelith::crd {

// How the key of a map is written. The server's OpenAPI checks write `a.key`, and its other checks `a[key]`.
enum class KeyStyle : uint8_t { Dotted, Bracketed };

// The way from the value that is judged to a slot inside it. A step borrows its parent.
class Trail {
 public:
  explicit Trail(const Value* root) : slot_(root) {}

  // `is_named` tells a declared property from the key of a map.
  Trail member(const Entry& entry, bool is_named) const {
    return {this, &entry.value, is_named ? Step::Property : Step::Key, &entry.key};
  }
  Trail item(size_t index) const { return {this, &value().items()[index], Step::Index, nullptr}; }

  Value value() const { return *slot_; }
  View view() const { return View(slot_); }
  bool is_root() const { return parent_ == nullptr; }
  // Of a member; empty for an item.
  std::string_view key() const { return key_ != nullptr ? key_->as_string() : ""; }
  // Empty at the root.
  std::string text(KeyStyle style) const;

 private:
  enum class Step : uint8_t { Property, Key, Index };
  Trail(const Trail* parent, const Value* slot, Step step, const Value* key)
      : parent_(parent), slot_(slot), key_(key), step_(step) {}

  const Trail* parent_ = nullptr;
  const Value* slot_;
  const Value* key_ = nullptr;
  Step step_ = Step::Property;
};

// Calls `visit(schema, trail)` for each member or item of the value at `at` whose schema has `feature`.
template <class Visit>
void for_each_child_with(Feature feature, const Node& schema, const Trail& at, const Visit& visit) {
  if ((schema.features_below & feature) == 0) return;
  for (const Entry& entry : at.value().entries()) {
    if (feature == kKeyedLists && !entry.value.is(Value::Kind::Map) && !entry.value.is(Value::Kind::List)) continue;
    const Node* named = schema.property(entry.key.as_string());
    const Node* child = named != nullptr ? named : schema.additional;
    if (child != nullptr && child->has(feature)) visit(*child, at.member(entry, named != nullptr));
  }
  if (schema.items == nullptr || !schema.items->has(feature)) return;
  for (size_t i = 0; i < at.value().items().size(); ++i) visit(*schema.items, at.item(i));
}

// `path`, and then `.name` or, if `path` is empty, `name`.
std::string child_path(std::string_view path, std::string_view name);

// What a CRD's author wrote for its users: not quoted or cut short, but on one line and safe on a terminal.
std::string printable(std::string_view text);

// Makes findings about one value: a whole custom resource, or a default in a CRD.
class Reporter {
 public:
  enum class Subject : uint8_t { Resource, Default };
  Reporter(Checker& checker, View root, Subject subject) : checker_(checker), root_(root), subject_(subject) {}

  Checker& checker() const { return checker_; }
  Trail root() const { return Trail(root_.slot()); }

  // The server's field for a path from the root.
  std::string field(std::string_view path, KeyStyle style) const;
  void report(View anchor, std::string_view field, Reason reason, Rule rule, std::string_view message) const {
    checker_.report(Path(anchor).as(field), reason, rule, message);
  }
  void report(const Trail& at, Reason reason, Rule rule, std::string_view message) const;
  // Whether further findings would be dropped, so that there is no point in spelling out their paths.
  bool is_full() const { return checker_.is_full(); }

 private:
  Checker& checker_;
  View root_;
  Subject subject_;
};

// Runs `check(checker)`, whose findings are at or under `at` by their views alone. It runs a second time if it has
// any, since only then is the path to `at` worked out.
template <class Check>
void check_at(const Reporter& reporter, const Trail& at, const Check& check) {
  Checker trial = reporter.checker().silent();
  check(trial);
  if (trial.error_count() == 0 || reporter.is_full()) return;
  const std::string field = reporter.field(at.text(KeyStyle::Bracketed), KeyStyle::Bracketed);
  const Rename rename(reporter.checker(), at.view(), Path(at.view()).as(field));
  check(reporter.checker());
}

}  // namespace kubelith::crd
