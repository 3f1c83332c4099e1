// What stands behind the C ABI's handles, and the guard that keeps exceptions from crossing it.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "capi/include/kubelith.h"
#include "core/codec/reader.h"
#include "core/merge/differences.h"
#include "core/pipeline/validator.h"

struct kl_buffer {
  std::string text;
};

struct kl_error {
  std::string message;
  const char* rule = "";
  kubelith::Position position;
};

struct kl_reader {
  kubelith::Reader reader;
};

struct kl_document {
  std::shared_ptr<const kubelith::Document> document;
  const kubelith::Object* object;  // null for the whole of a list

  static kl_document* whole(std::shared_ptr<const kubelith::Document> document) {
    const kubelith::Object* object = document->is_list ? nullptr : document->objects.data();
    return new kl_document{std::move(document), object};
  }
  std::span<const kubelith::Object> objects() const {
    return object != nullptr ? std::span(object, 1) : std::span(document->objects);
  }
  kubelith::Value value() const { return object != nullptr ? object->value : document->root; }
};

struct kl_options {
  kubelith::ValidatorOptions options;
  std::vector<kubelith::SchemaSource> server_objects;
  std::vector<std::string> disabled_plugins;
};

struct kl_validator {
  std::shared_ptr<const kubelith::Validator> shared;  // with the clusters made from it
  const kubelith::Validator& validator = *shared;
};

struct kl_diff {
  std::shared_ptr<const kubelith::merge::Differences> differences;
};

namespace kubelith {
class Cluster;
}

struct kl_cluster {
  std::shared_ptr<kubelith::Cluster> shared;  // with its placers and their answers; it keeps its validator alive
};

struct kl_report {
  kubelith::Report report;
};

namespace kubelith::capi {

inline kl_str borrow(std::string_view text) { return {text.empty() ? "" : text.data(), text.size()}; }

inline const kl_finding* finding_at(const std::vector<Finding>& findings, size_t index) {
  return index < findings.size() ? reinterpret_cast<const kl_finding*>(&findings[index]) : nullptr;
}

// Turns the exception being handled into a status and an error.
kl_status report_exception(kl_error** error) noexcept;

template <class Work>
kl_status guard(kl_error** error, Work&& work) noexcept {
  if (error != nullptr) *error = nullptr;
  try {
    work();
    return KL_OK;
  } catch (...) {
    return report_exception(error);
  }
}

template <class T>
T* non_null(T* argument, const char* name) {
  if (argument == nullptr) throw std::invalid_argument(concat('`', name, "` is NULL"));
  return argument;
}

inline std::string_view text_of(const char* data, size_t size) {
  return {size == 0 ? "" : non_null(data, "data"), size};
}

// An out-parameter, which is NULL until the call has succeeded.
template <class T>
T*& result(T** argument, const char* name) {
  return *non_null(argument, name) = nullptr;
}

// The arguments of kl_reader_new().
Reader open_reader(const char* data, size_t size, unsigned flags, const char* type);

}  // namespace kubelith::capi
