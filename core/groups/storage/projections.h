// The volumes whose files the kubelet writes: ConfigMaps, Secrets, the downward API and projections.
#pragma once

#include "core/gen/core_v1.h"
#include "core/rules/checker.h"

namespace kubelith {

void check_files(Checker& c, core::v1::ConfigMapVolumeSource source);
void check_files(Checker& c, core::v1::SecretVolumeSource source);
void check_files(Checker& c, core::v1::DownwardAPIVolumeSource source);
void check_files(Checker& c, core::v1::ProjectedVolumeSource source, bool allow_any_token_path);

// Whether some service account token is written outside its volume, as old releases allowed.
bool has_escaping_token_path(List<core::v1::Volume> volumes);

// Warns of files that take each other's place, and of projections of nothing.
void warn_of_files(Checker& c, core::v1::Volume volume);

}  // namespace kubelith
