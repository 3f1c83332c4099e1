// Finds what a repository deploys, and has it built.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/run/files.h"
#include "core/run/render/workshop.h"

namespace kubelith::render {

struct Rendering {
  std::vector<Deploy> deploys;  // in the order of their keys
  std::vector<run::Input>
      others;  // the files that no deploy takes, with a reason to skip those that are not to be judged
};

// `files` were found at `paths`. The result borrows from the sources.
Rendering render_repository(Sources& sources, Workshop& workshop, std::span<const std::string> paths,
                            std::vector<run::Input> files, size_t threads);

}  // namespace kubelith::render
