#include "core/schema/traits.h"

#include <algorithm>

#include "core/schema/trait_tables.h"

namespace kubelith::schema {

const MergeTraits& merge_traits(const Field& field, Release release) {
  const auto index = &field - kFields;
  for (const FormerMergeTraits& former : kFormerMergeTraits) {
    if (former.field == index && former.releases.contains(release)) return kMergeTraits[former.merge];
  }
  return kMergeTraits[kFieldTraits[index].merge];
}

bool is_atomic(TypeId record) { return std::binary_search(kAtomicRecords.begin(), kAtomicRecords.end(), record); }

const ProtobufField& protobuf_field(const Field& field) { return kFieldTraits[&field - kFields].protobuf; }

bool Resource::has_subresource(std::string_view name, Release release) const {
  if (name == "status" && !status_releases.contains(release)) return false;
  return std::find(subresources.begin(), subresources.end(), name) != subresources.end();
}

const Resource& resource(const Kind& kind) { return kResources[&kind - kKinds.data()]; }

}  // namespace kubelith::schema
