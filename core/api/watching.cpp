// Watches: from the changes of a feed to the events that a client asked for.
#include <atomic>

#include "core/api/reading.h"
#include "core/api/versions.h"

namespace kubelith::api {
namespace {

using Clock = Feed::Clock;

constexpr std::chrono::seconds kBookmarkPeriod{60};
constexpr int64_t kLongestWatchSeconds = int64_t{365} * 24 * 3600;
constexpr size_t kChunkBytes = size_t{256} << 10;

class Watch final : public Stream {
 public:
  Watch(const Call& call, const ListOptions& options)
      : cluster_(call.shared),
        resource_(call.resource),
        selection_(options.selection),
        media_(call.media),
        included_(call.http.parameter("includeObject")),
        feed_(std::make_shared<Feed>(std::string(call.space()), std::string(selection_.only_name()))),
        has_bookmarks_(call.http.flag("allowWatchBookmarks").value_or(false)),
        next_bookmark_(has_bookmarks_ ? Clock::now() + kBookmarkPeriod : Clock::time_point::max()),
        version_(parse_resource_version(options.version_text, 500)) {
    const int64_t timeout = options.timeout_seconds;
    end_ = Clock::now() +
           std::chrono::seconds(timeout > 0 ? std::min(timeout, kLongestWatchSeconds) : kLongestWatchSeconds);
    try {
      start(call.space(), options);
    } catch (const Refusal& refusal) {
      failure_ = refusal.status();
    }
  }
  ~Watch() override { feed_->set_waker(nullptr); }

  bool read(std::string& out, Clock::time_point until) override {
    const size_t size = out.size();
    try {
      while (!has_ended_ && failure_.is_absent() && out.size() == size && step(out, until)) {
      }
    } catch (const Refusal& refusal) {
      failure_ = refusal.status();
    } catch (const std::bad_alloc&) {
      // Changes that were taken from the feed are lost, so the client must watch again.
      cancel();
      throw;
    }
    if (!failure_.is_absent() && !has_ended_.exchange(true))
      append_watch_event(out, media_, "ERROR", failure_.text(), TypeName{"v1", "Status"}.type());
    if (has_ended_) feed_->close();
    return !has_ended_;
  }

  void cancel() override {
    has_ended_ = true;
    feed_->close();
  }

  void set_waker(std::function<void()> wake) override { feed_->set_waker(std::move(wake)); }

 private:
  void start(std::string_view space, const ListOptions& options) {
    Storage& storage = cluster_->storage;
    const bool starts_with_state = options.sends_initial_events.value_or(version_ == 0);
    if (!starts_with_state && version_ != 0) return storage.watch_from(resource_->stored_kind(), version_, feed_);
    check_reached(*cluster_, version_);
    version_ = storage.watch_from_now(resource_->stored_kind(), space, feed_, starts_with_state ? &state_ : nullptr);
    std::reverse(state_.begin(), state_.end());
    marks_end_of_state_ = has_bookmarks_ && options.sends_initial_events.value_or(false);
  }

  // False if nothing more came by `until`.
  bool step(std::string& out, Clock::time_point until) {
    if (!state_.empty() || marks_end_of_state_) {
      send_state(out);
      return true;
    }
    const bool is_over = Clock::now() >= end_;
    // Once the feed is empty, the client has had every change up to this version.
    const uint64_t version =
        has_bookmarks_ && (is_over || Clock::now() >= next_bookmark_) ? cluster_->storage.version() : 0;
    if (version != 0 && feed_->is_empty()) {
      send_bookmark(out, std::max(version, version_), false);
      next_bookmark_ = Clock::now() + kBookmarkPeriod;
    }
    std::vector<Change> batch;
    const Clock::time_point wait = out.empty() ? std::min({until, end_, next_bookmark_}) : Clock::time_point();
    if (!feed_->take(batch, wait) || is_over) has_ended_ = true;
    for (const Change& change : batch) send_change(out, change);
    return !batch.empty() || Clock::now() < until || Clock::now() >= end_;
  }

  void send_state(std::string& out) {
    for (; !state_.empty() && out.size() < kChunkBytes; state_.pop_back()) {
      if (selects(state_.back())) send(out, "ADDED", read_as(*cluster_, *resource_, state_.back()));
    }
    if (state_.empty() && std::exchange(marks_end_of_state_, false)) send_bookmark(out, version_, true);
  }

  // To the client, an object comes and goes as it starts and stops to match the selectors.
  void send_change(std::string& out, const Change& change) {
    if (change.after->version <= version_) return;
    version_ = change.after->version;
    const bool matched = change.before != nullptr && selects(change.before);
    const bool matches = !change.is_deletion && selects(change.after);
    if (matches) return send(out, matched ? "MODIFIED" : "ADDED", read_as(*cluster_, *resource_, change.after));
    if (!matched) return;
    if (change.is_deletion) return send(out, "DELETED", read_as(*cluster_, *resource_, change.after));
    Tree last(read_as(*cluster_, *resource_, change.before), resource_->type);
    last.set("metadata.resourceVersion", std::to_string(version_));
    send(out, "DELETED", last.text());
  }

  void send_bookmark(std::string& out, uint64_t version, bool ends_state) {
    const Json annotations = ends_state ? Json::object({{"k8s.io/initial-events-end", "true"}}) : Json();
    const Json metadata = Json::object({{"resourceVersion", std::to_string(version)}, {"annotations", annotations}});
    const Json bookmark =
        Json::object({{"kind", resource_->kind}, {"apiVersion", resource_->api_version}, {"metadata", metadata}});
    send(out, "BOOKMARK", bookmark.text());
  }

  void send(std::string& out, std::string_view event, std::string json) {
    const auto [text, type] = view_of(*resource_, type_name_of(*resource_, ""), media_, std::move(json), included_,
                                      std::exchange(owes_columns_, false));
    append_watch_event(out, media_, event, text, type);
  }

  bool selects(const StoredPtr& object) const { return is_selected(*cluster_, *resource_, selection_, object); }

  const std::shared_ptr<Cluster> cluster_;
  const ResourcePtr resource_;
  const Selection selection_;
  const Media media_;
  const std::string included_;
  const std::shared_ptr<Feed> feed_;
  const bool has_bookmarks_;
  Clock::time_point next_bookmark_;
  Clock::time_point end_;
  uint64_t version_;              // the client has all up to here, once it has had the state
  std::vector<StoredPtr> state_;  // what it has yet to be sent of the objects at the start, last first
  bool marks_end_of_state_ = false;
  bool owes_columns_ = true;
  Json failure_;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace

HttpResponse watch_objects(Call& call) {
  if (call.media.encoding == Media::Encoding::Yaml)
    throw Refusal(406, "NotAcceptable", "a watch is sent as JSON or protobuf");
  // A metadata client may ask for a watch as it does for a list.
  if (call.media.view == Media::View::MetadataList) call.media.view = Media::View::Metadata;
  const bool is_protobuf = call.media.encoding == Media::Encoding::Protobuf;
  HttpResponse response =
      HttpResponse::of(200, concat(call.media.content_type(), is_protobuf ? ";stream=watch" : ""), "");
  response.stream = std::make_unique<Watch>(call, ListOptions(call));
  return response;
}

}  // namespace kubelith::api
