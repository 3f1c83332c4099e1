#include "core/crd/node.h"

#include <algorithm>

namespace kubelith::crd {
namespace {

// By length first, which settles most comparisons without reading the text.
bool comes_before(std::string_view a, std::string_view b) { return a.size() != b.size() ? a.size() < b.size() : a < b; }

}  // namespace

void Node::sort_properties() {
  std::sort(properties.begin(), properties.end(),
            [](const Property& a, const Property& b) { return comes_before(a.name, b.name); });
}

const Node* Node::property(std::string_view name) const {
  const auto found = std::partition_point(properties.begin(), properties.end(),
                                          [&](const Property& other) { return comes_before(other.name, name); });
  return found != properties.end() && found->name == name ? found->schema : nullptr;
}

}  // namespace kubelith::crd
