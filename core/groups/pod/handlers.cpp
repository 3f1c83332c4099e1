// A container's probes and lifecycle hooks.
// Answers to the rules of pods in pkg/apis/core/validation.
#include <algorithm>

#include "core/base/names.h"
#include "core/groups/pod/spec.h"

namespace kubelith::pod {
namespace {

bool is_linux_signal(std::string_view name) {
  constexpr std::string_view kNames[] = {"ABRT", "ALRM",   "BUS",  "CHLD",   "CLD",   "CONT", "FPE",  "HUP",   "ILL",
                                         "INT",  "IO",     "IOT",  "KILL",   "PIPE",  "POLL", "PROF", "PWR",   "QUIT",
                                         "SEGV", "STKFLT", "STOP", "SYS",    "TERM",  "TRAP", "TSTP", "TTIN",  "TTOU",
                                         "URG",  "USR1",   "USR2", "VTALRM", "WINCH", "XCPU", "XFSZ", "RTMIN", "RTMAX"};
  if (!name.starts_with("SIG")) return false;
  name.remove_prefix(3);
  if (!name.starts_with("RTMIN+") && !name.starts_with("RTMAX-")) {
    return std::find(std::begin(kNames), std::end(kNames), name) != std::end(kNames);
  }
  const std::string_view digits = name.substr(6);
  const int64_t offset = parse_int64(digits).value_or(0);
  return offset >= 1 && offset <= (name[5] == '+' ? 15 : 14) && digits[0] >= '1';
}

void check_stop_signal(Checker& c, String signal, PodOS os) {
  if (!os.is_set()) {
    c.forbidden(signal, "stop-signal-needs-os"_rule, "signals differ by system: set the pod's os.name too");
  } else if (os.name() == "windows") {
    c.one_of(signal, {"SIGKILL", "SIGTERM"});
  } else if (os.name() == "linux" && !is_linux_signal(signal)) {
    c.not_supported(signal, "stop-signal"_rule,
                    concat(quote(signal), " is not a Linux signal: use a name such as SIGTERM or SIGRTMIN+1"));
  }
}

void check_http_get(Checker& c, HTTPGetAction action) {
  c.port_number_or_name(action.port(), Unset::IsChecked);
  c.one_of(action.scheme(), {"HTTP", "HTTPS"});
  for (const HTTPHeader header : action.http_headers()) {
    if (is_http_header_name(header.name())) continue;
    c.invalid(Path(header.name()).up(2), "http-header-name"_rule,
              concat(quote(header.name()), " is not a header's name: use letters, digits and '-'"));
  }
  if (!c.one_of(action.protocol(), {"HTTP1", "HTTP2"}) || action.protocol() != "HTTP2") return;
  if (action.scheme() != "HTTP") {
    c.invalid(action.protocol(), "http2-scheme"_rule, "HTTP2 works only in clear text: set scheme to HTTP");
  } else if (!action.host().empty()) {
    c.invalid(action.host(), "http2-host"_rule, "HTTP2 reaches only the pod's own address: remove host");
  }
}

// The server checks the first action that is set, and refuses any other.
class OneAction {
 public:
  explicit OneAction(Checker& c) : c_(c) {}

  bool is(View action) {
    if (!action.is_set()) return false;
    if (!found_) return found_ = true;
    c_.forbidden(action, "one-action"_rule, "another action is set beside this one: keep only one");
    return false;
  }

  template <class Handler>
  void check_common(Handler handler) {
    if (is(handler.exec())) c_.required(handler.exec().command());
    if (is(handler.http_get())) check_http_get(c_, handler.http_get());
    if (is(handler.tcp_socket())) c_.port_number_or_name(handler.tcp_socket().port(), Unset::IsChecked);
  }

  void require(View handler, std::string_view last_choice) {
    if (!found_)
      c_.missing(handler, "one-action"_rule, concat("set one of exec, httpGet, tcpSocket and ", last_choice));
  }

 private:
  Checker& c_;
  bool found_ = false;
};

void check_probe(Checker& c, Probe probe) {
  OneAction action(c);
  action.check_common(probe);
  if (action.is(probe.grpc())) {
    c.port_number(probe.grpc().port(), Unset::IsChecked);
    c.one_of(probe.grpc().mode(), {"Plaintext", "TLS"});
  }
  action.require(probe, "grpc");
  for (const Int number : {probe.initial_delay_seconds(), probe.timeout_seconds(), probe.period_seconds(),
                           probe.success_threshold(), probe.failure_threshold()}) {
    if (number.value() < 0) c.non_negative(number);
  }
  c.at_least(probe.termination_grace_period_seconds(), 1);
}

void check_hook(Checker& c, LifecycleHandler hook, const Surroundings& pod) {
  if (!hook.is_set()) return;
  OneAction action(c);
  action.check_common(hook);
  if (action.is(hook.sleep())) {
    const int64_t seconds = hook.sleep().seconds().value();
    const int64_t least = pod.leniency.zero_sleep ? 0 : 1;
    const int64_t most = pod.spec.termination_grace_period_seconds().value();
    if (seconds < least || seconds > most) {
      c.invalid(hook.sleep(), "sleep-seconds"_rule,
                concat("set seconds from ", least, " up to the pod's terminationGracePeriodSeconds, which is ", most));
    }
  }
  action.require(hook, "sleep");
}

}  // namespace

void check_probes_and_hooks(Checker& c, Container container, const Surroundings& pod) {
  if (const Lifecycle lifecycle = container.lifecycle(); lifecycle.is_set()) {
    check_hook(c, lifecycle.post_start(), pod);
    check_hook(c, lifecycle.pre_stop(), pod);
    if (lifecycle.stop_signal().is_set()) check_stop_signal(c, lifecycle.stop_signal(), pod.spec.os());
  }
  for (const Probe probe : {container.liveness_probe(), container.startup_probe()}) {
    if (!probe.is_set()) continue;
    check_probe(c, probe);
    if (probe.success_threshold().value() > 1) {
      c.invalid(probe.success_threshold(), "probe-success-threshold"_rule,
                "only a readiness probe can wait for several successes: set this to 1");
    }
  }
  if (const Probe probe = container.readiness_probe(); probe.is_set()) {
    check_probe(c, probe);
    if (probe.termination_grace_period_seconds().value() > 0) {
      c.invalid(probe.termination_grace_period_seconds(), "readiness-grace-period"_rule,
                "a readiness probe never stops its container: remove this");
    }
  }
}

}  // namespace kubelith::pod
