// The types of kinds: as documents, and as source code.
#include "capi/src/answers.h"
#include "core/typed/explain.h"
#include "core/typed/go.h"
#include "core/typed/python.h"

using namespace kubelith;
using namespace kubelith::capi;

kl_status kl_validator_kinds(const kl_validator* self, kl_document** answer, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    Arena arena;
    out = answer_copied_from(typed::list_kinds(arena, non_null(self, "self")->validator));
  });
}

kl_status kl_validator_explain(const kl_validator* self, const char* path, const char* api_version,
                               const char* descriptions, int depth, kl_document** answer, kl_error** error) {
  return guard(error, [&] {
    kl_document*& out = result(answer, "answer");
    const typed::Question question{non_null(path, "path"), api_version != nullptr ? api_version : "",
                                   descriptions != nullptr ? descriptions : "", depth};
    Arena arena;
    out = answer_copied_from(typed::explain(arena, non_null(self, "self")->validator, question));
  });
}

kl_status kl_validator_generate(const kl_validator* self, const char* language, const char* package, kl_buffer** source,
                                kl_error** error) {
  return guard(error, [&] {
    kl_buffer*& out = result(source, "source");
    const Validator& validator = non_null(self, "self")->validator;
    const std::string_view wanted = non_null(language, "language");
    if (wanted != "go" && wanted != "python" && wanted != "python-exact")
      throw std::invalid_argument(concat("the language must be python or go, not ", quote(wanted)));
    if (wanted != "go" && package != nullptr) throw std::invalid_argument("only Go source has a package name");
    out = new kl_buffer{wanted == "go" ? typed::go_source(validator, package != nullptr ? package : "crds")
                                       : typed::python_source(validator, wanted == "python-exact")};
  });
}
