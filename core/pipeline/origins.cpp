#include "core/pipeline/origins.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/codec/locate.h"
#include "core/merge/keyed_list.h"
#include "core/merge/last_applied.h"
#include "core/merge/strategic.h"

namespace kubelith {
namespace {

// Many findings in long lists would take quadratic time, so past this many items they stand at their list.
constexpr size_t kMaxTracedItems = 1'000'000;

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_word = [&](size_t at) { return at < text.size() && is_ascii_letter(text[at]); };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  }
  return false;
}

Value step_into(Value value, const Step& step) {
  if (step.kind != Step::Index) return value.get(step.name);
  return step.index < value.items().size() ? value.items()[step.index] : Value();
}

// An object or list with nothing in it is there because Go writes one, not because anybody set it.
bool says_something(Value value) {
  bool found = !value.is_absent() && !merge::is_null(value) && !merge::is_object(value) && !merge::is_list(value);
  merge::for_each_slot(value, [&](const merge::Slot&, Value member) { found = found || says_something(member); });
  return found || !value.items().empty();
}

class MergeOrigins final : public Provenance {
 public:
  MergeOrigins(const Exchange& exchange, const Passage& passage, const MergeSides& sides)
      : arena_(exchange.arena),
        subject_(exchange.request.subject),
        method_(exchange.request.method),
        passage_(passage),
        sides_(sides) {}

  void place(std::span<const Step> steps, bool at_key, Finding& finding) const override {
    MergeSides at = sides_;
    MergeSides holder = sides_;
    Value judged = passage_.object().raw();
    std::vector<Step> in_file;
    for (const Step& step : steps) {
      holder = at;
      Step own_step = step;
      at = step.kind == Step::Index ? item_of(holder, own_step) : member_of(holder, step.name);
      judged = step_into(judged, step);
      if (!at.manifest.is_absent()) in_file.push_back(own_step);
    }
    finding.position = locate(*subject_.document, *subject_.object, in_file, at_key && in_file.size() == steps.size());
    if (traced_items_ > kMaxTracedItems || finding.stage == std::string_view(stage::kDecoding)) return;

    if (finding.reason == Reason::TooLong && finding.field == "metadata.annotations") {
      finding.message += note_on_annotations();
    } else if (at.manifest.is_absent() && says_something(at.merged) && says_something(at.live)) {
      finding.message += concat(". This is not in your file: it stays from the live object. ", how_to_clear(steps));
    } else if (at.manifest.is_absent() && !says_something(at.merged) && says_something(judged)) {
      if (finding.reason != Reason::Required && finding.reason != Reason::Warning)
        finding.message += ". This is not in your file: the server fills it in, so set it yourself";
    } else if (finding.reason != Reason::Warning) {
      note_kept_member(at, finding) || note_kept_member(holder, finding);
    }
  }

 private:
  static MergeSides member_of(const MergeSides& holder, std::string_view name) {
    return {holder.manifest.get(name), holder.live.get(name), holder.merged.get(name), holder.type.member(name)};
  }

  // Also turns `step` into the item's place in the file.
  MergeSides item_of(const MergeSides& list, Step& step) const {
    const Value item = step_into(list.merged, step);
    const Value live = step_into(list.live, {Step::Index, {}, partner_in(list.live, list, step.index)});
    step.index = partner_in(list.manifest, list, step.index);
    return {step_into(list.manifest, step), live, item, list.type.item()};
  }

  // The place in `other` of what became the merged item at `index`. Repeats of a key pair up in order.
  size_t partner_in(Value other, const MergeSides& list, size_t index) const {
    const bool is_keyed = method_ == Method::Apply ? list.type.has_strategy(schema::MergeTraits::kMerge)
                                                   : list.type.list_type() != merge::ListType::Atomic;
    const std::span<const Value> items = list.merged.items();
    if (!is_keyed || index >= items.size()) return index;
    traced_items_ += index + other.items().size();
    if (traced_items_ > kMaxTracedItems) return SIZE_MAX;

    const std::string_view key = key_of(items[index], list.type);
    const auto has_key = [&](Value item) { return key_of(item, list.type) == key; };
    auto earlier = std::count_if(items.begin(), items.begin() + static_cast<ptrdiff_t>(index), has_key);
    for (size_t i = 0; i < other.items().size(); ++i) {
      if (has_key(other.items()[i]) && earlier-- == 0) return i;
    }
    return SIZE_MAX;
  }

  std::string_view key_of(Value item, merge::Type list) const {
    if (method_ != Method::Apply) return merge::step_of_item(arena_, item, list).text;
    return merge::strategic::key_text(arena_, list.merge_key().empty() ? item : item.get(list.merge_key()));
  }

  std::string how_to_clear(std::string_view name) const {
    if (method_ == Method::Apply) return concat("To clear it, write `", name, ": null`");
    return "Server-side apply only removes what its manager set before, so remove it with `kubectl patch` or "
           "`kubectl edit`, or apply it once with its live value and then without it";
  }

