// Tells the manifests in a repository from its other YAML and JSON files.
#pragma once

#include <string_view>
#include <vector>

#include "core/run/files.h"

namespace kubelith::run {

// Why an object found in a folder is not for the API server, or empty if it seems meant for it.
std::string_view why_not_a_manifest(const Object& object);

// Whether the object configures a tool, such as Kustomize, though it has the look of a Kubernetes object.
bool is_tool_configuration(const Object& object);

// Whether text that could not be read, for the reason `rule`, may have been meant as a manifest.
bool may_be_broken_manifest(const Input& file, std::string_view text, std::string_view rule);

// Sets the skip_reason of each file, unless named outright, that a kustomization uses as a patch or as data.
// `files` were found at `paths`; kustomizations in the folders above those count too.
void skip_kustomize_inputs(std::vector<Input>& files, std::span<const std::string> paths);

}  // namespace kubelith::run
