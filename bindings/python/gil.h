// Letting go of the GIL, and daemon threads that want it back while the interpreter exits.
//
// CPython before 3.13.8 ends such a thread with pthread_exit(), which unwinds its stack. That would release references
// without the GIL, and abort the process at the first noexcept frame. So the thread waits for the exit instead, as it
// does in later releases.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <unistd.h>

namespace kubelith::python {

[[noreturn]] inline void wait_for_exit() {
  for (;;) pause();
}

// `call` is one call of CPython's that may take the GIL or run Python code. Being C, it throws nothing else.
template <class Call>
auto park_at_exit(Call&& call) noexcept {
  try {
    return call();
  } catch (...) {
    wait_for_exit();
  }
}

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    park_at_exit([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

}  // namespace kubelith::python
