// What helm, kustomize or a download prints when it fails, made into one line with a place and no secret.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/run/render/recipe.h"

namespace kubelith::render {

// The part that says what is wrong, without the temporary folder or anything of a Secret.
std::string gist_of(std::string_view errors, const std::string& work_folder, const std::string& folder);

// A kustomization that is no YAML, or such a file that the complaint names. Our own reader knows the line.
std::optional<Failure> unreadable_file(Sources& sources, const KustomizeTree& tree, std::string_view complaint);

// Each gives the recipe a failure, or a reason to skip it.
void explain_kustomize_failure(Recipe& recipe, Sources& sources, const KustomizeTree& tree, const std::string& errors,
                               const std::string& work_folder);
void explain_helm_failure(Recipe& recipe, Sources& sources, const std::string& errors, const std::string& work_folder);

}  // namespace kubelith::render
