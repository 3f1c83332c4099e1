// Finds the JSON Schema of a kind at the schema locations.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cli/kubeconform/settings.h"
#include "core/json_schema/json_schema.h"

namespace kubelith::cli::kubeconform {

struct FoundSchema {
  std::unique_ptr<const json_schema::JsonSchema> schema;  // null if there is none
  std::string failure;                                    // if the search could not be finished
  std::string passed_over;                                // why a file that was there could not be used
};

// Threads share one.
class SchemaFinder {
 public:
  // Throws Failure for a location with a bad template.
  explicit SchemaFinder(const Settings& settings);

  // Each kind is looked for once.
  const FoundSchema& find(std::string_view api_version, std::string_view kind);

 private:
  struct Search {
    std::once_flag done;
    FoundSchema found;
  };

  std::string expand(std::string_view location, std::string_view api_version, std::string_view kind) const;
  void try_location(const std::string& location, FoundSchema& found) const;
  // Nothing if it is not there. Throws Failure.
  std::optional<std::string> fetch(const std::string& location) const;
  std::optional<std::string> download(const std::string& url) const;

  const Settings& settings_;
  std::vector<std::string> templates_;
  std::mutex mutex_;
  std::map<std::string, Search> searches_;
};

}  // namespace kubelith::cli::kubeconform
