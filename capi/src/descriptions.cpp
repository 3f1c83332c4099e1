// The types of kinds: as documents, and as source code.
#include "capi/src/handles.h"
#include "core/typed/explain.h"

using namespace kubelith;
using namespace kubelith::capi;

kl_status kl_validator_kinds(const kl_validator* self, kl_document** answer, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    Arena arena;
    out = document_of(typed::list_kinds(arena, non_null(self, "self")->validator));
  });
}

kl_status kl_validator_explain(const kl_validator* self, const char* path, const char* api_version,
                               const char* descriptions, int depth, kl_document** answer, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    const typed::Question question{non_null(path, "path"), api_version != nullptr ? api_version : "",
                                   descriptions != nullptr ? descriptions : "", depth};
    Arena arena;
    out = document_of(typed::explain(arena, non_null(self, "self")->validator, question));
  });
}
