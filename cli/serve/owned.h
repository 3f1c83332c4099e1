// The handles of C libraries, and their failures, in C++.
#pragma once

#include <kubelith.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kubelith::serve {

template <auto Free>
struct Releaser {
  void operator()(auto* handle) const { Free(handle); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, Releaser<Free>>;

inline std::string_view view(kl_str text) { return {text.data, text.size}; }

// Call as `check(kl_f(..., &error), error)`.
inline void check(kl_status status, kl_error*& error) {
  const Owned<kl_error, kl_error_free> owned(error);
  if (status != KL_OK)
    throw std::runtime_error(error != nullptr ? std::string(view(kl_error_message(error))) : "out of memory");
}

// For a result that is null or zero on failure.
template <class T>
T require(T result, const char* what) {
  if (!result) throw std::runtime_error(std::string("cannot ") + what);
  return result;
}

}  // namespace kubelith::serve
