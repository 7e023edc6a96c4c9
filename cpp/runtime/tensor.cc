#include "runtime/tensor.h"

#include <array>
#include <cstring>

#include "generated/max_output_bytes.h"
#include "runtime/ort_api.h"

namespace ortops {

using ort::api;
using ort::Check;

Tensor::Tensor(const OrtValue* value) : value_(value) {
  OrtTensorTypeAndShapeInfo* info;
  Check(api->GetTensorTypeAndShape(value, &info));
  const ort::Owned<OrtTensorTypeAndShapeInfo> owned(info, api->ReleaseTensorTypeAndShapeInfo);
  size_t rank;
  Check(api->GetTensorElementType(info, &dtype_));
  Check(api->GetDimensionsCount(info, &rank));
  for (size_t axis = 0; axis < rank; ++axis) shape_.Append(0);
  Check(api->GetDimensions(info, &shape_[0], rank));
  Locate();
}

Tensor::Tensor(const OrtValue* value, DType dtype, const Shape& shape)
    : value_(value), dtype_(dtype), shape_(shape) {
  Locate();
}

void Tensor::Locate() {
  size_ = shape_.Elements();
  if (dtype_ == DType::kString) return;
  void* data;
  Check(api->GetTensorMutableData(const_cast<OrtValue*>(value_), &data));
  data_ = data;
}

std::span<const std::byte> Tensor::bytes() const {
  Require(dtype_ != DType::kString, "expected a numeric tensor, got strings");
  return {static_cast<const std::byte*>(data_), static_cast<size_t>(size_ * SizeOf(dtype_))};
}

Strings Tensor::strings() const {
  Require(dtype_ == DType::kString, "expected a tensor of string, got ", dtype_);
  const auto count = static_cast<size_t>(size_);
  size_t byte_count = 0;
  if (count > 0) Check(api->GetStringTensorDataLength(value_, &byte_count));

  auto storage = std::make_unique_for_overwrite<int64_t[]>(count + 2 + byte_count / 8);
  const std::span<int64_t> offsets(storage.get(), count + 1);
  char* data = reinterpret_cast<char*>(storage.get() + offsets.size());
  if (count > 0) {
    Check(api->GetStringTensorContent(value_, data, byte_count,
                                      reinterpret_cast<size_t*>(offsets.data()), count));
  }
  offsets.back() = static_cast<int64_t>(byte_count);
  return {shape_, data, offsets, std::move(storage)};
}

char* StringWriter::Resize(int64_t i, size_t length) const {
  char* buffer;
  Check(api->GetResizedStringTensorElementBuffer(value_, static_cast<size_t>(i), length, &buffer));
  return buffer;
}

void StringWriter::Set(int64_t i, std::string_view text) const {
  const size_t size = text.size();
  if (size == 0) return;
  char* const to = Resize(i, size);
  // Words vary in length at random, so overlapping copies replace most of memcpy's branches.
  if (size < 4) {
    for (const size_t at : {size_t{0}, size / 2, size - 1}) to[at] = text[at];
  } else if (size <= 16) {
    const size_t middle = size / 8 * 4;
    for (const size_t at : {size_t{0}, middle, size - 4 - middle, size - 4})
      std::memcpy(to + at, text.data() + at, 4);
  } else {
    std::memcpy(to, text.data(), size);
  }
}

void CheckOutputSize(DType dtype, const Shape& shape) {
  int64_t bytes = SizeOf(dtype);
  for (const int64_t size : shape) {
    Require(size >= 0, "an output cannot have the shape ", shape);
    bytes = SaturatingProduct(bytes, size);
  }
  Require(bytes <= kMaxOutputBytes, "an output of shape ", shape, " is above the limit of ",
          kMaxOutputBytes, " bytes");
}

OrtValue* Output::Create(DType dtype, const Shape& shape) const {
  Require(dtype == dtype_, "output ", index_, " must be ", dtype, ", got ", dtype_);
  CheckOutputSize(dtype, shape);
  OrtValue* value;
  Check(
      api->KernelContext_GetOutput(context_, index_, shape.begin(), shape.sizes().size(), &value));
  Require(value != nullptr, "output ", index_, " must have a name");
  return value;
}

std::span<std::byte> Output::AllocateBytes(DType dtype, const Shape& shape) const {
  Require(dtype != DType::kString, "expected a numeric output, got strings");
  void* data;
  Check(api->GetTensorMutableData(Create(dtype, shape), &data));
  return {static_cast<std::byte*>(data), static_cast<size_t>(shape.Elements() * SizeOf(dtype))};
}

StringWriter Output::AllocateStrings(const Shape& shape) const {
  return StringWriter(Create(DType::kString, shape));
}

}  // namespace ortops
