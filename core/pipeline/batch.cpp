#include "core/pipeline/batch.h"

#include <iterator>

namespace kubelith {
namespace {

void move_onto(std::vector<Finding>& all, std::vector<Finding>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace

void Batch::add_previous(const std::shared_ptr<const Document>& document, std::span<const Object> objects) {
  previous_documents_.push_back(document);
  for (const Object& object : objects) previous_.push_back({document.get(), &object});
}

void Batch::add_previous(Reader reader) {
  while (const std::shared_ptr<const Document> document = reader.next()) add_previous(document, document->objects);
}

Subject Batch::previous_of(const Object& object, bool is_alone) {
  if (previous_.empty()) return {};
  if (is_alone && previous_.size() == 1 && !previous_[0].document->is_list) return previous_[0];
  if (previous_by_identity_.empty()) {
    for (const Subject& previous : previous_) previous_by_identity_[validator_.identity(*previous.object)] = previous;
    previous_by_identity_[""] = {};
  }
  const auto found = previous_by_identity_.find(validator_.identity(object));
  return found != previous_by_identity_.end() ? found->second : Subject();
}

void Batch::deliver(const Object* object, Report report) {
  if (sink_) {
    sink_(object, std::move(report));
    return;
  }
  move_onto(report_.errors, report.errors);
  move_onto(report_.warnings, report.warnings);
}

void Batch::check(const Document& document, std::span<const Object> objects, bool is_alone) {
  for (const Object& object : objects) {
    scratch_.reset();
    deliver(&object, validator_.check(scratch_, {&document, &object}, previous_of(object, is_alone)));
  }
}

void Batch::check(Reader reader) {
  // The first document waits for the second, to learn whether it is alone.
  std::shared_ptr<Document> waiting;
  for (size_t count = 0;; ++count) {
    std::shared_ptr<Document> document;
    std::optional<Finding> failure;
    try {
      document = reader.next();
    } catch (const ReadError& error) {
      failure = {"", Reason::Unreadable, error.rule, error.what(), error.position};
    }
    const bool at_end = document == nullptr && !failure;
    if (waiting != nullptr) check(*waiting, waiting->objects, count == 1 && at_end && !waiting->is_list);
    if (at_end && count == 0)
      failure = {"", Reason::Unreadable, "empty-input"_rule.id, "there is no document here", {1, 1}};
    if (failure) deliver(nullptr, {.errors = {std::move(*failure)}});
    if (at_end) return;
    waiting = std::move(document);
  }
}

}  // namespace kubelith
