// What rules report to, and the checks that many of them share. See docs/rules.md.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/base/text.h"
#include "core/document/view.h"
#include "core/rules/finding.h"
#include "core/rules/path.h"

namespace kubelith {

class FeatureGates;
class Rename;
struct Document;
struct Object;
struct Step;

// For an object that is not as the user wrote it, such as a merged one.
class Provenance {
 public:
  // Sets the position of a finding about the value at `steps`, and may add to its message where that came from.
  virtual void place(std::span<const Step> steps, bool at_key, Finding& finding) const = 0;

 protected:
  ~Provenance() = default;
};

// Sees each error before it is reported.
class ErrorObserver {
 public:
  // Returns the path to report it at.
  virtual Path observe(const Path& at, Reason reason) = 0;

 protected:
  ~ErrorObserver() = default;
};

// A form that a string must have. The common ones are in formats.h.
struct Format {
  bool (*accepts)(std::string_view);
  Rule rule;
  const char* description;  // completes "... is not "
};

// What a check does with an unset field: pass over it, or check it as "" or 0.
enum class Unset : uint8_t { Passes, IsChecked };

class Checker {
 public:
  static constexpr size_t kMaxFindings = 500;                    // errors, and again warnings, of one object
  static constexpr size_t kMaxTextBytes = kMaxFindingTextBytes;  // of a finding's field, and of its message

  // With a null `report`, findings are only counted.
  Checker(Release release, const FeatureGates& gates, Arena& arena, const Document& document, const Object& object,
          Report* report)
      : release_(release), gates_(gates), arena_(arena), document_(document), object_(object), report_(report) {}

  Release release() const { return release_; }
  bool since(Change change) const { return has_change(release_, change); }
  bool before(Change change) const { return !since(change); }
  bool enabled(Gate gate) const;
  // The object's own, even after it was converted to the version that the rules are written for.
  std::string_view api_version() const;
  // Scratch memory that lasts until the object is judged.
  Arena& arena() const { return arena_; }
  // Ignored errors count here, since later rules may rely on what they check.
  size_t error_count() const { return error_count_; }
  bool has_errors_to_report() const { return error_count_ > ignored_error_count_; }
  // Whether further errors would be dropped, so that there is no point in wording them.
  bool is_full() const { return error_count_ - ignored_error_count_ > kMaxFindings; }
  bool may_ignore() const { return filter_ != nullptr; }
  size_t warning_count() const { return warning_count_; }
  // A fresh checker that only counts, to ask whether something else, such as the previous object, is valid.
  Checker silent() const { return {release_, gates_, arena_, document_, object_, nullptr}; }

  // Findings. A message says what is wrong and how to mend it; it need not name the field.
  void report(const Path& at, Reason reason, Rule rule, std::string_view message);
  void invalid(const Path& at, Rule rule, std::string_view message) { report(at, Reason::Invalid, rule, message); }
  void missing(const Path& at, Rule rule, std::string_view message) { report(at, Reason::Required, rule, message); }
  void forbidden(const Path& at, Rule rule, std::string_view message) { report(at, Reason::Forbidden, rule, message); }
  void duplicate(const Path& at, Rule rule, std::string_view message) { report(at, Reason::Duplicate, rule, message); }
  void not_found(const Path& at, Rule rule, std::string_view message) { report(at, Reason::NotFound, rule, message); }
  void not_supported(const Path& at, Rule rule, std::string_view message) {
    report(at, Reason::NotSupported, rule, message);
  }
  void warn(const Path& at, Rule rule, std::string_view message) { report(at, Reason::Warning, rule, message); }

  // Checks. Each returns whether it passed, and the comment gives the reason that it reports.
  // Required. An empty string, list or map is missing too.
  bool required(View field);
  // NotSupported.
  bool one_of(String field, std::initializer_list<std::string_view> allowed, Unset unset = Unset::Passes);
  // Invalid.
  bool format(String field, const Format& format, Unset unset = Unset::Passes);
  bool in_range(Int field, int64_t least, int64_t most, Unset unset = Unset::Passes);
  bool at_least(Int field, int64_t least, Unset unset = Unset::Passes) {
    return in_range(field, least, INT64_MAX, unset);
  }
  bool non_negative(Int field) { return at_least(field, 0); }
  bool non_negative(QuantityText field);
  bool port_number(Int field, Unset unset = Unset::Passes) { return in_range(field, 1, 65535, unset); }
  bool port_number_or_name(IntOrString field, Unset unset = Unset::Passes);
  // Invalid: a count of 0 or more, or a percentage of at most `most_percent`.
  bool count_or_percent(IntOrString field, int64_t most_percent = 100);
  // TooLong.
  bool max_bytes(String field, size_t most);
  // TooMany, of a list or map.
  bool max_items(View field, size_t most);
  // `now` must be the same() as `before`.
  bool immutable(View now, View before, Reason reason = Reason::Invalid);

