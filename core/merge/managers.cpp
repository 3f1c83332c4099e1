#include "core/merge/managers.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "core/base/text.h"
#include "core/gen/meta_v1.h"
#include "core/merge/values.h"

namespace kubelith::merge {
namespace {

using meta::v1::ManagedFieldsEntry;

constexpr size_t kMaxUpdaters = 10;
constexpr std::string_view kOldUpdates = "ancient-changes";

auto identity_of(const Writer& writer) {
  return std::tuple(!writer.applies, writer.name, writer.applies ? "" : writer.api_version, writer.subresource);
}

// Times are all in one form, so their text sorts. A write with no clock at hand comes last.
auto age_of(const Manager& manager) { return std::pair(manager.is_latest && manager.time.empty(), manager.time); }

Manager read_manager(Arena& arena, Value written) {
  const Value record =
      written.type() == ManagedFieldsEntry::kType ? written : as_type(arena, written, ManagedFieldsEntry::kType);
  const ManagedFieldsEntry entry(&record);
  const auto require = [&](bool holds, std::string_view need) {
    if (holds) return;
    throw Error(Status::Internal, "managed-fields"_rule,
                concat("the entry of metadata.managedFields for ", quote(entry.manager()), " needs ", need), written);
  };
  require(entry.operation() == "Apply" || entry.operation() == "Update", "the operation Apply or Update");
  require(!entry.api_version().empty(), "an apiVersion");
  require(entry.fields_type() == "FieldsV1", "fieldsType: FieldsV1");

  Manager manager{{entry.manager(), entry.operation() == "Apply", entry.api_version(), entry.subresource()}};
  manager.time = entry.time().text();
  if (entry.fields_v1().is_set()) {
    manager.written = entry.fields_v1().raw();
    manager.fields = manager.written_fields = read_fields(arena, manager.written);
  }
  return manager;
}

Value write_manager(Arena& arena, const Manager& manager) {
  const Value record = Value::record(arena, ManagedFieldsEntry::kType);
  const ManagedFieldsEntry entry(&record);
  const auto slot = [&](View field) -> Value& { return record.first_field()[field.slot() - record.first_field()]; };
  const auto set_text = [&](View field, std::string_view text) {
    if (!text.empty()) slot(field) = Value::string(arena, text);
  };
  set_text(entry.manager(), manager.name);
  set_text(entry.operation(), manager.applies ? "Apply" : "Update");
  set_text(entry.api_version(), manager.api_version);
  set_text(entry.time(), manager.time);
  set_text(entry.fields_type(), "FieldsV1");
  set_text(entry.subresource(), manager.subresource);
  const bool is_as_read = !manager.written.is_absent() && same_paths(manager.fields, manager.written_fields);
  slot(entry.fields_v1()) = is_as_read ? manager.written : write_fields(arena, manager.fields);
  return record;
}

}  // namespace

Managers read_managers(Arena& arena, Value entries) {
  Managers managers;
  managers.reserve(entries.items().size() + 1);
  for (size_t i = entries.items().size(); i-- > 0;) managers.push_back(read_manager(arena, entries.items()[i]));
  const auto comes_before = [](const Manager& a, const Manager& b) { return identity_of(a) < identity_of(b); };
  if (managers.size() > 1) std::stable_sort(managers.begin(), managers.end(), comes_before);
  const auto is_repeat = [](const Manager& a, const Manager& b) { return a.is_same_manager(b); };
  managers.erase(std::unique(managers.begin(), managers.end(), is_repeat), managers.end());
  return managers;
}

Value write_managers(Arena& arena, Managers managers) {
  if (managers.empty()) return {};
  const auto order = [](const Manager& m) {
    return std::tuple(!m.applies, age_of(m), m.name, m.api_version, m.subresource);
  };
  std::sort(managers.begin(), managers.end(), [&](const Manager& a, const Manager& b) { return order(a) < order(b); });
  const Value entries = Value::list(arena, managers.size());
  for (size_t i = 0; i < managers.size(); ++i) entries.items()[i] = write_manager(arena, managers[i]);
  return entries;
}

Manager* find_manager(Managers& managers, const Writer& writer) {
  const auto found = std::find_if(managers.begin(), managers.end(),
                                  [&](const Manager& manager) { return manager.is_same_manager(writer); });
  return found != managers.end() ? &*found : nullptr;
}

void cap_updaters(Arena& arena, Managers& managers) {
  const auto updaters_end =
      std::partition(managers.begin(), managers.end(), [](const Manager& manager) { return !manager.applies; });
  auto count = static_cast<size_t>(updaters_end - managers.begin());
  if (count <= kMaxUpdaters) return;
  std::sort(managers.begin(), updaters_end, [](const Manager& a, const Manager& b) {
    return std::pair(age_of(a), identity_of(a)) < std::pair(age_of(b), identity_of(b));
  });

  // The oldest entry of each version takes in the next ones.
  struct Bucket {
    Manager* oldest;
    std::vector<FieldSet> sets;
  };
  std::unordered_map<std::string_view, Bucket> buckets;
  for (auto manager = managers.begin(); manager != updaters_end && count > kMaxUpdaters; ++manager) {
    const auto [found, is_first] = buckets.try_emplace(manager->api_version, Bucket{&*manager});
    found->second.sets.push_back(std::exchange(manager->fields, {}));
    if (is_first) continue;
    Manager& joined = *found->second.oldest;
    joined.name = kOldUpdates;
    joined.subresource = {};
    joined.time = manager->time;
    --count;
  }
  for (const auto& [version, bucket] : buckets) bucket.oldest->fields = united(arena, bucket.sets);
  std::erase_if(managers, [](const Manager& manager) { return manager.fields.empty(); });
}

std::string describe(const Writer& writer) {
  return writer.subresource.empty() ? quote(writer.name)
                                    : concat(quote(writer.name), " (through ", quote(writer.subresource), ')');
}

}  // namespace kubelith::merge
