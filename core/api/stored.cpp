#include "core/api/stored.h"

#include <algorithm>

#include "core/base/text.h"

namespace kubelith::api {
namespace {

Key key_in(const Tree& object) {
  const auto kind = store::KindName::of(object["apiVersion"].as_string(), object["kind"].as_string());
  return {std::string(kind.group), std::string(kind.kind), std::string(object["metadata.namespace"].as_string()),
          std::string(object["metadata.name"].as_string())};
}

// The writer leaves room to grow, which a text that is kept has no use for.
std::string fitted(std::string text) {
  text.shrink_to_fit();
  return text;
}

}  // namespace

Stored::Stored(const Tree& object, std::shared_ptr<const store::Loader> loader)
    : json(fitted(object.text())),
      type(object.root().type()),
      api_version(object["apiVersion"].as_string()),
      key(key_in(object)),
      uid(object["metadata.uid"].as_string()),
      version(parse_int64(object["metadata.resourceVersion"].as_string()).value_or(0)),
      is_deleting(!object["metadata.deletionTimestamp"].as_string().empty()),
      loader(std::move(loader)),
      item(*this->loader, {api_version, key.kind, key.space, key.name}, json) {
  for (const Entry& entry : object["metadata.labels"].entries())
    labels.emplace_back(entry.key.as_string(), entry.value.as_string());
  std::sort(labels.begin(), labels.end());
  for (const Value owner : object["metadata.ownerReferences"].items()) owner_uids.emplace_back(text_at(owner, "uid"));
}

const std::string* Stored::label(std::string_view name) const {
  const auto found =
      std::partition_point(labels.begin(), labels.end(), [&](const auto& label) { return label.first < name; });
  return found != labels.end() && found->first == name ? &found->second : nullptr;
}

}  // namespace kubelith::api
