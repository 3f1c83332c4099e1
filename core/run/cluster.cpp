#include "core/run/cluster.h"

#include <utility>

#include "core/run/loading.h"

namespace kubelith::run {

KnownCluster::KnownCluster(Validators validators, std::vector<Input> files, Reading reading)
    : validators_(std::move(validators)),
      files_(std::move(files)),
      reading_(std::move(reading)),
      objects_(*validators_.front(), reading_, "") {
  const auto add = [&](const Input& file, const std::shared_ptr<const Document>& document,
                       std::span<const Object> objects) { objects_.add(file, *document, objects); };
  read_objects(files_, reading_,
               {add, [](const Input& file, const Finding& failure) { throw_failure("cluster", file, failure); }});
  objects_.prepare_for({});
}

Pairing KnownCluster::previous(const Input& file, const Object& object, std::string_view /*default_namespace*/) const {
  return objects_.pair(file, object);
}

void KnownCluster::for_each_object(const std::function<void(const Pairing&, std::string_view, uint32_t)>& visit) const {
  for (const PreviousObjects::Entry& entry : objects_.entries())
    visit(objects_.read(entry), entry.file->path, entry.line);
}

Admitter::Admitter(const KnownCluster* /*cluster*/, const Validators& /*validators*/, const Settings& /*settings*/,
                   std::span<const Input> /*inputs*/, const Reading& /*reading*/) {}

const Admission* Admitter::admission(size_t /*release*/) const { return nullptr; }

void Admitter::take(Outcome& /*outcome*/, Result& /*result*/) const {}

void Admitter::settle(Result& /*result*/) {}

}  // namespace kubelith::run
