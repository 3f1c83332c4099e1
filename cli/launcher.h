// Runs kustomize, helm and curl for the library, and shows on a terminal how far that has come.
#pragma once

#include <kubelith.h>

namespace kubelith::cli {

void let_run_programs(kl_run* run, bool shows_progress);

// Clears the line of progress, if there is one.
void hide_launches();

}  // namespace kubelith::cli
