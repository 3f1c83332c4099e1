// Patches, differences, protobuf and the descriptions of rules. Objects come as JSON, with the core's name for their
// type.
#include "bindings/python/c_calls.h"
#include "bindings/python/input.h"
#include "bindings/python/scalars.h"
#include "core/codec/writer.h"

namespace kubelith::python {
namespace {

Owned<kl_document> document_from(std::string_view json, std::string_view record) {
  Reader reader(json, nullptr, InputMode::Server, schema::find_type(record));
  return {kl_document::whole(read_only_document(reader)), kl_document_free};
}

std::string apply_patch(std::string_view object, std::string_view record, int type, std::string_view patch) {
  const WithoutGil released;
  const Owned<kl_document> target = document_from(object, record);
  kl_document* patched = nullptr;
  call_c([&](kl_error** error) {
    return kl_patch_apply(target.get(), static_cast<kl_patch_type>(type), patch.data(), patch.size(), &patched, error);
  });
  std::string json;
  write_json(json, Owned<kl_document>(patched, kl_document_free)->value());
  return json;
}

std::string make_patch(std::string_view before, std::string_view after, std::string_view record, int type) {
  const WithoutGil released;
  const Owned<kl_document> from = document_from(before, record);
  const Owned<kl_document> to = document_from(after, record);
  kl_buffer* patch = nullptr;
  call_c([&](kl_error** error) {
    return kl_patch_make(from.get(), to.get(), static_cast<kl_patch_type>(type), &patch, error);
  });
  return Owned<kl_buffer>(patch, kl_buffer_free)->text;
}

// The changes, and whether they restart pods.
py::tuple find_changes(py::handle validator, std::string_view before, std::string_view after, std::string_view record) {
  const kl_validator handle{shared_validator_of(validator)};
  kl_diff* found = nullptr;
  {
    const WithoutGil released;
    const Owned<kl_document> from = document_from(before, record);
    const Owned<kl_document> to = document_from(after, record);
    call_c([&](kl_error** error) { return kl_diff_new(&handle, from.get(), to.get(), &found, error); });
  }
  const Owned<kl_diff> diff(found, kl_diff_free);
  const auto text = [](kl_str utf8) { return to_object(make_string(view_of(utf8))); };
  py::list changes;
  for (size_t i = 0; i < kl_diff_change_count(diff.get()); ++i) {
    const kl_change change = kl_diff_change(diff.get(), i);
    changes.append(py::make_tuple(text(change.type), text(change.path), text(change.before), text(change.after),
                                  text(change.lines)));
  }
  return py::make_tuple(changes, kl_diff_restarts_pods(diff.get()) != 0);
}

py::bytes to_protobuf(std::string_view json) {
  const Owned<kl_document> document = document_from(json, "");
  kl_buffer* bytes = nullptr;
  call_c([&](kl_error** error) { return kl_document_write(document.get(), KL_FORMAT_PROTOBUF, &bytes, error); });
  return Owned<kl_buffer>(bytes, kl_buffer_free)->text;
}

py::list list_rules() {
  py::list rules;
  for (size_t i = 0; const char* id = kl_rule_at(i); ++i) {
    rules.append(py::make_tuple(id, kl_rule_description(id), kl_rule_fix(id)));
  }
  return rules;
}

}  // namespace

void bind_patches(py::module_& module) {
  module.def("apply_patch", apply_patch);
  module.def("make_patch", make_patch);
  module.def("find_changes", find_changes);
  module.def("to_protobuf", to_protobuf);
  module.def("rules", list_rules);
}

}  // namespace kubelith::python
