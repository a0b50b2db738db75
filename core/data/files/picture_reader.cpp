#include "core/base/error.h"
#include "core/data/files/formats.h"

#include <libexif/exif-data.h>
#include <stb_image.h>

namespace kpad::files {
namespace {

using namespace std::string_view_literals;

constexpr std::uint64_t kMaxPictureBytes = 1 << 30;
/// More than either format can pack into a byte.
constexpr std::uint64_t kMaxPixelsPerByte = 10'000;
constexpr std::string_view kExifStart = "Exif\0\0"sv;

const stbi_uc* dataOf(std::string_view bytes) {
    return reinterpret_cast<const stbi_uc*>(bytes.data());
}

std::size_t bigEndian(std::string_view bytes) {
    std::size_t value = 0;
    for (const char each : bytes)
        value = value << 8U | static_cast<unsigned char>(each);
    return value;
}

/// What the decoder does not tell.
struct Outline {
    bool isWhole = false; ///< It makes up what a JPEG lacks.
    std::string exif;
};

Outline outlineOfPng(std::string_view bytes) {
    Outline outline;
    for (std::size_t at = 8; at + 8 <= bytes.size() && !outline.isWhole;) {
        const std::size_t length = bigEndian(bytes.substr(at, 4));
        outline.isWhole = bytes.substr(at + 4, 4) == "IEND";
        if (bytes.substr(at + 4, 4) == "eXIf")
            outline.exif = std::string(kExifStart).append(bytes.substr(at + 8, length));
        at += length + 12;
    }
    return outline;
}

Outline outlineOfJpeg(std::string_view bytes) {
    Outline outline;
    std::size_t at = 2;
    while (at + 4 <= bytes.size() && bytes[at + 1] != '\xda') {
        const std::size_t length = bigEndian(bytes.substr(at + 2, 2));
        if (bytes[at + 1] == '\xe1' && outline.exif.empty() && bytes.substr(at + 4).starts_with(kExifStart))
            outline.exif = bytes.substr(at + 4, length);
        at += bytes[at + 1] == '\xff' ? 1 : 2 + length;
    }
    // A thumbnail has an end marker too, so this looks after the start of the picture's own scan.
    outline.isWhole = bytes.find("\xff\xd9", at) != std::string_view::npos;
    return outline;
}

/// How to find a pixel, as viewers show it, among those that are stored.
struct Orientation {
    bool swapsAxes = false;
    bool mirrorsColumns = false; ///< The stored ones.
    bool mirrorsRows = false;
};

Orientation orientationOf(const std::string& exif) {
    const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
        exif_data_new_from_data(dataOf(exif), static_cast<unsigned>(exif.size())), exif_data_unref);
    const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
    const int code = entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2
                         ? exif_get_short(entry->data, exif_data_get_byte_order(data.get()))
                         : 1;
    return {code >= 5 && code <= 8, contains(std::array{2, 3, 7, 8}, code), contains(std::array{3, 4, 6, 7}, code)};
}

/// A shape asks for channels only if it starts with the picture's own sides.
std::uint64_t channelsFor(const ArraySpec& spec, const Shape& sides, int own) {
    const bool hasSides = spec.shape.size() >= 2 && std::ranges::equal(std::span(spec.shape).first(2), sides);
    const std::uint64_t wanted = hasSides && spec.shape.size() == 3 ? spec.shape[2]
                                 : spec.scalarsPerElement > 1       ? spec.scalarsPerElement
                                 : hasSides                         ? 1
                                                                    : 0;
    return wanted >= 1 && wanted <= 4 ? wanted : static_cast<std::uint64_t>(own);
}

} // namespace

StoredArray openPicture(const DataFile& file, const ArraySpec& spec) {
    const auto bytes = std::make_shared<const std::string>(readFile(file.path, kMaxPictureBytes));
    const auto length = static_cast<int>(bytes->size());
    const bool isPng = bytes->starts_with("\x89PNG");
    if (!isPng && !bytes->starts_with("\xff\xd8"))
        throw badInput("it does not start as a PNG or a JPEG does.");
    const Outline outline = isPng ? outlineOfPng(*bytes) : outlineOfJpeg(*bytes);
    if (!outline.isWhole)
        throw badInput("it is cut short.");
    int width = 0;
    int height = 0;
    int own = 0;
    if (stbi_info_from_memory(dataOf(*bytes), length, &width, &height, &own) == 0 || width <= 0 || height <= 0)
        throw badInput("its header is damaged, or it is a kind of PNG or JPEG that cannot be read.");
    const auto rows = static_cast<std::uint64_t>(height);
    const auto columns = static_cast<std::uint64_t>(width);
    if (rows * columns / kMaxPixelsPerByte > bytes->size())
        throw badInput("it claims {}×{} pixels, which is more than its {} bytes can hold.", width, height,
                       bytes->size());

    const Orientation orientation = orientationOf(outline.exif);
    const bool isDeep = stbi_is_16_bit_from_memory(dataOf(*bytes), length) != 0;
    const ElementType levelType = isDeep ? ElementType::U16 : ElementType::U8;
    const ElementType type = spec.takesBits ? levelType : spec.type.value_or(levelType);
    const bool endsAtOne = isFloating(type) || type == ElementType::Bool;
    const double white = !endsAtOne ? 1 : isDeep ? UINT16_MAX : UINT8_MAX;
    ArrayForm form{type, orientation.swapsAxes ? Shape{columns, rows} : Shape{rows, columns}};
    const std::uint64_t channels = channelsFor(spec, form.shape, own);
    if (channels > 1)
        form.shape.push_back(channels);
    return {form, [=](std::span<std::byte> into) {
                std::array<int, 3> found{};
                const auto load = [&](auto decode) -> void* {
                    return decode(dataOf(*bytes), length, found.data(), &found[1], &found[2],
                                  static_cast<int>(channels));
                };
                const std::unique_ptr<void, decltype(&stbi_image_free)> picture(
                    isDeep ? load(stbi_load_16_from_memory) : load(stbi_load_from_memory), stbi_image_free);
                if (!picture)
                    throw badInput("it is damaged ({}).", stbi_failure_reason());
                const ArrayView levels{
                    levelType, {static_cast<const std::byte*>(picture.get()), form.count() * sizeOf(levelType)}};
                for (std::uint64_t i = 0; i < levels.count(); ++i) {
                    std::uint64_t row = i / channels / form.shape[1];
                    std::uint64_t column = i / channels % form.shape[1];
                    if (orientation.swapsAxes)
                        std::swap(row, column);
                    const std::uint64_t pixel = (orientation.mirrorsRows ? rows - 1 - row : row) * columns +
                                                (orientation.mirrorsColumns ? columns - 1 - column : column);
                    const Number level = loadElement(levelType, levels.at(pixel * channels + i % channels));
                    if (!storeIfFits(form.type, &into[i * sizeOf(form.type)], Number::ofReal(level.real() / white)))
                        throw badInput("its element {} is {}, a {}-bit level which does not fit in {}.",
                                       formatShape(form.coordinates(i)), level.text(), isDeep ? 16 : 8,
                                       traitsOf(type).name);
                }
            }};
}

} // namespace kpad::files
