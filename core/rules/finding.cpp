// Turns what a rule reports into a finding: works out the path and the position.
#include "core/rules/finding.h"

#include <algorithm>
#include <functional>

#include "core/codec/locate.h"
#include "core/rules/checker.h"

namespace kubelith {

// Views carry no path, so that valid objects pay nothing for one. A finding searches for its slot instead.
class SlotFinder {
 public:
  // The way from the root to a slot.
  struct Route {
    std::vector<Step> steps;
    std::vector<const Value*> slots;  // the root's, and then the one that each step leads to
    bool at_key = false;
  };

  explicit SlotFinder(const Checker& checker) : checker_(checker) {}

  Route route_to(const Value* slot) const {
    Route route;
    const bool is_in_no_object = !std::less<>()(slot, kAbsentSlots) && std::less<>()(slot, std::end(kAbsentSlots));
    if (checker_.root_ != nullptr && !is_in_no_object) search(checker_.root_, slot, 0, route);
    std::reverse(route.steps.begin(), route.steps.end());
    std::reverse(route.slots.begin(), route.slots.end());
    return route;
  }

  // The steps that the server names for `path`, whose anchor is at the end of `route`.
  std::vector<Step> named_steps(const Route& route, const Path& path, const Rename* renames) const {
    std::vector<Step> steps = renamed_steps(route, path.anchor(), renames);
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

 private:
  // The route is built backwards.
  bool search(const Value* from, const Value* wanted, size_t depth, Route& route) const {
    ++checker_.searched_values_;
    if (from == wanted) {
      route.slots.push_back(from);
      return true;
    }
    const bool is_record = from->is(Value::Kind::Record);
    const std::span<const Value> slots = is_record ? from->fields() : from->items();
    const std::span<const Entry> entries = (is_record ? from->unknown_fields() : *from).entries();
    const size_t count = slots.size() + entries.size();
    uint32_t* last_found = depth < std::size(checker_.last_found_) ? &checker_.last_found_[depth] : nullptr;
    size_t member = last_found != nullptr && *last_found < count ? *last_found : 0;
    for (size_t tried = 0; tried < count; ++tried, member = member + 1 == count ? 0 : member + 1) {
      const Entry* entry = member < slots.size() ? nullptr : &entries[member - slots.size()];
      route.at_key = entry != nullptr && &entry->key == wanted;
      const Value* next = entry == nullptr ? &slots[member] : route.at_key ? &entry->key : &entry->value;
      if (!search(next, wanted, depth + 1, route)) continue;
      route.steps.push_back(step_to(*from, member, entry));
      route.slots.push_back(from);
      if (last_found != nullptr) *last_found = static_cast<uint32_t>(member);
      return true;
    }
    return false;
  }

  Step step_to(Value container, size_t member, const Entry* entry) const {
    const bool is_record = container.is(Value::Kind::Record);
    if (entry != nullptr)
      return {is_record || checker_.has_dotted_keys_ ? Step::Field : Step::Key, entry->key.as_string()};
    return is_record ? Step{Step::Field, schema::type(container.type()).fields()[member].name}
                     : Step{Step::Index, {}, member};
  }

  // The deepest renamed slot on the route decides, and of two renames of one slot the inner.
  std::vector<Step> renamed_steps(const Route& route, const Value* anchor, const Rename* renames) const {
    const std::span<const Value* const> slots =
        route.slots.empty() ? std::span(&anchor, 1) : std::span<const Value* const>(route.slots);
    for (size_t depth = slots.size(); depth-- > 0;) {
      for (const Rename* rename = renames; rename != nullptr; rename = rename->outer()) {
        if (rename->slot() != slots[depth]) continue;
        std::vector<Step> steps = named_steps(route_to(rename->path().anchor()), rename->path(), rename->outer());
        steps.insert(steps.end(), route.steps.begin() + static_cast<ptrdiff_t>(depth), route.steps.end());
        return steps;
      }
    }
    return route.steps;
  }

  const Checker& checker_;
};

namespace {

// About a second of searching. Past it no finding is ignored for its field, so the report fills up and the work ends.
constexpr uint64_t kMaxSearchedValues = 100'000'000;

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

std::vector<PathStep> owned_steps(std::span<const Step> steps) {
  std::vector<PathStep> path;
  path.reserve(steps.size());
  for (const Step& step : steps) path.push_back({capped(step.name), step.index, step.kind == Step::Index});
  return path;
}

bool are_alike(const Finding& a, const Finding& b) {
  return a.position.line == b.position.line && a.position.column == b.position.column && a.reason == b.reason &&
         a.field == b.field && a.message == b.message;
}

}  // namespace

std::string capped(std::string_view text, size_t most) {
  if (text.size() <= most) return std::string(text);
  while (most > 0 && (text[most] & 0xc0) == 0x80) --most;
  return concat(text.substr(0, most), "...");
}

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
                                         "FieldValueTooFew",
                                         "FieldValueTypeInvalid",
                                         "InternalError",
                                         "FieldManagerConflict",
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
  if (report_ == nullptr || is_full() || searched_values_ > 2 * kMaxSearchedValues) return {};
  const SlotFinder finder(*this);
  return spell(finder.named_steps(finder.route_to(path.anchor()), path, renames_));
}

void Checker::report(const Path& given, Reason reason, Rule rule, std::string_view message) {
  if (reason == Reason::UnknownField && field_validation_ != FieldValidation::Strict) {
    if (field_validation_ == FieldValidation::Ignore) return;
    reason = Reason::Warning;
  }
  const bool is_error = reason != Reason::Warning;
  const Path at = is_error && error_observer_ != nullptr ? error_observer_->observe(given, reason) : given;
  size_t& ignored = is_error ? ignored_error_count_ : ignored_warning_count_;
  const size_t attempts = ++(is_error ? error_count_ : warning_count_) - ignored;
  if (filter_ != nullptr && filter_->ignores_rule(rule.id)) {
    ++ignored;
    return;
  }
  if (report_ == nullptr) return;
  std::vector<Finding>& findings = is_error ? report_->errors : report_->warnings;
  // Each finding costs a search of the object, so those that turn out to be repeats count towards the cap too.
  const bool has_room = attempts <= 2 * kMaxFindings && findings.size() < kMaxFindings;
  if (!has_room && report_->is_truncated) return;

  const SlotFinder finder(*this);
  const SlotFinder::Route route = finder.route_to(at.anchor());
  std::string field = capped(spell(finder.named_steps(route, at, renames_)));
  if (filter_ != nullptr && searched_values_ <= kMaxSearchedValues && filter_->ignores_field(field)) {
    ++ignored;
    return;
  }
  if (!has_room) {
    report_->is_truncated = true;
    return;
  }
  Finding finding{std::move(field), reason, rule.id, capped(message), {}, stage_, owned_steps(route.steps)};
  if (provenance_ != nullptr) {
    provenance_->place(route.steps, route.at_key, finding);
  } else {
    finding.position = locate(document_, object_, route.steps, route.at_key);
  }
  const auto is_alike = [&](const Finding& other) { return are_alike(finding, other); };
  if (std::none_of(findings.begin(), findings.end(), is_alike)) findings.push_back(std::move(finding));
}

}  // namespace kubelith
