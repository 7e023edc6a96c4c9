// What the readers of all formats share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "core/error.h"

namespace ortops::codecs {

inline constexpr std::string_view kDamagedPixels = "its pixel data is damaged or incomplete";

inline const uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const uint8_t*>(text.data());
}

inline uint32_t LittleEndian(std::string_view bytes) {
  uint32_t value = 0;
  for (size_t i = bytes.size(); i-- > 0;) value = value << 8 | Bytes(bytes)[i];
  return value;
}

inline uint32_t BigEndian(std::string_view bytes) {
  uint32_t value = 0;
  for (const uint8_t byte : bytes) value = value << 8 | byte;
  return value;
}

// The bytes of a file, read from front to back.
class File {
 public:
  File(std::string_view format_name, std::string_view data)
      : format_name_(format_name), data_(data) {}

  std::string_view data() const { return data_; }
  size_t position() const { return position_; }
  bool at_end() const { return position_ == data_.size(); }

  std::string_view Take(size_t count) {
    if (count > data_.size() - position_) FailTruncated();
    position_ += count;
    return {data_.data() + position_ - count, count};
  }
  uint8_t TakeByte() { return Take(1)[0]; }

  [[noreturn]] void FailTruncated() const;

  template <class... Parts>
  [[noreturn]] void FailCorrupt(const Parts&... cause) const {
    Fail("the ", format_name_, " is corrupt: ", cause...);
  }

  template <class... Parts>
  void Check(bool condition, const Parts&... cause) const {
    if (!condition) FailCorrupt(cause...);
  }

  // `allowed` starts with 0, which stands for the file's own.
  void CheckChannels(int channels, std::initializer_list<int> allowed) const;
  void CheckSize(int64_t height, int64_t width, int64_t frames = 1) const;

 private:
  std::string_view format_name_;
  std::string_view data_;
  size_t position_ = 0;
};

}  // namespace ortops::codecs
