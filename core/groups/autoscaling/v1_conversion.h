// autoscaling/v1 has a field for one target of CPU use, and keeps the rest of v2 in annotations.
#pragma once

#include "core/gen/autoscaling_v2.h"
#include "core/rules/editor.h"

namespace kubelith {

// Gives an autoscaler that has no metrics the default one.
void default_metrics(Editor& e, autoscaling::v2::HorizontalPodAutoscalerSpec spec);
// In v2, those annotations mean nothing and are not kept.
void drop_v1_annotations(Editor& e, meta::v1::ObjectMeta metadata);

void autoscaler_from_v1(Editor& e, View original, View converted);
void autoscaler_to_v1(Editor& e, View original, View converted);

}  // namespace kubelith
