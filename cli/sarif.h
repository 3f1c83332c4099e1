// Reports in SARIF 2.1.0, with what GitHub's code scanning reads.
#pragma once

#include <memory>

#include "cli/reporter.h"

namespace kubelith::cli {

std::unique_ptr<Reporter> sarif_reporter(Output& out);

}  // namespace kubelith::cli
