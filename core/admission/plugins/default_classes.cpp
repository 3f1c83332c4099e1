// DefaultStorageClass and DefaultIngressClass: what names no class gets the newest of those marked as the default.
#include <algorithm>

#include "core/admission/plugins/common.h"
#include "core/admission/plugins/plugins.h"
#include "core/gen/networking_v1.h"

namespace kubelith::admission {
namespace {

struct DefaultClass {
  std::string_view name;
};

meta::v1::ObjectMeta class_metadata(const store::Item& item) {
  const View metadata = member_of(item.object(), "metadata");
  return meta::v1::ObjectMeta(metadata.raw().is(Value::Kind::Record) ? metadata.slot() : kAbsentSlots);
}

// Decoded times sort as text. What has yet to be created is newer than all that was.
std::string_view creation_of(const store::Item& item) {
  const store::Item* live = item.in_cluster();
  const std::string_view time = live != nullptr ? class_metadata(*live).creation_timestamp().text() : "";
  return time.empty() ? "later" : time;
}

void apply_default_class(Request& request, String field, store::KindName kind,
                         std::initializer_list<std::string_view> marks) {
  const auto choose = [&] {
    const store::Item* newest = nullptr;
    for (const store::Item* item : request.store.list(kind)) {
      const auto is_set = [&](std::string_view mark) { return class_metadata(*item).annotations()[mark] == "true"; };
      if (std::none_of(marks.begin(), marks.end(), is_set)) continue;
      if (newest == nullptr || creation_of(*item) > creation_of(*newest)) newest = item;
    }
    return DefaultClass{newest != nullptr ? newest->name() : ""};
  };
  const std::string_view name = request.store.cached<DefaultClass>({kind}, choose, kind.kind)->name;
  if (!name.empty()) request.editor.set_text(field, request.editor.arena().copy(name));
}

}  // namespace

void apply_default_storage_class(Request& request) {
  const auto claim = created<core::v1::PersistentVolumeClaim>(request);
  if (!claim.is_set() || claim.spec().storage_class_name().is_set() ||
      claim.metadata().annotations().contains("volume.beta.kubernetes.io/storage-class")) {
    return;
  }
  apply_default_class(
      request, claim.spec().storage_class_name(), kStorageClassKind,
      {"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"});
}

void apply_default_ingress_class(Request& request) {
  const auto ingress = created<networking::v1::Ingress>(request);
  if (!ingress.is_set() || ingress.spec().ingress_class_name().is_set() ||
      ingress.metadata().annotations().contains("kubernetes.io/ingress.class")) {
    return;
  }
  apply_default_class(request, ingress.spec().ingress_class_name(), {"networking.k8s.io", "IngressClass"},
                      {"ingressclass.kubernetes.io/is-default-class"});
}

}  // namespace kubelith::admission
