#include "capi/private/checks.h"

#include <system_error>

#include "capi/src/handles.h"
#include "core/json_schema/json_schema.h"
#include "core/pipeline/fields.h"

using namespace kubelith;
using namespace kubelith::capi;

struct kl_json_schema {
  json_schema::JsonSchema schema;
};

kl_status kl_document_without(const kl_document* self, const kl_str* fields, size_t count, kl_document** copy,
                              kl_error** error) {
  struct Owner {
    std::shared_ptr<const Document> original;
    Arena arena;
    Object object;
  };
  return guard(error, [&] {
    kl_document*& out = result(copy, "copy");
    std::vector<std::string_view> names;
    for (const kl_str field : std::span(fields, count)) names.emplace_back(field.data, field.size);
    const auto owner = std::make_shared<Owner>();
    owner->original = non_null(self, "self")->document;
    owner->object = *non_null(self->object, "self");
    owner->object.value = without_fields(owner->arena, self->value(), names);
    out = new kl_document{{owner, owner->original.get()}, &owner->object};
  });
}

kl_status kl_document_pointer(const kl_document* self, kl_str field, kl_buffer** pointer, kl_error** error) {
  return guard(error, [&] {
    kl_buffer*& out = result(pointer, "pointer");
    out = new kl_buffer{json_pointer(non_null(self, "self")->value(), {field.data, field.size})};
  });
}

kl_status kl_json_schema_new(const char* location, kl_fetch fetch, void* context, kl_json_schema** schema,
                             kl_error** error) {
  const auto fetch_or_throw = [&](const std::string& wanted) {
    kl_str text{};
    if (fetch(context, wanted.c_str(), &text) == 0)
      throw std::system_error(std::make_error_code(std::errc::io_error), wanted);
    return std::string(text.data, text.size);
  };
  return guard(error, [&] {
    kl_json_schema*& out = result(schema, "schema");
    out = new kl_json_schema{{non_null(location, "location"), fetch_or_throw}};
  });
}

kl_status kl_json_schema_check(const kl_json_schema* self, const kl_document* document, kl_report** report,
                               kl_error** error) {
  return guard(error, [&] {
    kl_report*& out = result(report, "report");
    out = new kl_report{{non_null(self, "self")->schema.check(non_null(document, "document")->value())}};
  });
}

void kl_json_schema_free(kl_json_schema* self) { delete self; }
