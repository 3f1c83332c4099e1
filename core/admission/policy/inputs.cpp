#include "core/admission/policy/inputs.h"

#include <ctime>

#include "core/admission/policy/matching.h"
#include "core/base/time.h"
#include "core/merge/secret_copies.h"
#include "core/merge/values.h"

namespace kubelith::admission {
namespace {

// Writes a small object member by member.
class Members {
 public:
  explicit Members(Arena& arena) : arena_(arena) {}

  Members& add(std::string_view name, Value value) {
    entries_.push_back({Value::string(arena_, name), value});
    return *this;
  }
  Members& add(std::string_view name, std::string_view text) { return add(name, Value::string(arena_, text)); }
  Members& add_unless_empty(std::string_view name, std::string_view text) {
    return text.empty() ? *this : add(name, text);
  }
  Value finish() const { return Value::map(arena_, entries_); }

 private:
  Arena& arena_;
  std::vector<Entry> entries_;
};

Value versioned_name(Arena& arena, std::string_view api_version, std::string_view member, std::string_view name) {
  return Members(arena)
      .add("group", store::KindName::of(api_version, "").group)
      .add("version", api_version.substr(api_version.find('/') + 1))
      .add(member, name)
      .finish();
}

Value user_info(Arena& arena, const User& user) {
  const User whole = authenticated(user);
  const Value groups = Value::list(arena, whole.groups.size());
  for (size_t i = 0; i < whole.groups.size(); ++i)
    groups.items()[i] = Value::string(arena, arena.copy(whole.groups[i]));
  return Members(arena).add("username", arena.copy(whole.name)).add("groups", groups).finish();
}

Value request_options(const Request& request) {
  Arena& arena = request.checker().arena();
  const bool is_delete = request.operation == Operation::Delete;
  Members options(arena);
  options.add("kind", is_delete ? "DeleteOptions" : request.previous.is_set() ? "UpdateOptions" : "CreateOptions");
  options.add("apiVersion", "meta.k8s.io/v1").add_unless_empty("fieldManager", is_delete ? "" : request.field_manager);
  const Value all = Value::string(arena, "All");
  if (request.is_dry_run) options.add("dryRun", Value::list(arena, {&all, 1}));
  return options.finish();
}

// It is a policy's only clock.
Value with_creation_time(Arena& arena, Value object) {
  if (object.get("metadata").get("creationTimestamp").is(Value::Kind::String)) return object;
  const Value now = Value::string(arena, arena.copy(format_rfc3339({std::time(nullptr), 0})));
  return merge::with_member(arena, object, {"metadata", "creationTimestamp"}, now);
}

// Every name in `object` keeps its place, with a placeholder for its value.
void hide_values(Arena& arena, Value object, bool (*is_hidden)(std::string_view) = nullptr) {
  for (Entry& entry : object.entries()) {
    if (is_hidden == nullptr || is_hidden(entry.value.as_string())) entry.value = Value::string(arena, "(hidden)");
  }
}

}  // namespace

Value describe_request(const Request& request, std::string_view kind_version, std::string_view resource_version) {
  Arena& arena = request.checker().arena();
  if (resource_version == request.api_version) resource_version = request.resource_api_version;
  return Members(arena)
      .add("kind", versioned_name(arena, kind_version, "kind", request.kind))
      .add("resource", versioned_name(arena, resource_version, "resource", request.resource))
      .add_unless_empty("subResource", request.subresource)
      .add("requestKind", versioned_name(arena, request.api_version, "kind", request.kind))
      .add("requestResource", versioned_name(arena, request.resource_api_version, "resource", request.resource))
      .add_unless_empty("requestSubResource", request.subresource)
      .add_unless_empty("name", request.name)
      .add_unless_empty("namespace", space_for_admission(request))
      .add("operation", operation_name(request))
      .add("userInfo", user_info(arena, request.user))
      .add("dryRun", Value::boolean(request.is_dry_run))
      .add("options", request_options(request))
      .finish();
}

Value with_namespace_of(Arena& arena, Value before, Value after) {
  const Value metadata = after.get("metadata");
  // Any other is for decoding to refuse.
  const bool can_hold_one = merge::is_object(after) && (metadata.is_absent() || merge::is_object(metadata));
  if (!can_hold_one) return after;
  return merge::with_member(arena, after, {"metadata", "namespace"}, before.get("metadata").get("namespace"));
}

bool is_secret(Value object) {
  return object.get("kind").as_string() == "Secret" && object.get("apiVersion").as_string() == "v1";
}

Value without_secret_values(Arena& arena, Value object) {
  if (!is_secret(object)) return object;
  const Value copy = clone(arena, object);
  hide_values(arena, copy.get("data"));
  hide_values(arena, copy.get("stringData"));
  hide_values(arena, copy.get("metadata").get("annotations"), merge::may_be_copy_of_secret);
  return copy;
}

Inputs::Forms& Inputs::forms_in(std::string_view api_version) {
  return api_version == request_.api_version ? own_forms_ : other_forms_[api_version];
}

const Value& Inputs::object(std::string_view api_version) {
  const Value*& slot = forms_in(api_version).object;
  if (slot != nullptr) return *slot;
  const Value object = request_.wire.object(api_version);
  const bool is_new = is_validating_ && request_.operation == Operation::Create;
  slot = &keep(is_new ? with_creation_time(arena(), object) : object);
  return *slot;
}

const Value& Inputs::previous(std::string_view api_version) {
  const Value*& slot = forms_in(api_version).previous;
  if (slot == nullptr) slot = &keep(request_.wire.previous(api_version));
  return *slot;
}

void Inputs::forget_object() {
  own_forms_.object = nullptr;
  for (auto& [version, forms] : other_forms_) forms.object = nullptr;
}

cel::Datum Inputs::description(std::string_view kind_version, std::string_view resource_version) {
  if (kind_version != request_.api_version) return read(describe_request(request_, kind_version, resource_version));
  if (!own_description_) own_description_ = read(describe_request(request_, kind_version, kind_version));
  return *own_description_;
}

cel::Datum Inputs::unknown(std::string_view what) const {
  return cel::Datum::error(arena().copy(concat(kUnknownMark, what)));
}

cel::Datum Inputs::namespace_object() {
  if (!namespace_object_) namespace_object_ = make_namespace_object();
  return *namespace_object_;
}

cel::Datum Inputs::make_namespace_object() {
  if (request_.space.empty()) return {};
  if (const store::Item* item = request_.store.find(kNamespaceKind, "", request_.space)) {
    return read(item->wire_form("v1"));
  }
  const cel::Datum rest = unknown(concat("the Namespace ", quote(request_.space), " is not known"));
  const cel::Pair name{cel::Datum::string("name"), cel::Datum::string(request_.space)};
  const cel::Pair metadata{cel::Datum::string("metadata"), cel::Datum::map(arena(), {&name, 1}, &rest)};
  return cel::Datum::map(arena(), {&metadata, 1}, &rest);
}

cel::Datum Inputs::resource_authorizer() {
  return cel::resource_check_value(arena(), *this,
                                   {.group = request_.group(),
                                    .resource = request_.resource,
                                    .subresource = request_.subresource,
                                    .namespace_name = space_for_admission(request_),
                                    .name = request_.name});
}

cel::AccessAnswer Inputs::answer(const cel::AccessQuestion& question) {
  const Rights rights = question.account_name.empty()
                            ? rights_of(request_)
                            : Rights(request_.store, request_.checker().release(), request_.settings,
                                     service_account(question.account_namespace, question.account_name), UINT32_MAX,
                                     &request_.outcome.effort);
  const Decision decision = rights.decide({question.verb, question.group, question.resource, question.subresource,
                                           question.namespace_name, question.name, question.path});
  if (decision.answer == Decision::Unknown) return {.reason = unknown(decision.reason).text(), .is_known = false};
  return {decision.answer == Decision::Allowed, arena().copy(decision.reason)};
}

}  // namespace kubelith::admission
