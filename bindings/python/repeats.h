// A YAML library gives an alias as a second reference to one list, dict or str, so a few hundred bytes of YAML can load
// as objects that are gigabytes when written out. This holds them to the limit that the core has for aliases in text.
#pragma once

#include <unordered_map>

#include "bindings/python/ref.h"

namespace kubelith::python {

class Repeats {
 public:
  // While this lives, what is counted is part of `object`.
  class Visit {
   public:
    Visit(Repeats& repeats, PyObject* object) : repeats_(repeats), was_inside_(repeats.is_inside_) {
      // Its container holds one reference, and the encoder another.
      if (repeats.is_limited_ && !was_inside_ && Py_REFCNT(object) > 2) {
        repeats.is_inside_ = !repeats.seen_.try_emplace(object, Ref::share(object)).second;
      }
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { repeats_.is_inside_ = was_inside_; }

   private:
    Repeats& repeats_;
    bool was_inside_;
  };

  explicit Repeats(bool is_limited) : is_limited_(is_limited) {}

  // Adds bytes of JSON.
  void count(size_t bytes) {
    if (!is_inside_) return;
    bytes_ += bytes;
    if (bytes_ > kMostBytes) {
      raise(PyExc_ValueError, "the parts that this object holds more than once expand to over 64 MiB");
    }
  }

 private:
  static constexpr size_t kMostBytes = size_t{64} << 20;

  bool is_limited_;
  bool is_inside_ = false;  // of an object that was seen before
  size_t bytes_ = 0;
  std::unordered_map<PyObject*, Ref> seen_;
};

}  // namespace kubelith::python
