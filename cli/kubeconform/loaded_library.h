// A library that is loaded on first use. libcurl and libcrypto take longer to load than most runs do, and few runs need
// them, so the command neither links them nor needs their headers.
#pragma once

#include <dlfcn.h>

#include "cli/command.h"
#include "core/base/text.h"

namespace kubelith::cli::kubeconform {

class LoadedLibrary {
 public:
  // `need` says what wants the library and how to install it.
  LoadedLibrary(const char* file, std::string_view need) : need_(need), handle_(checked(dlopen(file, RTLD_NOW))) {}

  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(checked(dlsym(handle_, name)));
  }

 private:
  void* checked(void* address) const {
    if (address == nullptr) throw Failure(concat(need_, ": ", dlerror()));
    return address;
  }

  std::string_view need_;
  void* handle_;
};

}  // namespace kubelith::cli::kubeconform
