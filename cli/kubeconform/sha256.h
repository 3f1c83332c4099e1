#pragma once

#include <string>
#include <string_view>

namespace kubelith::cli::kubeconform {

// Names the files of the cache as kubeconform does, so that the two can share one. It guards nothing.
std::string sha256_hex(std::string_view text);

}  // namespace kubelith::cli::kubeconform
