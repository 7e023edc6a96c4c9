// clang-format off: each of these three needs the one before it.
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <array>
#include <csetjmp>
#include <vector>

#include "core/codecs/file.h"
#include "core/codecs/formats.h"
#include "generated/max_jpeg_scans.h"

namespace ortops::codecs {
namespace {

// libjpeg's warnings that pixels are lost. Its others are about files that decode well.
constexpr std::array kDamage = {JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_ARITH_BAD_CODE,
                                JWRN_MUST_RESYNC};

// Adobe's programs, which mark their files, store the complement of each ink.
void InksToRgb(const uint8_t* inks, int64_t pixels, bool is_complement, uint8_t* output) {
  const uint8_t flip = is_complement ? 0 : 255;
  for (int64_t i = 0; i < pixels; ++i, inks += 4) {
    for (int c = 0; c < 3; ++c) *output++ = (inks[c] ^ flip) * (inks[3] ^ flip) / 255;
  }
}

// A libjpeg decompressor whose errors, and warnings of damage, come back as a result.
class Library {
 public:
  explicit Library(bool tolerates_damage) : tolerates_damage_(tolerates_damage) {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = Abandon;
    errors_.emit_message = Notice;
    progress_.progress_monitor = [](j_common_ptr common) {
      if (Of(common).has_too_many_scans()) Abandon(common);
    };
  }
  Library(const Library&) = delete;
  ~Library() { jpeg_destroy_decompress(&info); }

  // Whether `calls` ran to its end. It is left by longjmp, so it must own nothing.
  template <class Calls>
  [[gnu::noinline]] bool Try(const Calls& calls) {
    if (setjmp(jump_)) return false;
    calls();
    return true;
  }

  void ReadHeader(std::string_view data) {
    jpeg_create_decompress(&info);
    info.progress = &progress_;
    jpeg_mem_src(&info, Bytes(data), data.size());
    jpeg_read_header(&info, TRUE);
  }

  // Whether the decompressor has asked for bytes beyond the file.
  bool is_exhausted() const { return is_exhausted_; }
  bool has_too_many_scans() const { return info.input_scan_number > kMaxJpegScans; }

  std::string message() {
    char text[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info), text);
    return text;
  }

  jpeg_decompress_struct info = {};

 private:
  static Library& Of(j_common_ptr common) { return *static_cast<Library*>(common->client_data); }

  [[noreturn]] static void Abandon(j_common_ptr common) { std::longjmp(Of(common).jump_, 1); }

  static void Notice(j_common_ptr common, int) {
    Library& self = Of(common);
    const int code = self.errors_.msg_code;
    self.is_exhausted_ |= code == JWRN_JPEG_EOF;
    if (!self.tolerates_damage_ && std::ranges::count(kDamage, code) > 0) Abandon(common);
  }

  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr progress_ = {};
  std::jmp_buf jump_;
  bool tolerates_damage_;
  bool is_exhausted_ = false;
};

class JpegDecoder final : public Decoder {
 public:
  JpegDecoder(std::string_view data, const DecodeOptions& options)
      : file_("JPEG", data), options_(options.jpeg), library_(options.jpeg.recover) {
    file_.CheckChannels(options.channels, {0, 1, 3});
    jpeg_decompress_struct& info = library_.info;
    const bool has_header = library_.Try([&] { library_.ReadHeader(data); });
    if (library_.is_exhausted()) file_.FailTruncated();
    Require(info.data_precision == 8 || info.data_precision == 0,
            "a JPEG must have 8 bits a sample, got ", info.data_precision);
    if (info.num_components == 4) file_.CheckChannels(options.channels, {0, 3});
    if (info.num_components > 0) file_.CheckSize(info.image_height, info.image_width);
    if (!has_header) FailInLibrary();
    const bool is_grey = (options.channels ? options.channels : info.num_components) == 1;
    info.out_color_space = is_grey ? JCS_GRAYSCALE : info.num_components == 4 ? JCS_CMYK : JCS_RGB;
    info.scale_denom = options_.ratio;
    info.dct_method = options_.accurate_dct ? JDCT_ISLOW : JDCT_IFAST;
    info.do_fancy_upsampling = options_.fancy_upscaling;
    if (!library_.Try([&] { jpeg_calc_output_dimensions(&info); })) FailInLibrary();
    layout_ = {
        .height = info.output_height, .width = info.output_width, .channels = is_grey ? 1 : 3};
  }

 private:
  [[noreturn]] void FailInLibrary() {
    Require(!library_.has_too_many_scans(), "the JPEG has more scans than the limit of ",
            kMaxJpegScans);
    if (library_.is_exhausted()) file_.FailTruncated();
    file_.FailCorrupt(library_.message());
  }

  void Read(uint8_t* pixels, const Threads&) override {
    jpeg_decompress_struct& info = library_.info;
    const int64_t row_bytes = layout_.width * layout_.channels;
    std::vector<uint8_t> inks(info.out_color_space == JCS_CMYK ? 4 * layout_.width : 0);
    bool has_one_scan = false;
    const bool is_complete = library_.Try([&] {
      has_one_scan = !jpeg_has_multiple_scans(&info);
      jpeg_start_decompress(&info);
      while (info.output_scanline < info.output_height) {
        uint8_t* const row = pixels + info.output_scanline * row_bytes;
        if (inks.empty()) {
          // Chroma of half the height is upsampled two rows at a time.
          const JDIMENSION count = std::min(info.output_height - info.output_scanline, 2u);
          JSAMPROW rows[] = {row, row + row_bytes};
          jpeg_read_scanlines(&info, rows, count);
        } else {
          JSAMPROW rows[] = {inks.data()};
          jpeg_read_scanlines(&info, rows, 1);
          InksToRgb(inks.data(), layout_.width, info.saw_Adobe_marker, row);
        }
      }
      jpeg_finish_decompress(&info);
    });
    if (is_complete && (options_.recover || !library_.is_exhausted())) return;
    const int64_t rows = info.output_scanline;
    const auto fraction = static_cast<float>(static_cast<double>(rows) / layout_.height);
    const bool is_acceptable = library_.is_exhausted() && has_one_scan &&
                               options_.acceptable_fraction < 1 &&
                               fraction >= options_.acceptable_fraction;
    if (!is_acceptable) FailInLibrary();
    std::fill(pixels + rows * row_bytes, pixels + layout_.size(), 0);
  }

  File file_;
  JpegOptions options_;
  Library library_;
};

}  // namespace

std::unique_ptr<Decoder> OpenJpeg(std::string_view data, const DecodeOptions& options) {
  return std::make_unique<JpegDecoder>(data, options);
}

}  // namespace ortops::codecs
