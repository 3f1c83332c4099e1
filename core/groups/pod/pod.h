// Pods, and the pod templates that other kinds hold.
#pragma once

#include "core/gen/core_v1.h"
#include "core/groups/common/image.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

// Checks the template's labels, annotations and spec. `previous` is unset on a create; what the server forgives because
// `previous` had it is forgiven here. The server warns on a create, and on an update that makes a new generation.
void check_pod_template(Checker& c, core::v1::PodTemplateSpec pod_template, core::v1::PodTemplateSpec previous,
                        bool warn = true);
// The same, without the checks of the spec.
void check_pod_template_metadata(Checker& c, core::v1::PodTemplateSpec pod_template, core::v1::PodTemplateSpec previous,
                                 bool warn = true);

// Drops what the server drops because a gate is off, where the schema's markers do not say it all.
void prepare_pod_template(Editor& e, core::v1::PodTemplateSpec pod_template, core::v1::PodTemplateSpec previous);

// The overhead of a pod or runtime class. The server checks it as limits, so fields are OVERHEAD.limits[NAME].
void check_overhead(Checker& c, Map<QuantityText> overhead);

}  // namespace kubelith
