// PriorityClass.
#pragma once

#include "core/gen/scheduling_v1.h"
#include "core/rules/editor.h"

namespace kubelith::scheduling {

void default_priority_class(Editor& e, v1::PriorityClass priority);
void prepare_priority_class(Editor& e, v1::PriorityClass priority, v1::PriorityClass previous);
void check_priority_class(Checker& c, v1::PriorityClass priority, v1::PriorityClass previous);

}  // namespace kubelith::scheduling
