// Functions that only admission expressions use. Those are type-checked but never run, so these have no bodies.
#include "core/cel/libraries/admission.h"

#include "core/cel/library.h"

namespace kubelith::cel {
namespace {

using enum Style;

constexpr Type kPathCheck = object_of("kubernetes.authorization.PathCheck", {});
constexpr Type kGroupCheck = object_of("kubernetes.authorization.GroupCheck", {});
constexpr Type kDecision = object_of("kubernetes.authorization.Decision", {});

constexpr Overload kAuthorization[] = {
    {"path", Member, {&kAuthorizer, &kString}, &kPathCheck, nullptr},
    {"group", Member, {&kAuthorizer, &kString}, &kGroupCheck, nullptr},
    {"serviceAccount", Member, {&kAuthorizer, &kString, &kString}, &kAuthorizer, nullptr},
    {"resource", Member, {&kGroupCheck, &kString}, &kResourceCheck, nullptr},
    {"subresource", Member, {&kResourceCheck, &kString}, &kResourceCheck, nullptr},
    {"namespace", Member, {&kResourceCheck, &kString}, &kResourceCheck, nullptr},
    {"name", Member, {&kResourceCheck, &kString}, &kResourceCheck, nullptr},
    {"fieldSelector", Member, {&kResourceCheck, &kString}, &kResourceCheck, nullptr},
    {"labelSelector", Member, {&kResourceCheck, &kString}, &kResourceCheck, nullptr},
    {"check", Member, {&kPathCheck, &kString}, &kDecision, nullptr},
    {"check", Member, {&kResourceCheck, &kString}, &kDecision, nullptr},
    {"allowed", Member, {&kDecision}, &kBool, nullptr},
    {"errored", Member, {&kDecision}, &kBool, nullptr},
    {"error", Member, {&kDecision}, &kString, nullptr},
    {"reason", Member, {&kDecision}, &kString, nullptr},
};

constexpr Overload kJsonPatch[] = {{"jsonpatch.escapeKey", Global, {&kString}, &kString, nullptr, Price::Copy}};

}  // namespace

std::span<const Overload> authorizer_library() { return kAuthorization; }
std::span<const Overload> json_patch_library() { return kJsonPatch; }

}  // namespace kubelith::cel
