#pragma once

#include "core/gen/core_v1.h"
#include "core/gen/events_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

void check_core_event(Checker& c, core::v1::Event event, core::v1::Event previous);
// The stricter rules of events.k8s.io. The server names its fields as core/v1 does.
void check_event(Checker& c, events::v1::Event event, events::v1::Event previous);

}  // namespace kubelith
