#include "runtime/node.h"

#include <functional>

#include "runtime/ort_api.h"

namespace ortops {
namespace {

using ort::api;
using ort::Check;

std::vector<DType> ReadTypes(const OrtKernelInfo* info, auto get_count, auto get_type_info) {
  size_t count;
  Check(get_count(info, &count));
  std::vector<DType> dtypes(count, DType::kUndefined);
  for (size_t i = 0; i < count; ++i) {
    OrtTypeInfo* type_info;
    Check(get_type_info(info, i, &type_info));
    const ort::Owned<OrtTypeInfo> owned(type_info, api->ReleaseTypeInfo);
    const OrtTensorTypeAndShapeInfo* tensor_info;
    Check(api->CastTypeInfoToTensorInfo(type_info, &tensor_info));
    if (tensor_info != nullptr) Check(api->GetTensorElementType(tensor_info, &dtypes[i]));
  }
  return dtypes;
}

void CheckArguments(std::string_view side, std::span<const ArgumentSpec> specs,
                    std::span<const DType> dtypes, std::map<std::string_view, DType>& bound) {
  const bool variadic = !specs.empty() && specs.back().variadic;
  const size_t fixed = specs.size() - variadic;
  Require(variadic ? dtypes.size() >= fixed : dtypes.size() == fixed, "expected ",
          variadic ? "at least " : "", fixed, " ", side, ", got ", dtypes.size());
  for (size_t i = 0; i < dtypes.size(); ++i) {
    const ArgumentSpec& spec = specs[std::min(i, fixed)];
    if (std::ranges::count(spec.dtypes, dtypes[i]) == 0) {
      Fail(spec.name, " must be ", Either(spec.dtypes, std::identity()), ", got ", dtypes[i]);
    }
    if (spec.variadic) continue;
    const DType expected = bound.try_emplace(spec.type_variable, dtypes[i]).first->second;
    Require(dtypes[i] == expected, spec.name, " must be ", expected, ", got ", dtypes[i]);
  }
}

bool Succeeded(OrtStatus* status) {
  if (status != nullptr) api->ReleaseStatus(status);
  return status == nullptr;
}

template <class List>
bool ReadList(const OrtKernelInfo* info, const char* name, auto get, List& list) {
  size_t size = 0;
  if (!Succeeded(get(info, name, nullptr, &size))) return false;
  list.resize(size);
  if (size > 0) Check(get(info, name, list.data(), &size));
  return true;
}

DType ToDType(int64_t code) { return static_cast<DType>(std::clamp<int64_t>(code, -1, INT32_MAX)); }

}  // namespace

Node::Node(const OrtKernelInfo* info, std::span<const ArgumentSpec> inputs,
           std::span<const ArgumentSpec> outputs)
    : info_(info),
      inputs_(inputs),
      outputs_(outputs),
      input_types_(
          ReadTypes(info, api->KernelInfo_GetInputCount, api->KernelInfo_GetInputTypeInfo)),
      output_types_(
          ReadTypes(info, api->KernelInfo_GetOutputCount, api->KernelInfo_GetOutputTypeInfo)) {}

std::optional<Tensor> Node::ConstantInput(size_t index) const {
  int is_constant = 0;
  const OrtValue* value = nullptr;
  Check(api->KernelInfoGetConstantInput_tensor(info_, index, &is_constant, &value));
  return is_constant ? std::optional(Tensor(value)) : std::nullopt;
}

const void* Node::session() const {
  // The API names no session. Each has a logger of its own, which is observed and not promised.
  const OrtLogger* logger;
  Check(api->KernelInfo_GetLogger(info_, &logger));
  return logger;
}

void Node::RequireOutputTypes(std::span<const DType> expected) const {
  Require(output_types_.size() == expected.size(), "expected ", expected.size(), " outputs, got ",
          output_types_.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    Require(output_types_[i] == expected[i], "output ", i, " must be ", expected[i], ", got ",
            output_types_[i]);
  }
}

void Node::CheckTypes(std::map<std::string_view, DType> bound) const {
  CheckArguments("inputs", inputs_, input_types_, bound);
  CheckArguments("outputs", outputs_, output_types_, bound);
}

bool Node::Read(const char* name, int64_t& value) const {
  return Succeeded(api->KernelInfoGetAttribute_int64(info_, name, &value));
}

bool Node::Read(const char* name, float& value) const {
  return Succeeded(api->KernelInfoGetAttribute_float(info_, name, &value));
}

bool Node::Read(const char* name, bool& value) const {
  int64_t number = 0;
  const bool found = Read(name, number);
  value = number != 0;
  return found;
}

bool Node::Read(const char* name, DType& value) const {
  int64_t code = 0;
  const bool found = Read(name, code);
  value = ToDType(code);
  return found;
}

bool Node::Read(const char* name, std::string& value) const {
  if (!ReadList(info_, name, api->KernelInfoGetAttribute_string, value)) return false;
  value.pop_back();  // The size counts a terminating NUL.
  return true;
}

bool Node::Read(const char* name, std::vector<int64_t>& value) const {
  return ReadList(info_, name, api->KernelInfoGetAttributeArray_int64, value);
}

bool Node::Read(const char* name, std::vector<float>& value) const {
  return ReadList(info_, name, api->KernelInfoGetAttributeArray_float, value);
}

bool Node::Read(const char* name, std::vector<DType>& value) const {
  std::vector<int64_t> codes;
  if (!Read(name, codes)) return false;
  std::ranges::transform(codes, std::back_inserter(value), ToDType);
  return true;
}

bool Node::Read(const char* name, std::vector<Shape>& value) const {
  std::vector<int64_t> numbers;
  if (!Read(name, numbers)) return false;
  for (std::span<const int64_t> rest = numbers; !rest.empty(); rest = rest.subspan(1 + rest[0])) {
    Require(rest[0] >= 0 && rest[0] < std::ssize(rest), "attribute ", name,
            " must hold each shape as its rank and then its sizes");
    value.emplace_back(rest.subspan(1, rest[0]));
  }
  return true;
}

bool Node::Read(const char* name, std::vector<std::string>& value) const {
  OrtAllocator* allocator;
  Check(api->GetAllocatorWithDefaultOptions(&allocator));
  OrtValue* tensor;
  if (!Succeeded(api->KernelInfoGetAttribute_tensor(info_, name, allocator, &tensor))) return false;
  const ort::Owned<OrtValue> owned(tensor, api->ReleaseValue);
  const Strings strings = Tensor(tensor).strings();
  for (int64_t i = 0; i < strings.size(); ++i) value.emplace_back(strings[i]);
  return true;
}

// An attribute of the wrong kind reads as missing, and must not silently take its default.
void Node::RequireAbsent(const char* name) const {
  const auto holds = [&](auto value) { return Read(name, value); };
  Require(!holds(int64_t{}) && !holds(float{}) && !holds(std::string()) &&
              !holds(std::vector<int64_t>()) && !holds(std::vector<float>()) &&
              !holds(std::vector<std::string>()),
          "attribute ", name, " is of the wrong kind");
}

}  // namespace ortops
