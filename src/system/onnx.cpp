// ONNX Runtime, which is loaded when a network is first opened.
#include "base/fail.hpp"
#include "base/platform/platform.hpp"
#include "io/encoder/services.hpp"

#include <memory>

namespace vicinal {
namespace {

/// The runtime's C interface is one table of functions, which only ever grows at its end. Its
/// package has no header, so these are the places of those that we call.
/// scripts/check-onnx-slots checks them.
enum class Ort {
  get_error_message = 2,
  create_env = 3,
  disable_telemetry_events = 6,
  create_session = 7,
  create_session_from_array = 8,
  run = 9,
  create_session_options = 10,
  set_intra_op_num_threads = 24,
  session_get_output_count = 31,
  session_get_input_type_info = 33,
  session_get_output_type_info = 34,
  session_get_input_name = 36,
  session_get_output_name = 37,
  create_tensor_with_data_as_ort_value = 49,
  get_tensor_mutable_data = 51,
  cast_type_info_to_tensor_info = 55,
  get_tensor_element_type = 60,
  get_dimensions_count = 61,
  get_dimensions = 62,
  get_tensor_shape_element_count = 64,
  get_tensor_type_and_shape = 65,
  allocator_free = 76,
  allocator_get_info = 77,
  get_allocator_with_default_options = 78,
  release_status = 93,
  release_session = 95,
  release_value = 96,
  release_type_info = 98,
  release_tensor_type_and_shape_info = 99,
  release_session_options = 100
};
constexpr int element_float = 1;
constexpr int element_half = 10;
using Halves = Eigen::RowVectorX<Eigen::half>;

template <class Result = void*, class... Arguments>
Result ort(Ort function, Arguments... arguments) {
  struct Base {
    void* const* (*get_api)(std::uint32_t version);
  };
  static void* const* const table = [] {
    try {
      void* base = find_symbol(open_library("onnxruntime", 1), "OrtGetApiBase");
      return reinterpret_cast<const Base* (*)()>(base)()->get_api(1);
    } catch (const Error& error) {
      fail("an encoder needs ONNX Runtime (", error.what(),
           "); run make again, or use Python's vicinal[photos]");
    }
  }();
  return reinterpret_cast<Result (*)(Arguments...)>(table[static_cast<int>(function)])(
      arguments...);
}

void checked(Ort function, auto... arguments) {
  if (void* status = ort(function, arguments...)) {
    const std::string reason = ort<const char*>(Ort::get_error_message, status);
    ort<void>(Ort::release_status, status);
    fail("ONNX Runtime cannot run the encoder: ", reason);
  }
}

/// What a function gives through its last argument.
template <class T = void*> T result_of(Ort function, auto... arguments) {
  T result{};
  checked(function, arguments..., &result);
  return result;
}

std::shared_ptr<void> owned(Ort release, void* object) {
  return {object, [release](void* own) { ort<void>(release, own); }};
}

/// Official builds report to their maker, unless a variable forbids that as they start.
void* ort_environment() {
  static void* const made = [] {
    constexpr int fatal_errors_only = 4;
    const DefaultVariable silence("ORT_DISABLE_TELEMETRY", "1");
    void* own = result_of(Ort::create_env, fatal_errors_only, "vicinal");
    checked(Ort::disable_telemetry_events, own);
    return own;
  }();
  return made;
}

Indices dimensions_of(void* tensor_info) {
  std::vector<std::int64_t> lengths(result_of<std::size_t>(Ort::get_dimensions_count, tensor_info));
  checked(Ort::get_dimensions, tensor_info, lengths.data(), lengths.size());
  return {lengths.begin(), lengths.end()};
}

/// One of a session's inputs or outputs.
struct Port {
  Port(void* session, Ort get_name, Ort get_type, std::size_t number) {
    void* allocator = result_of(Ort::get_allocator_with_default_options);
    char* text = result_of<char*>(get_name, session, number, allocator);
    name = text;
    checked(Ort::allocator_free, allocator, static_cast<void*>(text));
    const auto type = owned(Ort::release_type_info, result_of(get_type, session, number));
    if (void* tensor = result_of(Ort::cast_type_info_to_tensor_info, type.get())) {
      shape = dimensions_of(tensor);
      element = result_of<int>(Ort::get_tensor_element_type, tensor);
    }
  }

  [[nodiscard]] bool is_float() const {
    return element == element_float || element == element_half;
  }

  std::string name;
  Indices shape;
  int element = 0;
};

Tensor tensor_in(void* value, int element) {
  const auto about = owned(Ort::release_tensor_type_and_shape_info,
                           result_of(Ort::get_tensor_type_and_shape, value));
  const auto size = result_of<std::size_t>(Ort::get_tensor_shape_element_count, about.get());
  const auto widened = [&](const auto* found) {
    return Tensor{dimensions_of(about.get()), {found, found + size}};
  };
  return element == element_half
             ? widened(result_of<Eigen::half*>(Ort::get_tensor_mutable_data, value))
             : widened(result_of<float*>(Ort::get_tensor_mutable_data, value));
}

Tensor run_session(void* session, const Port& in, const Port& out, const Tensor& input) {
  const std::vector<std::int64_t> shape(input.shape.begin(), input.shape.end());
  void* memory =
      result_of(Ort::allocator_get_info, result_of(Ort::get_allocator_with_default_options));
  const auto lent = [&](const auto& values) {
    return owned(Ort::release_value, result_of(Ort::create_tensor_with_data_as_ort_value, memory,
                                               values.data(), sizeof values[0] * values.size(),
                                               shape.data(), shape.size(), in.element));
  };
  const bool takes_halves = in.element == element_half;
  const Halves halves = Row::Map(input.values.data(), takes_halves ? std::ssize(input.values) : 0)
                            .cast<Eigen::half>();
  const auto given = takes_halves ? lent(halves) : lent(input.values);
  const std::array names{in.name.c_str(), out.name.c_str()};
  const std::array values{given.get()};
  constexpr std::size_t one = 1;
  const auto output =
      owned(Ort::release_value, result_of(Ort::run, session, static_cast<void*>(nullptr),
                                          names.data(), values.data(), one, &names[1], one));
  return tensor_in(output.get(), out.element);
}

} // namespace

void require_onnx_runtime() { ort_environment(); }

OnnxModel open_onnx(const std::filesystem::path& path, std::string_view bytes) {
  void* environment = ort_environment();
  const auto options = owned(Ort::release_session_options, result_of(Ort::create_session_options));
  checked(Ort::set_intra_op_num_threads, options.get(), 1);
  const auto session = owned(
      Ort::release_session,
      path.empty() ? result_of(Ort::create_session_from_array, environment, bytes.data(),
                               bytes.size(), options.get())
                   : result_of(Ort::create_session, environment, path.c_str(), options.get()));
  const Port in(session.get(), Ort::session_get_input_name, Ort::session_get_input_type_info, 0);
  OnnxModel model{in.shape, {}, {in.is_float()}, {}};
  std::vector<Port> outs;
  while (outs.size() < result_of<std::size_t>(Ort::session_get_output_count, session.get())) {
    const Port& out = outs.emplace_back(session.get(), Ort::session_get_output_name,
                                        Ort::session_get_output_type_info, outs.size());
    model.outputs.push_back(out.name);
    model.are_floats.push_back(out.is_float());
  }
  model.run = [=](const Tensor& input, Index output) {
    return run_session(session.get(), in, outs[output], input);
  };
  return model;
}

} // namespace vicinal
