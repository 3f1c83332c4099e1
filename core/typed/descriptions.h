// The descriptions of built-in types, which kubelith does not ship and reads from a user's files.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/document/document.h"

namespace kubelith::typed {

class Descriptions {
 public:
  // `path` is an OpenAPI 2 or 3 file, a folder of such files, the folder of the Python package `kubernetes`, or empty
  // for no descriptions. Throws std::system_error, ReadError, or std::invalid_argument if it is none of these.
  explicit Descriptions(const std::string& path);

  // `record` is such as "core/v1.PodSpec". Both are empty if nothing is known.
  std::string_view of_type(std::string_view record) { return of_field(record, ""); }
  std::string_view of_field(std::string_view record, std::string_view json_name);

 private:
  // By the field's name without case or punctuation; the type's own is under "".
  using Texts = std::map<std::string, std::string>;

  void add_open_api(const std::string& path);
  Texts read(std::string_view record) const;

  // Both by the same plain form of "core/v1.PodSpec" or, if the source leaves the group out, of "v1.PodSpec".
  std::map<std::string, Value> schemas_;
  std::map<std::string, std::string> module_paths_;
  std::vector<std::shared_ptr<const Document>> documents_;
  std::map<std::string, Texts, std::less<>> texts_;
};

}  // namespace kubelith::typed
