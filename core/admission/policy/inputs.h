// What the expressions of one request can read. Each value is made when an expression first names it.
#pragma once

#include <map>

#include "core/admission/authorization/rights.h"
#include "core/admission/policy/wire_reader.h"
#include "core/cel/libraries/admission.h"

namespace kubelith::admission {

// What the store does not know is an Error whose text starts so. An expression whose result depends on it is skipped.
inline constexpr std::string_view kUnknownMark = "\x01";

class Inputs final : private cel::AccessOracle {
 public:
  // By the time of validation, a new object has been given its creationTimestamp.
  explicit Inputs(Request& request, bool is_validating = false)
      : request_(request), is_validating_(is_validating), reader_(request.checker().arena()) {}

  Request& request() const { return request_; }
  Arena& arena() const { return request_.checker().arena(); }
  // It is copied to the arena.
  cel::Datum read(Value value) { return reader_.read(keep(value)); }

  // As JSON would have them in that version.
  const Value& object(std::string_view api_version);
  const Value& previous(std::string_view api_version);
  // To be called when the request's object has been replaced.
  void forget_object();

  cel::Datum read_in_place(const Value& slot) { return reader_.read(slot); }
  // `request`, with its `kind` in the first version and its `resource` in the second.
  cel::Datum description(std::string_view kind_version, std::string_view resource_version);
  cel::Datum namespace_object();
  cel::Datum authorizer() { return cel::authorizer_value(arena(), *this); }
  cel::Datum resource_authorizer();

 private:
  struct Forms {
    const Value* object = nullptr;
    const Value* previous = nullptr;
  };

  const Value& keep(Value value) const { return *new (arena().allocate<Value>()) Value(value); }
  Forms& forms_in(std::string_view api_version);
  cel::Datum unknown(std::string_view what) const;
  cel::Datum make_namespace_object();
  cel::AccessAnswer answer(const cel::AccessQuestion& question) override;

  Request& request_;
  bool is_validating_;
  WireReader reader_;
  Forms own_forms_;
  std::map<std::string_view, Forms> other_forms_;
  std::optional<cel::Datum> own_description_;
  std::optional<cel::Datum> namespace_object_;
};

// The AdmissionRequest of a review, less its uid and its objects.
Value describe_request(const Request& request, std::string_view kind_version, std::string_view resource_version);

// After a mutation, the server puts back a namespace that is missing, and drops one that the kind cannot have.
Value with_namespace_of(Arena& arena, Value before, Value after);

bool is_secret(Value object);
// A Secret with a placeholder for each of its values. Anything else as it is.
Value without_secret_values(Arena& arena, Value object);

}  // namespace kubelith::admission
