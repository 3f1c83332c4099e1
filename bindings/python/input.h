// Whatever a caller may pass as an object, in a form that the core can use with the GIL released.
#pragma once

#include "bindings/python/bindings.h"
#include "core/run/run.h"

namespace kubelith::python {

class Input {
 public:
  // `described` is (object, apiVersion, kind), with the names that the object's class implies; see _input.py.
  Input(const py::tuple& described, InputMode mode);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // Whether positions are those of a text that the caller has seen.
  bool has_positions() const { return has_positions_; }

  // For a model that has not changed since it was read: its document, and its objects there. Else null and empty.
  const std::shared_ptr<const Document>& document() const { return document_; }
  std::span<const Object> objects() const { return objects_; }
  // For anything else.
  std::string_view text() const { return text_; }
  Reader reader() const;

  // Makes document() and objects() valid in either case. Throws ReadError unless there is exactly one document.
  void read();

 private:
  bool use_source(const Model& model, Value value);

  InputMode mode_;
  bool has_positions_ = true;
  Encoder encoder_{true};  // keeps a model's document alive
  Text given_;
  std::string written_;
  std::string_view text_;
  std::shared_ptr<const Document> document_;
  std::span<const Object> objects_;
};

// Of a `_native.Validator`.
const Validator& validator_of(py::handle bound);
std::shared_ptr<const Validator> shared_validator_of(py::handle bound);
// Of a `_native.Run`.
const run::Run& run_of(py::handle bound);

}  // namespace kubelith::python
