// ConfigMaps and Secrets. No finding here quotes a value.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"
#include "core/rules/editor.h"

namespace kubelith {

void check_config_map(Checker& c, core::v1::ConfigMap config, core::v1::ConfigMap previous);

// This copies stringData into data, and check_secret then removes it.
void default_secret(Editor& e, core::v1::Secret secret);
void check_secret(Checker& c, core::v1::Secret secret, core::v1::Secret previous);

}  // namespace kubelith
