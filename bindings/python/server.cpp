// The API server as a function. kubelith._server puts it behind a socket.
#include "bindings/python/c_calls.h"
#include "bindings/python/input.h"
#include "bindings/python/scalars.h"

namespace kubelith::python {
namespace {

py::bytes bytes_of(kl_str text) { return {text.data, text.size}; }

// For Python code that the core calls, on a thread that is inside a WithoutGil.
class BackInPython {
 public:
  BackInPython() {
    --threads_in_core;
    state_ = park_at_exit(PyGILState_Ensure);
  }
  BackInPython(const BackInPython&) = delete;
  BackInPython& operator=(const BackInPython&) = delete;
  ~BackInPython() {
    ++threads_in_core;
    PyGILState_Release(state_);
  }

 private:
  PyGILState_STATE state_;
};

// `post(url, ca_bundle, body, seconds)` gives a code and a body, or 0 and why it failed.
void call_webhook(void* post, kl_webhook_call* webhook) {
  const BackInPython in_python;
  const bool is_answered = attempt([&] {
    const py::object answer = to_object(call(static_cast<PyObject*>(post), bytes_of(kl_webhook_call_url(webhook)).ptr(),
                                             bytes_of(kl_webhook_call_ca_bundle(webhook)).ptr(),
                                             bytes_of(kl_webhook_call_body(webhook)).ptr(),
                                             py::int_(kl_webhook_call_timeout_seconds(webhook)).ptr()));
    const auto [code, body] = answer.cast<std::pair<int, std::string>>();
    kl_webhook_call_answer(webhook, code, body.data(), body.size());
  });
  if (!is_answered) PyErr_WriteUnraisable(static_cast<PyObject*>(post));
}

class Response {
 public:
  explicit Response(kl_response* handle) : handle_(handle, kl_response_free) {}

  // The code, the lines of the header, and the body unless it is a stream.
  py::tuple parts() const {
    const kl_response* response = handle_.get();
    const py::object body =
        kl_response_is_stream(response) != 0 ? py::object(py::none()) : bytes_of(kl_response_body(response));
    return py::make_tuple(kl_response_code(response), bytes_of(kl_response_headers(response)), body);
  }

  // Empty if nothing came in time, and None once the stream has ended.
  py::object next(int milliseconds) {
    kl_str bytes{};
    int has_ended = 0;
    {
      const GilReleased released;
      call_c(
          [&](kl_error** error) { return kl_response_next(handle_.get(), milliseconds, &bytes, &has_ended, error); });
    }
    return bytes.size == 0 && has_ended != 0 ? py::object(py::none()) : bytes_of(bytes);
  }

 private:
  Owned<kl_response> handle_;
};

class BoundServer {
 public:
  // Each of `objects` is a path, or a name and a text.
  BoundServer(py::handle validator, const py::list& objects, const py::list& disabled_plugins, unsigned flags,
              py::object post)
      : post_(std::move(post)) {
    kl_options options{validator_of(validator).options()};
    for (const py::handle source : objects) add_objects(options, source);
    for (const py::handle name : disabled_plugins) {
      call_c([&](kl_error** error) {
        return kl_options_disable_server_plugin(&options, name.cast<std::string>().c_str(), error);
      });
    }
    kl_server* server = nullptr;
    const WithoutGil released;
    call_c([&](kl_error** error) { return kl_server_new(&options, flags, &server, error); });
    handle_.reset(server);
    kl_server_set_webhook_caller(server, call_webhook, post_.ptr());
  }

  std::string_view token() const { return view_of(kl_server_token(handle_.get())); }

  Response request(const std::string& method, const std::string& target, const std::string& headers,
                   std::string_view body) const {
    const WithoutGil released;
    kl_response* response = nullptr;
    call_c([&](kl_error** error) {
      return kl_server_request(handle_.get(), method.c_str(), target.c_str(), headers.c_str(), body.data(), body.size(),
                               &response, error);
    });
    return Response(response);
  }

  std::string save() const {
    const WithoutGil released;
    kl_buffer* text = nullptr;
    call_c([&](kl_error** error) { return kl_server_save(handle_.get(), &text, error); });
    return Owned<kl_buffer>(text, kl_buffer_free)->text;
  }

  void close() const {
    const WithoutGil released;
    kl_server_close(handle_.get());
  }

 private:
  static void add_objects(kl_options& options, py::handle source) {
    if (py::isinstance<py::bytes>(source)) {
      call_c([&](kl_error** error) {
        return kl_options_add_server_path(&options, source.cast<std::string>().c_str(), error);
      });
      return;
    }
    const auto name = source[py::int_(0)].cast<std::string>();
    const Text text(source[py::int_(1)]);
    call_c([&](kl_error** error) {
      return kl_options_add_server_objects(&options, name.c_str(), text.view().data(), text.view().size(), error);
    });
  }

  py::object post_;
  Owned<kl_server> handle_{nullptr, kl_server_free};
};

}  // namespace

void bind_server(py::module_& module) {
  py::class_<Response>(module, "Response", py::is_final()).def("parts", &Response::parts).def("next", &Response::next);
  py::class_<BoundServer>(module, "Server", py::is_final())
      .def(py::init<py::handle, const py::list&, const py::list&, unsigned, py::object>())
      .def("token", &BoundServer::token)
      .def("request", &BoundServer::request)
      .def("save", &BoundServer::save)
      .def("close", &BoundServer::close);
}

}  // namespace kubelith::python
