#include "core/pipeline/object_metadata.h"

#include <vector>

#include "core/rules/string_set.h"

namespace kubelith {
namespace {

constexpr ServerChoices kPlaceholders{.uid = "00000000-0000-0000-0000-000000000000", .name_suffix = "xxxxx"};
constexpr size_t kLongestGeneratedName = 63;

void drop_repeated_owners(Editor& e, List<meta::v1::OwnerReference> owners) {
  if (owners.size() < 2) return;
  StringSet seen(e.arena());
  std::vector<Value> kept;
  const auto state = [](Bool flag) { return !flag.is_set() ? '-' : flag.value() ? 't' : 'f'; };
  for (const auto owner : owners) {
    const std::string identity = concat(owner.uid(), '\0', owner.api_version(), '\0', owner.kind(), '\0', owner.name(),
                                        '\0', state(owner.controller()), state(owner.block_owner_deletion()));
    if (seen.insert(e.arena().copy(identity))) {
      kept.push_back(owner.raw());
    } else {
      e.checker().warn(owner, "owner-repeated"_rule,
                       "this repeats an earlier owner reference, and the server drops it");
    }
  }
  if (kept.size() != owners.size()) e.put(owners, Value::list(e.arena(), kept));
}

void prepare_new(Editor& e, meta::v1::ObjectMeta metadata, const ServerChoices& choices) {
  e.set_text(metadata.uid(), choices.uid);
  if (!choices.now.empty()) e.set_text(metadata.creation_timestamp(), choices.now);
  if (metadata.name().is_set() || !metadata.generate_name().is_set()) return;
  const std::string_view prefix = metadata.generate_name();
  size_t kept = std::min(prefix.size(), kLongestGeneratedName - choices.name_suffix.size());
  while (kept < prefix.size() && (prefix[kept] & 0xc0) == 0x80) --kept;
  e.set_text(metadata.name(), e.arena().copy(concat(prefix.substr(0, kept), choices.name_suffix)));
}

void prepare_changed(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous) {
  e.copy(metadata.generation(), previous.generation());
  e.copy(metadata.creation_timestamp(), previous.creation_timestamp());
  if (previous.deletion_timestamp().is_set()) e.copy(metadata.deletion_timestamp(), previous.deletion_timestamp());
  if (!metadata.uid().is_set()) e.copy(metadata.uid(), previous.uid());
  if (!metadata.resource_version().is_set()) e.copy(metadata.resource_version(), previous.resource_version());
  if (!metadata.deletion_grace_period_seconds().is_set()) {
    e.copy(metadata.deletion_grace_period_seconds(), previous.deletion_grace_period_seconds());
  }
}

}  // namespace

void prepare_namespace(Editor& e, meta::v1::ObjectMeta metadata, Scope scope, std::string_view fallback) {
  if (scope == Scope::Namespaced) {
    e.default_text(metadata.namespace_(), fallback);
  } else {
    e.clear(metadata.namespace_());
  }
}

void clear_server_metadata(Editor& e, meta::v1::ObjectMeta metadata) {
  e.clear(metadata.self_link());
  e.clear(metadata.creation_timestamp());
  e.clear(metadata.deletion_timestamp());
  e.clear(metadata.deletion_grace_period_seconds());
  e.clear(metadata.uid());
}

void prepare_stored_metadata(Editor& e, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous,
                             const ServerChoices* choices) {
  drop_repeated_owners(e, metadata.owner_references());
  if (previous.is_set()) {
    prepare_changed(e, metadata, previous);
  } else {
    prepare_new(e, metadata, choices != nullptr ? *choices : kPlaceholders);
  }
}

void check_common_metadata(Checker& c, meta::v1::ObjectMeta metadata, meta::v1::ObjectMeta previous, Scope scope) {
  if (previous.is_set()) check_metadata_update(c, metadata, previous);
  if (previous.is_set() || !c.has_errors_to_report()) check_metadata(c, metadata, scope, kPathSegment);
}

void hide_placeholders(Editor& e, meta::v1::ObjectMeta metadata) {
  if (metadata.uid() == kPlaceholders.uid) e.clear(metadata.uid());
}

}  // namespace kubelith
