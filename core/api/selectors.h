// The label and field selectors of a list or a watch.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/api/resources.h"

namespace kubelith::api {

class Selection {
 public:
  // Throws a Refusal for one that is malformed, or names a field that the resource cannot be selected by.
  Selection(const Resource& resource, std::string_view labels, std::string_view fields);

  bool is_everything() const { return labels_.empty() && fields_.empty(); }
  // The one name that it allows, or empty.
  std::string_view only_name() const;
  void allow_only(std::string_view name) { fields_.push_back({"metadata.name", std::string(name), true}); }

  // An object must pass both. The second needs it in the resource's version, and only if looks_inside().
  bool matches_metadata(const Stored& object) const;
  bool looks_inside() const;
  bool matches_inside(Value object) const;

 private:
  enum class Test : uint8_t { Exists, DoesNotExist, In, NotIn, Greater, Less };
  struct LabelTerm {
    std::string key;
    Test test;
    std::vector<std::string> values;  // sorted

    bool matches(const std::string* label) const;
  };
  struct FieldTerm {
    std::string path;
    std::string value;
    bool wants_equal;
    std::string_view zero = {};  // what a field that is not there counts as

    bool is_of_metadata() const { return path == "metadata.name" || path == "metadata.namespace"; }
  };
  class LabelParser;

  void add_field(const Resource& resource, std::string_view term);

  std::vector<LabelTerm> labels_;
  std::vector<FieldTerm> fields_;
};

}  // namespace kubelith::api
