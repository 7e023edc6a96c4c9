// What a kernel can learn while the model loads.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/tensor.h"

struct OrtKernelInfo;

namespace ortops {

struct ArgumentSpec {
  std::string_view name;
  std::string_view type_variable;
  std::vector<DType> dtypes;
  bool variadic;
};

class Node {
 public:
  Node(const OrtKernelInfo* info, std::span<const ArgumentSpec> inputs,
       std::span<const ArgumentSpec> outputs);

  // Inputs are counted as in the ONNX node, where a binary input is two.
  std::span<const DType> input_types() const { return input_types_; }
  std::span<const DType> output_types() const { return output_types_; }

  // The input's value, if it is a constant of the graph that holds the node. Use it only while
  // loading; the same value comes again with every call.
  std::optional<Tensor> ConstantInput(size_t index) const;

  // The same for all nodes of one session, subgraphs included, and different between live ones.
  const void* session() const;

  // For an op with a variadic output, whose types follow from its attributes.
  void RequireOutputTypes(std::span<const DType> expected) const;

  // The generated glue calls the rest.

  template <class T>
  T Attribute(const char* name, std::optional<T> fallback) const {
    T value{};
    if (Read(name, value)) return value;
    RequireAbsent(name);
    Require(fallback.has_value(), "attribute ", name, " is required");
    return *fallback;
  }

  // `bound` holds the type variables that attributes have settled.
  void CheckTypes(std::map<std::string_view, DType> bound) const;

 private:
  bool Read(const char* name, int64_t& value) const;
  bool Read(const char* name, float& value) const;
  bool Read(const char* name, bool& value) const;
  bool Read(const char* name, DType& value) const;
  bool Read(const char* name, std::string& value) const;
  bool Read(const char* name, std::vector<int64_t>& value) const;
  bool Read(const char* name, std::vector<float>& value) const;
  bool Read(const char* name, std::vector<DType>& value) const;
  bool Read(const char* name, std::vector<Shape>& value) const;
  bool Read(const char* name, std::vector<std::string>& value) const;
  void RequireAbsent(const char* name) const;

  const OrtKernelInfo* info_;
  std::span<const ArgumentSpec> inputs_;
  std::span<const ArgumentSpec> outputs_;
  std::vector<DType> input_types_;
  std::vector<DType> output_types_;
};

}  // namespace ortops
