// Versions, owned text and errors.
#include <new>
#include <system_error>

#include "capi/src/handles.h"
#include "core/gen/project.h"

namespace kubelith::capi {

kl_status report_exception(kl_error** error) noexcept {
  const auto fail = [&](kl_status status, const char* message, const char* rule = "", Position position = {}) {
    try {
      if (error != nullptr) *error = new kl_error{message, rule, position};
    } catch (const std::bad_alloc&) {
      return KL_ERROR_MEMORY;
    }
    return status;
  };
  try {
    throw;
  } catch (const ReadError& cause) {
    return fail(KL_ERROR_INPUT, cause.what(), cause.rule, cause.position);
  } catch (const std::invalid_argument& cause) {
    return fail(KL_ERROR_ARGUMENT, cause.what());
  } catch (const std::system_error& cause) {
    return fail(KL_ERROR_IO, cause.what());
  } catch (const std::bad_alloc&) {
    return fail(KL_ERROR_MEMORY, "out of memory");
  } catch (const std::exception& cause) {
    return fail(KL_ERROR_INTERNAL, cause.what());
  } catch (...) {
    return fail(KL_ERROR_INTERNAL, "an unknown exception");
  }
}

}  // namespace kubelith::capi

using kubelith::capi::borrow;

const char* kl_version(void) { return kubelith::kVersion; }

const char* kl_release_at(size_t index) {
  return index < std::size(kubelith::kReleaseNames) ? kubelith::kReleaseNames[index] : nullptr;
}

kl_str kl_buffer_text(const kl_buffer* self) { return self != nullptr ? borrow(self->text) : borrow(""); }
void kl_buffer_free(kl_buffer* self) { delete self; }

kl_str kl_error_message(const kl_error* self) { return self != nullptr ? borrow(self->message) : borrow(""); }
kl_str kl_error_rule(const kl_error* self) { return borrow(self != nullptr ? self->rule : ""); }
uint32_t kl_error_line(const kl_error* self) { return self != nullptr ? self->position.line : 0; }
uint32_t kl_error_column(const kl_error* self) { return self != nullptr ? self->position.column : 0; }
void kl_error_free(kl_error* self) { delete self; }
