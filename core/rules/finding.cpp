// Turns what a rule reports into a finding: works out the path and the position.
#include "core/rules/finding.h"

#include <algorithm>

#include "core/codec/locate.h"
#include "core/rules/checker.h"

namespace kubelith {
namespace {

// The way from the root to a slot.
struct Trail {
  std::vector<Step> steps;
  std::vector<const Value*> slots;  // the root's, and then the one that each step leads to
  bool at_key = false;
};

// Views carry no path, so that valid objects pay nothing for one. A finding searches for its slot instead.
// The trail is built backwards.
bool search(const Value* from, const Value* wanted, Trail& trail) {
  const auto leads_there = [&](const Value& member, const Step& step) {
    if (!search(&member, wanted, trail)) return false;
    trail.steps.push_back(step);
    trail.slots.push_back(from);
    return true;
  };
  if (from == wanted) {
    trail.slots.push_back(from);
    return true;
  }
  if (from->is(Value::Kind::List)) {
    const std::span<Value> items = from->items();
    for (size_t i = 0; i < items.size(); ++i) {
      if (leads_there(items[i], {Step::Index, {}, i})) return true;
    }
    return false;
  }
  const std::span<const schema::Field> fields = schema::type(from->type()).fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (leads_there(from->first_field()[i], {Step::Field, fields[i].name})) return true;
  }
  const bool is_record = from->is(Value::Kind::Record);
  for (const Entry& entry : (is_record ? from->unknown_fields() : *from).entries()) {
    trail.at_key = &entry.key == wanted;
    if (leads_there(trail.at_key ? entry.key : entry.value,
                    {is_record ? Step::Field : Step::Key, entry.key.as_string()}))
      return true;
  }
  return false;
}

Trail trail_to(const Value* root, const Value* slot) {
  Trail trail;
  if (root != nullptr) search(root, slot, trail);
  std::reverse(trail.steps.begin(), trail.steps.end());
  std::reverse(trail.slots.begin(), trail.slots.end());
  return trail;
}

std::vector<Step> named_steps(const Value* root, const Trail& trail, const Path& path, const Rename* renames);

// The deepest renamed slot on the trail decides, and of two renames of one slot the inner.
std::vector<Step> renamed_steps(const Value* root, const Trail& trail, const Value* anchor, const Rename* renames) {
  const std::span<const Value* const> slots =
      trail.slots.empty() ? std::span(&anchor, 1) : std::span<const Value* const>(trail.slots);
  for (size_t depth = slots.size(); depth-- > 0;) {
    for (const Rename* rename = renames; rename != nullptr; rename = rename->outer()) {
      if (rename->slot() != slots[depth]) continue;
      std::vector<Step> steps =
          named_steps(root, trail_to(root, rename->path().anchor()), rename->path(), rename->outer());
      steps.insert(steps.end(), trail.steps.begin() + static_cast<ptrdiff_t>(depth), trail.steps.end());
      return steps;
    }
  }
  return trail.steps;
}

std::vector<Step> named_steps(const Value* root, const Trail& trail, const Path& path, const Rename* renames) {
  std::vector<Step> steps = renamed_steps(root, trail, path.anchor(), renames);
  for (const Path::Edit& edit : path.edits()) {
    switch (edit.kind) {
      case Path::Edit::Up: steps.resize(steps.size() - std::min<size_t>(edit.number, steps.size())); break;
      case Path::Edit::Child: steps.push_back({Step::Field, edit.text()}); break;
      case Path::Edit::Index: steps.push_back({Step::Index, {}, edit.number}); break;
      case Path::Edit::Key: steps.push_back({Step::Key, edit.text()}); break;
      case Path::Edit::Replace: steps.assign(1, {Step::Field, edit.text()}); break;
    }
  }
  return steps;
}

std::string spell(std::span<const Step> steps) {
  std::string field;
  for (const Step& step : steps) {
    if (step.kind == Step::Field) {
      if (!field.empty()) field += '.';
      field += step.name;
    } else {
      field += step.kind == Step::Index ? concat('[', step.index, ']') : concat('[', step.name, ']');
    }
  }
  return field;
}

std::string capped(std::string_view text) {
  size_t size = Checker::kMaxTextBytes;
  if (text.size() <= size) return std::string(text);
  while ((text[size] & 0xc0) == 0x80) --size;
  return concat(text.substr(0, size), "...");
}

}  // namespace

std::string_view name_of(Reason reason) {
  constexpr std::string_view kNames[] = {"FieldValueInvalid",
                                         "FieldValueRequired",
                                         "FieldValueNotSupported",
                                         "FieldValueDuplicate",
                                         "FieldValueForbidden",
                                         "FieldValueNotFound",
                                         "FieldValueTooLong",
                                         "FieldValueTooShort",
                                         "FieldValueTooMany",
                                         "FieldValueTypeInvalid",
                                         "InternalError",
                                         "UnknownField",
                                         "TypeMismatch",
                                         "BadQuantity",
                                         "BadBase64",
                                         "BadTime",
                                         "UnknownKind",
                                         "TooLarge",
                                         "Unreadable",
                                         "Warning"};
  static_assert(std::size(kNames) == static_cast<size_t>(Reason::Warning) + 1);
  return kNames[static_cast<size_t>(reason)];
}

std::string Checker::field(const Path& path) const {
  // The search is wasted on a message that report() will not keep, and would make a long list of errors quadratic.
  if (report_ == nullptr || report_->errors.size() == kMaxFindings || error_count_ > 2 * kMaxFindings) return {};
  return spell(named_steps(root_, trail_to(root_, path.anchor()), path, renames_));
}

void Checker::report(const Path& at, Reason reason, Rule rule, std::string_view message) {
  const bool is_error = reason != Reason::Warning;
  const size_t attempts = ++(is_error ? error_count_ : warning_count_);
  if (report_ == nullptr) return;
  std::vector<Finding>& findings = is_error ? report_->errors : report_->warnings;
  // Each finding costs a search of the object, so those that turn out to be repeats count towards the cap too.
  if (attempts > 2 * kMaxFindings || findings.size() == kMaxFindings) {
    report_->is_truncated = true;
    return;
  }

  const Trail trail = trail_to(root_, at.anchor());
  Finding finding{capped(spell(named_steps(root_, trail, at, renames_))), reason, rule.id, capped(message),
                  locate(document_, object_, trail.steps, trail.at_key)};
  const bool repeated = std::any_of(findings.begin(), findings.end(), [&](const Finding& other) {
    return other.position.line == finding.position.line && other.position.column == finding.position.column &&
           other.reason == reason && other.field == finding.field && other.message == finding.message;
  });
  if (!repeated) findings.push_back(std::move(finding));
}

}  // namespace kubelith
