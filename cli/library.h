// The C ABI in C++: handles that free themselves, and statuses that throw Failure.
#pragma once

#include <kubelith.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "capi/private/streams.h"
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

// As check(), but input that cannot be read is a finding.
std::optional<Finding> check_input(kl_status status, kl_error*& error);

// Frees `buffer`.
std::string take_text(kl_buffer* buffer);

// Adds the report's findings to `result`, and frees it.
void take_findings(kl_report* report, Result& result);

inline constexpr std::string_view kRepeatedKeyRule = "repeated-key";

enum class Mode : unsigned { Kubectl = 0, Server = KL_READ_SERVER_MODE };

// What is absent, or of another kind, reads as empty.
struct Value {
  kl_value handle;

  Value operator[](std::string_view key) const { return {kl_value_get(handle, key.data(), key.size())}; }
  bool is_map() const { return kl_value_kind_of(handle) == KL_VALUE_OBJECT; }
  std::string_view text() const;
  std::vector<Value> items() const;
  std::vector<std::string_view> keys() const;
};

// It borrows the bytes that it was read from.
class Object {
 public:
  explicit Object(kl_document* owned) : handle_(owned, kl_document_free) {}

  const kl_document* handle() const { return handle_.get(); }
  std::string_view api_version() const { return view(kl_document_api_version(handle())); }
  std::string_view kind() const { return view(kl_document_kind(handle())); }
  Value value() const { return {kl_document_root(handle())}; }
  // Itself or, of a list, its items.
  std::vector<Object> objects() const;
  // Sets the result's line and names.
  void describe(Result& result) const;
  // `field` is a finding's.
  std::string pointer_to(std::string_view field) const;
  Object without(std::span<const kl_str> fields) const;

 private:
  std::shared_ptr<kl_document> handle_;
};

struct LoadedObject {
  std::shared_ptr<const Contents> contents;
  Object object;
  std::string file;
};

// The objects of one document, or an error. False at the end of the input.
struct Read {
  std::vector<Object> objects;
  std::optional<Object> document;  // the whole of it, which differs from its objects if it is a list
  std::optional<Finding> error;
  bool is_end = false;
  explicit operator bool() const { return !is_end; }
};

class Reader {
 public:
  Reader(std::string_view bytes, Mode mode, kl_stream_place place = {});
  Read next();
  // After an error: whether the rest of the file is beyond reading.
  bool has_ended() const { return kl_reader_has_ended(handle_.get()) != 0; }

 private:
  Handle<kl_reader, kl_reader_free> handle_;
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
  // An empty `release` is the newest.
  Validator(Options& options, std::string_view release);

  const kl_validator* handle() const { return handle_.get(); }
  // "1.34"
  const std::string& release() const { return release_; }
  std::string identity(const Object& object) const;
  // These add their findings to `result`. `previous` may be null.
  void check(const Object& object, const Object* previous, Result& result) const;
  // As check(), less the errors that are ignored. A field that cannot be decoded stops the server's other checks,
  // so if its error is ignored, the object is judged again without it.
  void check_past(const Object& object, const Object* previous, const std::function<bool(const Finding&)>& is_ignored,
                  Result& result) const;
  void dry_run(const Object& object, const Object* previous, kl_format format, Result& result) const;

 private:
  Handle<kl_validator, kl_validator_free> handle_;
  std::string release_;
};

}  // namespace kubelith::cli
