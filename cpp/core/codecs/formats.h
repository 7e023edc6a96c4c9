// Each format's decoder, for a file that starts with its signature.
#pragma once

#include "core/codecs/decoder.h"

namespace ortops::codecs {

std::unique_ptr<Decoder> OpenBmp(std::string_view data, const DecodeOptions& options);
std::unique_ptr<Decoder> OpenGif(std::string_view data, const DecodeOptions& options);
std::unique_ptr<Decoder> OpenJpeg(std::string_view data, const DecodeOptions& options);
std::unique_ptr<Decoder> OpenPng(std::string_view data, const DecodeOptions& options);
std::unique_ptr<Decoder> OpenWebP(std::string_view data, const DecodeOptions& options);

}  // namespace ortops::codecs
