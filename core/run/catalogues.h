// JSON Schemas, for the kinds that have no CRD: in the folders that are given as schemas, or named in a file's comment.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "core/json_schema/json_schema.h"
#include "core/run/pieces.h"
#include "core/run/render/downloads.h"
#include "core/run/result.h"

namespace kubelith::run {

// Threads share one. It opens nothing until an object lacks its CRD.
class Catalogues {
 public:
  // All is borrowed.
  Catalogues(std::span<const std::string> paths, const Launcher& launch, bool allows_downloads)
      : paths_(paths), downloads_(launch, allows_downloads) {}

  // If the result is that the object has no schema and there is a JSON Schema for it, puts that one's findings in its
  // place, and returns true.
  bool judge(const Piece& piece, const Document& document, const Object& object, Result& result) const;

 private:
  struct Loaded {
    std::once_flag once;
    std::unique_ptr<const json_schema::JsonSchema> schema;
    std::string problem;  // with neither, it needs a download
  };

  std::string catalogued(const Object& object) const;
  const Loaded& load(const std::string& location) const;

  std::span<const std::string> paths_;
  mutable render::Downloads downloads_;
  mutable std::once_flag is_listed_;
  mutable std::map<std::string, std::string>
      files_;  // by "group/name.json" in lower case; with no group if its folder is none
  mutable std::mutex mutex_;
  mutable std::map<std::string, Loaded> loaded_;
};

}  // namespace kubelith::run
