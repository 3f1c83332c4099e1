#pragma once

#include "core/gen/apps_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void default_stateful_set(Editor& e, apps::v1::StatefulSet set);
void prepare_stateful_set(Editor& e, apps::v1::StatefulSet set, apps::v1::StatefulSet previous);
void check_stateful_set(Checker& c, apps::v1::StatefulSet set, apps::v1::StatefulSet previous);

}  // namespace kubelith
