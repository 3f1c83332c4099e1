// Functions that only admission expressions use.
#include "core/cel/libraries/admission.h"

#include "core/base/names.h"
#include "core/base/text.h"
#include "core/cel/cost.h"
#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

using enum Style;

constexpr Type kPathCheck = object_of("kubernetes.authorization.PathCheck", {});
constexpr Type kGroupCheck = object_of("kubernetes.authorization.GroupCheck", {});
constexpr Type kDecision = object_of("kubernetes.authorization.Decision", {});

// So high that an expression can afford two.
constexpr uint64_t kAccessCheckCost = 350'000;

// A question on its way from `authorizer` to a decision. All its stages are of Kind::Object, so `type` tells them
// apart.
struct Inquiry {
  const Type* type;
  AccessOracle* oracle;
  AccessQuestion question;
  AccessAnswer answer;
};

Datum keep_inquiry(Arena& arena, const Inquiry& inquiry) {
  return Datum::opaque(Kind::Object, new (arena.allocate<Inquiry>()) Inquiry(inquiry));
}

// Makes an overload's function of `step`, which changes a copy of the target or returns what is wrong.
template <const char* (*step)(const Call&, Inquiry&)>
Datum continue_inquiry(const Call& call) {
  Inquiry inquiry = *call[0].content<Inquiry>();
  if (inquiry.type != call.candidate.overload->parameters[0]) return no_overload();
  inquiry.type = call.candidate.overload->result;
  call.context.work(sizeof(Inquiry) / 8);
  const char* problem = step(call, inquiry);
  return problem != nullptr ? Datum::error(problem) : keep_inquiry(call.arena(), inquiry);
}

template <std::string_view AccessQuestion::*part>
const char* set_part(const Call& call, Inquiry& inquiry) {
  inquiry.question.*part = call.text(1);
  return nullptr;
}

template <std::string_view AccessQuestion::*part>
const char* set_required_part(const Call& call, Inquiry& inquiry) {
  return trim_space(call.text(1)).empty() ? "the authorizer needs a path or resource that is not blank"
                                          : set_part<part>(call, inquiry);
}

const char* set_account(const Call& call, Inquiry& inquiry) {
  if (!is_dns1123_label(call.text(1)) || !is_dns1123_subdomain(call.text(2))) {
    return "that is not the namespace and name of a service account";
  }
  inquiry.question.account_namespace = call.text(1);
  inquiry.question.account_name = call.text(2);
  return nullptr;
}

// RBAC knows no selectors, so one only costs: as much as the longest list of requirements that its text could make.
const char* pay_for_selector(const Call& call, Inquiry& /*inquiry*/) {
  const uint64_t length = count_characters(call.text(1));
  call.context.charge(kListCost - 1 + scan_cost(length) + scaled(length, 0.5) * (kListCost + kStructCost));
  return nullptr;
}

Datum check_access(const Call& call) {
  Inquiry inquiry = *call[0].content<Inquiry>();
  if (inquiry.type != &kPathCheck && inquiry.type != &kResourceCheck) return no_overload();
  call.context.charge(kAccessCheckCost - 1);
  inquiry.type = &kDecision;
  inquiry.question.verb = call.text(1);
  inquiry.answer = inquiry.oracle->answer(inquiry.question);
  return inquiry.answer.is_known ? keep_inquiry(call.arena(), inquiry) : Datum::error(inquiry.answer.reason);
}

template <Datum (*read)(const AccessAnswer&)>
Datum of_decision(const Call& call) {
  const Inquiry& inquiry = *call[0].content<Inquiry>();
  return inquiry.type == &kDecision ? read(inquiry.answer) : no_overload();
}
Datum was_allowed(const AccessAnswer& answer) { return Datum::boolean(answer.is_allowed); }
Datum reason_given(const AccessAnswer& answer) { return Datum::string(answer.reason); }
// RBAC always has an answer.
Datum has_failed(const AccessAnswer& /*answer*/) { return Datum::boolean(false); }
Datum failure_text(const AccessAnswer& /*answer*/) { return Datum::string(""); }

Datum escape_pointer_key(const Call& call) {
  std::string escaped;
  for (const char c : call.text(0)) {
    if (c == '~' || c == '/') {
      escaped += c == '~' ? "~0" : "~1";
    } else {
      escaped += c;
    }
  }
  return Datum::string(call.context.keep(escaped));
}

template <std::string_view AccessQuestion::*part>
constexpr auto kWith = continue_inquiry<set_part<part>>;
template <std::string_view AccessQuestion::*part>
constexpr auto kWithRequired = continue_inquiry<set_required_part<part>>;

constexpr Overload kAuthorization[] = {
    {"path", Member, {&kAuthorizer, &kString}, &kPathCheck, kWithRequired<&AccessQuestion::path>},
    {"group", Member, {&kAuthorizer, &kString}, &kGroupCheck, kWith<&AccessQuestion::group>},
    {"serviceAccount", Member, {&kAuthorizer, &kString, &kString}, &kAuthorizer, continue_inquiry<set_account>},
    {"resource", Member, {&kGroupCheck, &kString}, &kResourceCheck, kWithRequired<&AccessQuestion::resource>},
    {"subresource", Member, {&kResourceCheck, &kString}, &kResourceCheck, kWith<&AccessQuestion::subresource>},
    {"namespace", Member, {&kResourceCheck, &kString}, &kResourceCheck, kWith<&AccessQuestion::namespace_name>},
    {"name", Member, {&kResourceCheck, &kString}, &kResourceCheck, kWith<&AccessQuestion::name>},
    {"fieldSelector", Member, {&kResourceCheck, &kString}, &kResourceCheck, continue_inquiry<pay_for_selector>},
    {"labelSelector", Member, {&kResourceCheck, &kString}, &kResourceCheck, continue_inquiry<pay_for_selector>},
    {"check", Member, {&kPathCheck, &kString}, &kDecision, check_access},
    {"check", Member, {&kResourceCheck, &kString}, &kDecision, check_access},
    {"allowed", Member, {&kDecision}, &kBool, of_decision<was_allowed>},
    {"errored", Member, {&kDecision}, &kBool, of_decision<has_failed>},
    {"error", Member, {&kDecision}, &kString, of_decision<failure_text>},
    {"reason", Member, {&kDecision}, &kString, of_decision<reason_given>},
};

constexpr Overload kJsonPatch[] = {
    {"jsonpatch.escapeKey", Global, {&kString}, &kString, escape_pointer_key, Price::Copy}};

}  // namespace

Datum authorizer_value(Arena& arena, AccessOracle& oracle) {
  return keep_inquiry(arena, {&kAuthorizer, &oracle, {}, {}});
}

Datum resource_check_value(Arena& arena, AccessOracle& oracle, const AccessQuestion& resource) {
  return keep_inquiry(arena, {&kResourceCheck, &oracle, resource, {}});
}

std::span<const Overload> authorizer_library() { return kAuthorization; }
std::span<const Overload> json_patch_library() { return kJsonPatch; }

}  // namespace kubelith::cel
