// The spec of a Job, which a CronJob holds too.
#pragma once

#include "core/gen/batch_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

inline bool is_indexed(batch::v1::JobSpec spec) { return spec.completion_mode() == "Indexed"; }

// All but the selector, and but what may not change. `previous` is unset on a create.
void check_job_spec(Checker& c, batch::v1::JobSpec spec, batch::v1::JobSpec previous, bool warn);

}  // namespace kubelith
