#include "core/base/error.h"
#include "core/data/files/formats.h"
#include "core/data/statistics.h"

#include <png.h>
#include <stb_image_write.h>

#include <cmath>

namespace kpad::files {
namespace {

constexpr std::uint64_t kMaxPictureElements = 1 << 29;

struct Picture {
    unsigned height = 0;
    unsigned width = 0;
    unsigned channels = 1;
    bool isDeep = false;
    std::vector<unsigned char> levels; ///< Two bytes each, the high one first, if it is deep.
};

void append(void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(data), static_cast<std::size_t>(size));
}

bool encodePng(const Picture& picture, std::string& encoded) {
    constexpr std::array kKinds{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    if (!info || setjmp(png_jmpbuf(png)) != 0) { // This is how libpng reports an error.
        png_destroy_write_struct(&png, &info);
        return false;
    }
    png_set_write_fn(
        png, &encoded,
        [](png_structp own, png_bytep data, std::size_t size) {
            append(png_get_io_ptr(own), data, static_cast<int>(size));
        },
        [](png_structp /*own*/) {});
    png_set_IHDR(png, info, picture.width, picture.height, picture.isDeep ? 16 : 8, kKinds.at(picture.channels - 1),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (std::size_t row = 0; row < picture.height; ++row)
        png_write_row(png, &picture.levels[row * (picture.levels.size() / picture.height)]);
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return true;
}

bool encodeJpeg(const Picture& picture, std::string& encoded) {
    constexpr int kQuality = 95;
    return stbi_write_jpg_to_func(append, &encoded, static_cast<int>(picture.width), static_cast<int>(picture.height),
                                  static_cast<int>(picture.channels), picture.levels.data(), kQuality) != 0;
}

Picture pictureOf(const NamedArray& array, bool isPng) {
    const Shape& shape = array.form.shape;
    const std::uint64_t channels = shape.size() == 3 ? shape[2] : 1;
    if (shape.size() < 2 || shape.size() > 3 || channels > 4 || array.form.count() == 0 ||
        array.form.count() > kMaxPictureElements || std::max(shape[0], shape[1]) > UINT16_MAX)
        throw badInput("a picture needs the shape [height, width], or that and up to 4 channels, with sides of at "
                       "most 65535. The buffer is {}.",
                       array.form.text());
    const ArrayView values{array.form.type, array.elements};
    const Summary summary = summarize(values);
    if (summary.nanCount != 0)
        throw badInput("{} holds NaN, which no colour stands for.", array.name);
    const bool endsAtOne = isFloating(values.type) || values.type == ElementType::Bool;
    const bool areLevels = !endsAtOne && !array.stretches;
    if (const int most = isPng ? UINT16_MAX : UINT8_MAX; areLevels && (summary.min < 0 || summary.max > most))
        throw badInput("{} runs from {} to {}, and the levels of a {} from 0 to {}. Save it stretched, or as an array.",
                       array.name, summary.min, summary.max, isPng ? "PNG" : "JPEG", most);

    Picture picture{static_cast<unsigned>(shape[0]), static_cast<unsigned>(shape[1]), static_cast<unsigned>(channels),
                    areLevels && summary.max > UINT8_MAX};
    const double black = array.stretches ? summary.min : 0;
    const double range = array.stretches && summary.max > black ? summary.max - black : 1;
    for (std::uint64_t i = 0; i < values.count(); ++i) {
        const double value = loadElement(values.type, values.at(i)).real();
        const long level = std::lround(areLevels ? value : std::clamp((value - black) / range, 0.0, 1.0) * UINT8_MAX);
        if (!isPng && channels % 2 == 0 && i % channels == channels - 1 && level != UINT8_MAX)
            throw badInput("a JPEG has no alpha channel, and {} is not opaque. Save it as a PNG.", array.name);
        if (picture.isDeep)
            picture.levels.push_back(static_cast<unsigned char>(level >> 8));
        picture.levels.push_back(static_cast<unsigned char>(level));
    }
    return picture;
}

} // namespace

void writePicture(const fs::path& path, const NamedArray& array) {
    const bool isPng = endingOf(path) == ".png";
    std::string encoded;
    try {
        if (!(isPng ? encodePng : encodeJpeg)(pictureOf(array, isPng), encoded))
            throw unavailable("there is no room to encode it.");
    } catch (const Error& error) {
        throw Error(error.status(), fmt::format("Could not write {}: {}", path.string(), error.what()));
    }
    writeFileAtomically(path, encoded);
}

} // namespace kpad::files
