// Any bytes, through the C ABI: read, walk, judge as a create and as an update, dry-run and write.
#include <kubelith.h>

#include <cstdlib>
#include <memory>

namespace {

template <class T, void (*Free)(T*)>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { Free(handle); }
  T* handle = nullptr;
};
using Document = Owned<kl_document, kl_document_free>;
using Report = Owned<kl_report, kl_report_free>;

// Bad input is refused or reported, and never an internal fault.
bool succeeds(kl_status status) {
  if (status != KL_OK && status != KL_ERROR_INPUT) std::abort();
  return status == KL_OK;
}

void walk(kl_value value) {
  for (size_t i = 0; i < kl_value_size(value); ++i) {
    const kl_str key = kl_value_key_at(value, i);
    const kl_value member = kl_value_at(value, i);
    if (kl_value_kind_of(value) == KL_VALUE_OBJECT && kl_value_get(value, key.data, key.size).opaque != member.opaque)
      std::abort();
    walk(member);
  }
}

void judge(const kl_validator* validator, const kl_document* object, const kl_document* previous) {
  Report report;
  Document stored;
  succeeds(kl_validator_dry_run(validator, object, previous, &report.handle, &stored.handle, nullptr));
  if (report.handle == nullptr) return;
  if ((stored.handle != nullptr) != (kl_report_error_count(report.handle) == 0)) std::abort();
  for (size_t i = 0; i < kl_report_error_count(report.handle); ++i) {
    if (kl_finding_message(kl_report_error(report.handle, i)).size == 0) std::abort();
  }
  Owned<kl_buffer, kl_buffer_free> text;
  if (stored.handle != nullptr) succeeds(kl_document_write(stored.handle, KL_FORMAT_YAML, &text.handle, nullptr));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const kl_validator* const validator = [] {
    kl_validator* made = nullptr;
    succeeds(kl_validator_new(nullptr, &made, nullptr));
    return made;
  }();
  const unsigned flags = KL_READ_BORROW | (size & (KL_READ_SERVER_MODE | KL_READ_TO_JUDGE));
  const char* text = reinterpret_cast<const char*>(data);
  Report of_text;
  succeeds(kl_validator_check_text(validator, text, size, text, size / 2, flags, &of_text.handle, nullptr));
  Owned<kl_reader, kl_reader_free> reader;
  if (!succeeds(kl_reader_new(text, size, flags, nullptr, &reader.handle, nullptr))) return 0;
  std::unique_ptr<Document> previous;
  for (;;) {
    Document document;
    if (!succeeds(kl_reader_next(reader.handle, &document.handle, nullptr))) continue;
    if (document.handle == nullptr) return 0;
    walk(kl_document_root(document.handle));
    for (size_t i = 0; i < kl_document_object_count(document.handle); ++i) {
      auto object = std::make_unique<Document>();
      succeeds(kl_document_object(document.handle, i, &object->handle, nullptr));
      judge(validator, object->handle, nullptr);
      if (previous != nullptr) judge(validator, object->handle, previous->handle);
      previous = std::move(object);
    }
  }
}
