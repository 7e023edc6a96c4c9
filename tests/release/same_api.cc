// Compiles only if cpp/runtime/ort_api.h agrees with the official header. test_c_api.py lists the
// members in members.inc.

#include <onnxruntime_c_api.h>

#include <cstddef>
#include <type_traits>

#include "ort_api.h"

namespace ortops::ort {

// `Plain<T>` is T without what does not reach the ABI: an enumeration is a 32-bit integer, our
// structures are the official ones, and functions may throw.
template <class T>
struct Simplified {
  using Type = std::conditional_t<std::is_enum_v<T>, int32_t, T>;
};
template <class T>
using Plain = typename Simplified<T>::Type;
template <class T>
struct Simplified<T*> {
  using Type = Plain<T>*;
};
template <class T>
struct Simplified<const T> {
  using Type = const Plain<T>;
};
template <class Result, class... Parameters, bool kNoexcept>
struct Simplified<Result(Parameters...) noexcept(kNoexcept)> {
  using Type = Plain<Result>(Plain<Parameters>...);
};
template <>
struct Simplified<Api> {
  using Type = OrtApi;
};
template <>
struct Simplified<CustomOp> {
  using Type = OrtCustomOp;
};

#define SAME_MEMBER(Ours, Official, name)                                                         \
  static_assert(offsetof(Ours, name) == offsetof(Official, name), #name " is at another offset"); \
  static_assert(std::is_same_v<Plain<decltype(Ours::name)>, Plain<decltype(Official::name)>>,     \
                #name " has another type")

#include "members.inc"

static_assert(sizeof(DType) == sizeof(ONNXTensorElementDataType));
static_assert(kApiVersion <= ORT_API_VERSION);
static_assert(kInvalidArgument == ORT_INVALID_ARGUMENT);
static_assert(kRequired == INPUT_OUTPUT_REQUIRED);
static_assert(kVariadic == INPUT_OUTPUT_VARIADIC);
static_assert(kDefaultMemory == OrtMemTypeDefault);

}  // namespace ortops::ort
