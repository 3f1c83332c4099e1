// Reading inputs for what they hold, and not to judge them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/pipeline/custom_resources.h"
#include "core/run/pieces.h"

namespace kubelith::run {

// The CRDs in `files`. Small files stay open, within a budget, so that they need not be read again.
std::vector<SchemaSource> find_definitions(std::span<Input> files, const Reading& reading, SchemaSource::Origin origin);

struct ObjectVisitor {
  // Of a file that was found in a folder, only what looks like a manifest. A long list may come in parts.
  std::function<void(const Input&, const std::shared_ptr<const Document>&, std::span<const Object>)> objects;
  // For text that may have been meant as a manifest, or with no position for a file that cannot be opened.
  std::function<void(const Input&, const Finding&)> failure;
};

// Visits in order, and keeps nothing. `files` can be read again afterwards.
void read_objects(std::span<const Input> files, const Reading& reading, const ObjectVisitor& visitor);

// Throws what read_objects() has reported, as a ReadError or a std::system_error whose message starts with `role`.
[[noreturn]] void throw_failure(std::string_view role, const Input& file, const Finding& failure);

// "path:line:column: message".
std::string describe_failure(const Input& file, const Finding& failure);

}  // namespace kubelith::run
