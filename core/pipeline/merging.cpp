#include "core/pipeline/merging.h"

namespace kubelith {

const Value* merge_stage(const Exchange& exchange, Passage& /*passage*/, const Passage* /*previous*/) {
  if (exchange.request.method > Method::Replace) throw std::invalid_argument("this method is not supported");
  return &exchange.request.subject.object->value;
}

bool track_ownership(const Exchange& /*exchange*/, Passage& passage, const Passage* /*previous*/) {
  passage.editor().clear(passage.metadata().managed_fields());
  return true;
}

}  // namespace kubelith
