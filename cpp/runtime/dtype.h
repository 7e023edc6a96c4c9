// Element types, and choosing a template instance by one.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "core/error.h"
#include "core/float16.h"

namespace ortops {

// The values are ONNX's.
enum class DType : int {
  kUndefined = 0,
  kFloat32 = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUint32 = 12,
  kUint64 = 13,
  kBfloat16 = 16,
};

std::string ToText(DType dtype);

// Bytes per element. For strings it is the size of the runtime's own string object.
int64_t SizeOf(DType dtype);

template <class T>
inline constexpr DType kDTypeOf = DType::kUndefined;
template <>
inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <>
inline constexpr DType kDTypeOf<uint8_t> = DType::kUint8;
template <>
inline constexpr DType kDTypeOf<int8_t> = DType::kInt8;
template <>
inline constexpr DType kDTypeOf<uint16_t> = DType::kUint16;
template <>
inline constexpr DType kDTypeOf<int16_t> = DType::kInt16;
template <>
inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <>
inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <>
inline constexpr DType kDTypeOf<bool> = DType::kBool;
template <>
inline constexpr DType kDTypeOf<Float16> = DType::kFloat16;
template <>
inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <>
inline constexpr DType kDTypeOf<uint32_t> = DType::kUint32;
template <>
inline constexpr DType kDTypeOf<uint64_t> = DType::kUint64;
template <>
inline constexpr DType kDTypeOf<Bfloat16> = DType::kBfloat16;

// Calls `body(T{})` for the one of `Types` that `dtype` names:
//   Dispatch<int32_t, int64_t>(in.ids.dtype(), [&]<class Id>(Id) { ... });
template <class... Types, class Body>
void Dispatch(DType dtype, const Body& body) {
  const bool found = ((dtype == kDTypeOf<Types> && (body(Types{}), true)) || ...);
  Require(found, "the type ", dtype, " is not supported here");
}

// Dispatches over every type but string.
template <class Body>
void DispatchNumeric(DType dtype, const Body& body) {
  Dispatch<float, int64_t, int32_t, uint8_t, double, bool, int8_t, int16_t, uint16_t, uint32_t,
           uint64_t, Float16, Bfloat16>(dtype, body);
}

}  // namespace ortops
