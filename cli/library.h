// The C ABI in C++: handles that free themselves, and statuses that throw Failure.
#pragma once

#include <kubelith.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/result.h"

namespace kubelith::cli {

inline std::string_view view(kl_str text) { return {text.data, text.size}; }

template <auto Free>
struct Freer {
  template <class T>
  void operator()(T* handle) const {
    Free(handle);
  }
};
template <class T, auto Free>
using Handle = std::unique_ptr<T, Freer<Free>>;

// Frees `error`, and throws its message unless `status` is KL_OK. Call as `check(kl_f(..., &error), error)`.
void check(kl_status status, kl_error*& error);

// Frees `buffer`.
std::string take_text(kl_buffer* buffer);

Finding finding_from(const kl_finding* finding);
void add_findings(const kl_report* report, Result& result);

// What is absent, or of another kind, reads as empty.
struct Value {
  kl_value handle;

  Value operator[](std::string_view key) const { return {kl_value_get(handle, key.data(), key.size())}; }
  bool is_set() const { return kl_value_kind_of(handle) != KL_VALUE_ABSENT; }
  bool is_map() const { return kl_value_kind_of(handle) == KL_VALUE_OBJECT; }
  int64_t integer() const;
  std::string_view text() const;
  std::vector<Value> items() const;
  std::vector<std::string_view> keys() const;
};

class Object {
 public:
  explicit Object(kl_document* owned) : handle_(owned, kl_document_free) {}

  const kl_document* handle() const { return handle_.get(); }
  std::string_view kind() const { return view(kl_document_kind(handle())); }
  Value value() const { return {kl_document_root(handle())}; }
  std::string text(kl_format format) const;

 private:
  std::shared_ptr<kl_document> handle_;
};

struct LoadedObject {
  Object object;
  std::string file;
};

class Options {
 public:
  Options();
  // `setting` is "Name=true" or "Name=false".
  void set_feature_gate(std::string_view setting);
  void add_schema_path(std::string_view path);
  void add_input_schema(const LoadedObject& input);

 private:
  friend class Validator;
  Handle<kl_options, kl_options_free> handle_;
};

class Validator {
 public:
  Validator(Options& options, std::string_view release);
  Validator(kl_validator* owned, std::string release) : handle_(owned), release_(std::move(release)) {}

  const kl_validator* handle() const { return handle_.get(); }
  // "1.34"
  const std::string& release() const { return release_; }

 private:
  Handle<kl_validator, kl_validator_free> handle_;
  std::string release_;
};

}  // namespace kubelith::cli
