#include "core/groups/status.h"

#include <algorithm>

#include "core/base/time.h"
#include "core/gen/resource_v1.h"
#include "core/rules/group.h"
#include "core/rules/metadata.h"
#include "core/schema/changes.h"

// Each status.cpp in a folder of core/groups/ defines one table, and has a line here.
#define KUBELITH_STATUS_TABLES(TABLE) \
  TABLE(kAdmissionRegistration)       \
  TABLE(kApiExtensions)               \
  TABLE(kApiRegistration)             \
  TABLE(kApiServerInternal)           \
  TABLE(kApps)                        \
  TABLE(kAutoscaling)                 \
  TABLE(kBatch)                       \
  TABLE(kCertificates)                \
  TABLE(kCore)                        \
  TABLE(kFlowControl)                 \
  TABLE(kLifecycle)                   \
  TABLE(kNetworking)                  \
  TABLE(kPod)                         \
  TABLE(kPodSpec)                     \
  TABLE(kPolicy)                      \
  TABLE(kResource)                    \
  TABLE(kScheduling)                  \
  TABLE(kStorage)                     \
  TABLE(kStorageMigration)            \
  /* end of list */

namespace kubelith {
namespace subresources {

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name that is declared
#define KUBELITH_DECLARE_TABLE(name) extern const std::span<const SubresourceRules> name;
KUBELITH_STATUS_TABLES(KUBELITH_DECLARE_TABLE)

namespace {

constexpr size_t kLongestReason = 1024;
constexpr size_t kLongestMessage = size_t{32} << 10;

bool is_reason(std::string_view text) {
  const auto is_inner = [](char c) {
    return is_ascii_letter(c) || is_ascii_digit(c) || c == '_' || c == ',' || c == ':';
  };
  return !text.empty() && is_ascii_letter(text.front()) && text.back() != ',' && text.back() != ':' &&
         std::all_of(text.begin(), text.end(), is_inner);
}
constexpr Format kReason{is_reason, "condition-reason"_rule,
                         "a reason: write one word for programs, such as NotReady, and the rest in message"};

// From 1.37 a repeat is blamed on the condition, and an empty type or status is missing rather than wrong.
bool has_declared_conditions(const Checker& c) { return c.since(Change::DeclarativeConditions); }

void check_condition(Checker& c, meta::v1::Condition condition) {
  const bool tells_missing = has_declared_conditions(c);
  if (!tells_missing || c.required(condition.type())) c.format(condition.type(), kQualifiedName, Unset::IsChecked);
  if (!tells_missing || c.required(condition.status())) check_condition_status(c, condition.status());
  c.non_negative(condition.observed_generation());
  if (is_missing(condition.last_transition_time())) {
    c.missing(condition.last_transition_time(), "condition-time"_rule, "say when the condition's status last changed");
  }
  if (c.required(condition.reason())) c.format(condition.reason(), kReason);
  c.max_bytes(condition.reason(), kLongestReason);
  c.max_bytes(condition.message(), kLongestMessage);
}

}  // namespace

void keep_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous) {
  e.copy(metadata.labels(), previous.labels());
  e.copy(metadata.annotations(), previous.annotations());
  e.copy(metadata.finalizers(), previous.finalizers());
  e.copy(metadata.owner_references(), previous.owner_references());
  e.copy(metadata.deletion_timestamp(), previous.deletion_timestamp());
  e.copy(metadata.self_link(), previous.self_link());
}

void check_finalizer_names(Checker& c, meta::v1::ObjectMeta metadata) {
  for (const String finalizer : metadata.finalizers()) check_finalizer_name(c, finalizer);
}

void check_conditions(Checker& c, List<meta::v1::Condition> conditions) {
  StringSet types(c.arena());
  for (const auto condition : conditions) {
    if (!types.insert(condition.type())) {
      c.duplicate(Path(condition.type()).up(has_declared_conditions(c) ? 1 : 0), "condition-repeated"_rule,
                  concat("keep one condition of the type ", quote(condition.type())));
    }
    check_condition(c, condition);
  }
}

bool check_condition_status(Checker& c, String status) {
  return c.one_of(status, {"False", "True", "Unknown"}, Unset::IsChecked);
}

void check_volume_health(Checker& c, List<core::v1::VolumeHealthCondition> conditions) {
  if (!c.max_items(conditions, 16)) return;
  StringSet seen(c.arena());
  for (const auto condition : conditions) {
    check_listed_once(c, seen, condition, c.arena().copy(concat(condition.status(), ' ', condition.reason())));
    c.required(condition.status());
    if (c.required(condition.reason())) c.max_bytes(condition.reason(), 256);
    c.max_bytes(condition.message(), 1024);
  }
}

void check_listed_once(Checker& c, StringSet& seen, const Path& entry, std::string_view key) {
  if (!seen.insert(key)) c.duplicate(entry, "status-entry-repeated"_rule, concat("keep one entry for ", quote(key)));
}

void check_within(Checker& c, Int part, Int whole, std::string_view whole_name) {
  if (part.value() <= whole.value()) return;
  c.invalid(part, "status-count"_rule,
            concat(part.value(), " is more than ", whole_name, ", which is ", whole.value(), " and includes these"));
}

void check_not_decreased(Checker& c, Int counter, Int previous) {
  if (counter.value() >= previous.value()) return;
  c.invalid(counter, "status-counter-decreased"_rule,
            concat("this only ever goes up; keep it at ", previous.value(), " or more"));
}

bool is_missing(TimeText time) { return parse_rfc3339(time.text()).value_or(kZeroTime) == kZeroTime; }

bool is_earlier(TimeText time, TimeText other) {
  return parse_rfc3339(time.text()).value_or(kZeroTime) < parse_rfc3339(other.text()).value_or(kZeroTime);
}

}  // namespace subresources

// The server keeps these whatever their gates.
constexpr GatedField kUngatedStatusFields[] = {
    {core::v1::ContainerStatus::kType, "stopSignal", kNoGate},
    {resource::v1::DeviceRequestAllocationResult::kType, "tolerations", kNoGate},
};
extern constexpr Group kStatusGroup{.gated_fields = kUngatedStatusFields};

const SubresourceRules* find_subresource_rules(schema::TypeId hub, std::string_view name) {
#define KUBELITH_LIST_TABLE(table) subresources::table,
  for (const std::span<const SubresourceRules> table : {KUBELITH_STATUS_TABLES(KUBELITH_LIST_TABLE)}) {
    for (const SubresourceRules& rules : table) {
      if (rules.type == hub && rules.name == name) return &rules;
    }
  }
  return nullptr;
}

}  // namespace kubelith
