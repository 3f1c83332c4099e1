#include "core/crd/node.h"

#include <algorithm>

namespace kubelith::crd {
namespace {

// By length first and then by the first byte, which settle most comparisons without a call of memcmp.
bool comes_before(std::string_view a, std::string_view b) {
  if (a.size() != b.size()) return a.size() < b.size();
  if (a.empty()) return false;
  return a.front() != b.front() ? static_cast<unsigned char>(a.front()) < static_cast<unsigned char>(b.front()) : a < b;
}

}  // namespace

void Node::sort_properties() {
  std::sort(properties.begin(), properties.end(),
            [](const Property& a, const Property& b) { return comes_before(a.name, b.name); });
}

const Node* Node::property(std::string_view name) const {
  // Among a few, a scan compares the text of one name only, where a search compares it twice.
  constexpr size_t kMostToScan = 12;
  if (properties.size() <= kMostToScan && !name.empty()) {
    for (const Property& other : properties) {
      if (other.name.size() == name.size() && other.name.front() == name.front() && other.name == name)
        return other.schema;
    }
    return nullptr;
  }
  const auto found = std::partition_point(properties.begin(), properties.end(),
                                          [&](const Property& other) { return comes_before(other.name, name); });
  return found != properties.end() && found->name == name ? found->schema : nullptr;
}

}  // namespace kubelith::crd