  std::string how_to_clear(std::span<const Step> steps) const {
    const bool is_field = !steps.empty() && steps.back().kind != Step::Index;
    return is_field ? how_to_clear(steps.back().name) : "Remove it with `kubectl patch` or `kubectl edit`";
  }

  // Where the user's value clashes with one beside it, such as the other half of a union, the message names that one.
  bool note_kept_member(const MergeSides& object, Finding& finding) const {
    if (!merge::is_object(object.manifest) || !object.merged.is(Value::Kind::Record)) return false;
    std::string_view kept;
    merge::for_each_slot(object.merged, [&](const merge::Slot& slot, Value member) {
      const bool is_kept = object.manifest.get(slot.name).is_absent() && says_something(member);
      if (kept.empty() && is_kept && has_word(finding.message, slot.name)) kept = slot.name;
    });
    if (kept.empty()) return false;
    finding.message +=
        concat(". Your file has no ", kept, " here, but it stays from the live object. ", how_to_clear(kept));
    return true;
  }

  std::string note_on_annotations() const {
    const size_t bytes = merge::last_applied_text(sides_.merged).size();
    if (method_ != Method::Apply || bytes < merge::kMaxAnnotationBytes / 2) return "";
    return concat(". `kubectl apply` keeps a copy of the whole manifest in an annotation, which here takes ", bytes,
                  " bytes; use server-side apply, which keeps none");
  }

  Arena& arena_;
  Subject subject_;
  Method method_;
  const Passage& passage_;
  MergeSides sides_;
  mutable size_t traced_items_ = 0;
};

// Whether `stored` has every value that `wanted` sets, outside its lists.
bool has_all_of(Value stored, Value wanted) {
  if (!merge::is_object(wanted)) return merge::is_null(wanted) || merge::is_list(wanted) || equal(stored, wanted);
  bool has_all = true;
  merge::for_each_slot(wanted, [&](const merge::Slot& slot, Value member) {
    has_all = has_all && has_all_of(merge::member_at(stored, slot), member);
  });
  return has_all;
}

void warn_of_lost_in_list(Checker& checker, Value written, Value merged, merge::Type type);

void warn_of_lost_below(Checker& checker, Value written, Value merged, merge::Type type) {
  if (merge::identical(written, merged)) return;
  if (merge::is_list(written) && !type.merge_key().empty()) warn_of_lost_in_list(checker, written, merged, type);
  merge::for_each_slot(written, [&](const merge::Slot& slot, Value member) {
    if (merge::is_list(member) || merge::is_object(member))
      warn_of_lost_below(checker, member, merge::member_at(merged, slot), type.member(slot));
  });
}

void warn_of_lost_in_list(Checker& checker, Value written, Value merged, merge::Type type) {
  constexpr size_t kMaxRepeatsCompared = 16;
  const std::string_view key = type.merge_key();
  const auto key_of = [&](Value item) { return merge::strategic::key_text(checker.arena(), item.get(key)); };
  std::unordered_map<std::string_view, std::vector<Value>> results;
  for (const Value item : merged.items()) results[key_of(item)].push_back(item);

  for (const Value& item : written.items()) {
    const std::vector<Value>& alike = results[key_of(item)];
    if (item.get(key).is_absent() || alike.size() > kMaxRepeatsCompared) continue;
    const auto kept = std::find_if(alike.begin(), alike.end(), [&](Value result) { return has_all_of(result, item); });
    if (kept != alike.end()) {
      warn_of_lost_below(checker, item, *kept, type.item());
      continue;
    }
    checker.warn(
        View(&item), "advice-merge-loses-item"_rule,
        concat("`kubectl apply` matches the items of this list by ", key, " alone, and another item has or had ",
               "the same one, so this one would not be stored as it is written. Use server-side apply or ",
               "`kubectl replace`"));
  }
}

}  // namespace

void trace_origins(const Exchange& exchange, Passage& passage, const MergeSides& sides) {
  if (exchange.outcome == nullptr) return;
  passage.checker().set_provenance(&make_in<MergeOrigins>(exchange.arena, exchange, passage, sides));
}

void warn_of_lost_items(Checker& checker, const Value& written, const MergeSides& sides) {
  warn_of_lost_below(checker, written, sides.merged, sides.type);
}

void warn_of_stale_secret_keys(Checker& checker, const Value& written, const MergeSides& sides,
                               std::span<const std::string_view> old_keys) {
  for (const std::string_view key : old_keys) {
    const bool is_still_set =
        !written.get("stringData").get(key).is_absent() || !written.get("data").get(key).is_absent();
    if (is_still_set || sides.merged.get("data").get(key).is_absent()) continue;
    checker.warn(Path(View(&written)).child("stringData").key(key), "advice-secret-key-stays"_rule,
                 concat("the key ", quote(key), " is gone from stringData, but stays in the Secret's data; remove it ",
                        "with `kubectl patch`, or keep the keys in data, where an apply can remove them"));
  }
}

}  // namespace kubelith
