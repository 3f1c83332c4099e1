// For what the module takes from the C ABI, whose failures become the core's exceptions again.
#pragma once

#include <memory>

#include "bindings/python/bindings.h"
#include "capi/src/handles.h"

namespace kubelith::python {

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

inline std::string_view view_of(kl_str text) { return {text.data, text.size}; }

// `call` takes the place for an error, and gives a status.
template <class Call>
void call_c(Call&& call) {
  kl_error* failure = nullptr;
  const kl_status status = call(&failure);
  const Owned<kl_error> error(failure, kl_error_free);
  if (status == KL_OK) return;
  if (status == KL_ERROR_MEMORY || error == nullptr) throw std::bad_alloc();
  if (status == KL_ERROR_INPUT) throw ReadError(error->rule, error->position, error->message);
  if (status == KL_ERROR_INTERNAL) throw std::runtime_error(error->message);
  throw std::invalid_argument(error->message);
}

}  // namespace kubelith::python