  // For the pipeline: the slot that paths start from.
  void set_root(const Value* root) { root_ = root; }
  // `name` must outlive the findings, as a literal does.
  void set_stage(const char* name) {
    stage_ = name;
    sound_metadata_ = nullptr;
  }
  const char* stage() const { return stage_; }
  void set_filter(const FindingFilter* filter) { filter_ = filter; }
  void set_error_observer(ErrorObserver* observer) { error_observer_ = observer; }
  void set_field_validation(FieldValidation mode) { field_validation_ = mode; }
  void set_provenance(const Provenance* provenance) { provenance_ = provenance; }
  // For an object that is maps throughout: `spec.size`, not `[spec][size]`.
  void set_dotted_keys(bool are_dotted) { has_dotted_keys_ = are_dotted; }
  // Once decoding has left out the fields of ignored errors, no rule can trip over them.
  void forget_ignored_errors() {
    error_count_ -= ignored_error_count_;
    ignored_error_count_ = 0;
  }
  // The metadata whose labels, annotations, owners and finalizers were last found to be sound, in this stage.
  const Value* sound_metadata() const { return sound_metadata_; }
  void set_sound_metadata(const Value* first_field) { sound_metadata_ = first_field; }
  // The text of a path, for a message.
  std::string field(const Path& path) const;

 private:
  friend class Rename;
  friend class SlotFinder;

  Release release_;
  const FeatureGates& gates_;
  Arena& arena_;
  const Document& document_;
  const Object& object_;
  Report* report_;
  const Value* root_ = nullptr;
  const Value* sound_metadata_ = nullptr;
  ErrorObserver* error_observer_ = nullptr;
  const Rename* renames_ = nullptr;
  const char* stage_ = stage::kValidation;
  const FindingFilter* filter_ = nullptr;
  const Provenance* provenance_ = nullptr;
  FieldValidation field_validation_ = FieldValidation::Strict;
  bool has_dotted_keys_ = false;
  size_t error_count_ = 0;
  size_t warning_count_ = 0;
  size_t ignored_error_count_ = 0;
  size_t ignored_warning_count_ = 0;
  // Findings mostly come in the object's order, so each search starts where the last ended: a member for each depth.
  mutable uint32_t last_found_[16] = {};
  mutable uint64_t searched_values_ = 0;
};

// While it lives, findings at or under `view` have `path` in place of that view's own. For one check:
//   Rename(c, port.name(), port)->format(port.name(), kPortName);
class Rename {
 public:
  Rename(Checker& checker, View view, const Path& path)
      : checker_(checker), outer_(checker.renames_), slot_(view.slot()), path_(path) {
    checker.renames_ = this;
  }
  Rename(const Rename&) = delete;
  Rename& operator=(const Rename&) = delete;
  ~Rename() { checker_.renames_ = outer_; }
  Checker* operator->() const { return &checker_; }

  const Rename* outer() const { return outer_; }
  const Value* slot() const { return slot_; }
  const Path& path() const { return path_; }

 private:
  Checker& checker_;
  const Rename* outer_;
  const Value* slot_;
  Path path_;
};

// Whether `value` is the decoded text of Go's zero time, in a field of a type that holds times.
bool is_zero_time(Value value, schema::TypeId type);

// The server's semantic equality: an empty list or map equals an unset one, and quantities are compared by value.
// `type` is needed only to find quantities outside any record.
bool same(Value a, Value b, schema::TypeId type = schema::kAnyType);
inline bool same(View a, View b) { return same(a.raw(), b.raw()); }
bool same(QuantityText a, QuantityText b);
bool same(Map<QuantityText> a, Map<QuantityText> b);
// The same for two records of one type, passing over some of their fields, given as views into `a`.
bool same_except(View a, View b, std::initializer_list<View> ignored);

}  // namespace kubelith
