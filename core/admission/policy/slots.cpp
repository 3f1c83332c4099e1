#include "core/admission/policy/slots.h"

#include <algorithm>

namespace kubelith::admission {
namespace {

// The steps are gathered backwards.
bool find_slot(const Value& from, const Value* wanted, std::vector<Step>& steps) {
  if (&from == wanted) return true;
  const auto leads_there = [&](const Value& member, const Step& step) {
    if (!find_slot(member, wanted, steps)) return false;
    steps.push_back(step);
    return true;
  };
  for (size_t i = 0; i < from.items().size(); ++i) {
    if (leads_there(from.items()[i], {Step::Index, {}, i})) return true;
  }
  for (const Entry& entry : from.entries()) {
    if (leads_there(entry.value, {Step::Key, entry.key.as_string()})) return true;
  }
  const std::span<const schema::Field> fields = schema::type(from.type()).fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (leads_there(from.first_field()[i], {Step::Field, fields[i].name})) return true;
  }
  return false;
}

}  // namespace

const Value* member_slot(const Value& object, std::string_view name) {
  if (object.is(Value::Kind::Record)) {
    const int position = schema::type(object.type()).find_field(name);
    return position >= 0 ? object.first_field() + position : nullptr;
  }
  const Entry* entry = object.find(name);
  return entry != nullptr ? &entry->value : nullptr;
}

std::vector<Step> steps_to(const Value& root, const Value* slot) {
  std::vector<Step> steps;
  find_slot(root, slot, steps);
  std::reverse(steps.begin(), steps.end());
  return steps;
}

const Value* follow_steps(const Value& root, std::span<const Step> steps) {
  const Value* slot = &root;
  for (const Step& step : steps) {
    const bool has_item = step.index < slot->items().size();
    const Value* next = step.kind != Step::Index ? member_slot(*slot, step.name)
                        : has_item               ? &slot->items()[step.index]
                                                 : nullptr;
    if (next == nullptr) break;
    slot = next;
  }
  return slot;
}

}  // namespace kubelith::admission
