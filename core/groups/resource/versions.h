// v1beta1 and v1alpha3 have a request's fields in the request itself, and a device's under `basic`.
// These hooks of a Conversion move them to and from where v1 has them.
#pragma once

#include "core/rules/editor.h"

namespace kubelith::resource {

// Of a ResourceClaim or a ResourceClaimTemplate.
void nest_requests(Editor& e, View original, View converted);
void flatten_requests(Editor& e, View original, View converted);

// Of a ResourceSlice.
void flatten_devices(Editor& e, View original, View converted);
void nest_devices(Editor& e, View original, View converted);

}  // namespace kubelith::resource
