// Where a request meets the pipeline: from a call to a verdict.
#pragma once

#include <mutex>

#include "core/api/call.h"
#include "core/api/write_options.h"
#include "core/pipeline/request.h"

namespace kubelith::api {

// A writer's turn at the storage.
class Turn {
 public:
  explicit Turn(Cluster& cluster) : storage_(cluster.storage), lock_(storage_.lock_for_writing()) {}

  // For a webhook, which may itself write. What was read before may be out of date afterwards.
  template <class Work>
  auto step_aside(const Work& work) {
    struct Return {
      std::unique_lock<std::mutex>& lock;
      ~Return() { lock.lock(); }
    };
    if (retained_ == nullptr) retained_ = storage_.retain_objects();
    lock_.unlock();
    const Return in_any_case{lock_};
    return work();
  }
  bool has_stepped_aside() const { return retained_ != nullptr; }

 private:
  Storage& storage_;
  std::unique_lock<std::mutex> lock_;
  std::shared_ptr<const void> retained_;  // admission borrows from the objects that it has read
};

// A write that the pipeline and admission let through. The outcome's values borrow from `arena` and the documents.
// `previous` is null on a create. Throws a Refusal.
Outcome judge_write(Call& call, Turn& turn, Arena& arena, const WriteOptions& options, Method method,
                    const Document& subject, const Document* previous);

// Throws the refusal of an object that cannot be decoded. The server gives that before it looks at what it holds.
void check_decodes(Call& call, const WriteOptions& options, const Document& subject);

// The same for an apply, which the server also merges before it compares resource versions.
void check_merges(Call& call, const WriteOptions& options, const Document& subject, const Document& previous);

// The object as the server prepares it, however invalid. Absent if it does not get so far.
Value prepare_unchecked(Call& call, Arena& arena, const WriteOptions& options, Method method, const Document& subject,
                        const Document* previous);

// Admits a binding, an eviction or a request for a token, and gives the JSON that the plugins have made of it.
// It takes a turn of its own. Throws a Refusal.
std::string admit_action(Call& call, const WriteOptions& options, const Tree& sent);

void admit_deletion(Call& call, Turn& turn, const StoredPtr& object, bool is_dry_run, const Json& options);

// The object as the call's client sees it. The turn is given up while a conversion webhook is called.
std::string read_in_turn(Call& call, Turn& turn, const StoredPtr& object);

// The Scale of an object in the resource's version. Throws a Refusal.
std::string scale_json(const Resource& resource, std::string_view json);

}  // namespace kubelith::api
