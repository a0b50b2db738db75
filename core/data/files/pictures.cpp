#include "core/data/files/formats.h"
#include "core/data/statistics.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <cmath>

namespace kpad::files {
namespace {

constexpr std::uint64_t kMaxPictureBytes = 1 << 30;
/// More than either format can pack into a byte.
constexpr std::uint64_t kMaxPixelsPerByte = 10'000;

const stbi_uc* dataOf(const std::string& bytes) {
    return reinterpret_cast<const stbi_uc*>(bytes.data());
}

/// The decoder makes up what a JPEG lacks. A thumbnail has an end marker too, so this looks after the last scan.
bool isWhole(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG"))
        return bytes.rfind("IEND") != std::string_view::npos;
    std::size_t at = 2;
    while (at + 4 <= bytes.size() && bytes[at + 1] != '\xda')
        at += bytes[at + 1] == '\xff'
                  ? 1
                  : 2 + (static_cast<unsigned char>(bytes[at + 2]) << 8U | static_cast<unsigned char>(bytes[at + 3]));
    return bytes.find("\xff\xd9", at) != std::string_view::npos;
}

std::uint64_t channelsFor(const ArrayWish& wish, std::uint64_t pixels, int own) {
    const std::uint64_t count = ArrayForm{.shape = wish.shape}.count();
    if (!wish.shape.empty() && count % pixels == 0 && count / pixels >= 1 && count / pixels <= 4)
        return count / pixels;
    return wish.scalarsPerElement > 1 && wish.scalarsPerElement <= 4 ? wish.scalarsPerElement
                                                                     : static_cast<std::uint64_t>(own);
}

} // namespace

StoredArray openPicture(const DataFile& file, const ArrayWish& wish) {
    const auto bytes = std::make_shared<const std::string>(readFile(file.path, kMaxPictureBytes));
    const auto length = static_cast<int>(bytes->size());
    if (!bytes->starts_with("\x89PNG") && !bytes->starts_with("\xff\xd8"))
        throw badInput("it does not start as a PNG or a JPEG does.");
    if (!isWhole(*bytes))
        throw badInput("it is cut short.");
    int width = 0;
    int height = 0;
    int own = 0;
    if (stbi_info_from_memory(dataOf(*bytes), length, &width, &height, &own) == 0 || width <= 0 || height <= 0)
        throw badInput("its header is damaged, or it is a kind of PNG or JPEG that cannot be read.");
    const std::uint64_t pixels = static_cast<std::uint64_t>(width) * static_cast<std::uint64_t>(height);
    if (pixels / kMaxPixelsPerByte > bytes->size())
        throw badInput("it claims {}×{} pixels, which is more than its {} bytes can hold.", width, height,
                       bytes->size());

    const bool isDeep =
        stbi_is_16_bit_from_memory(dataOf(*bytes), length) != 0 && (!wish.type || sizeOf(*wish.type) > 1);
    const std::uint64_t channels = channelsFor(wish, pixels, own);
    ArrayForm decoded{isDeep ? ElementType::U16 : ElementType::U8,
                      {static_cast<std::uint64_t>(height), static_cast<std::uint64_t>(width)}};
    if (channels > 1)
        decoded.shape.push_back(channels);
    const ArrayForm form{wish.type.value_or(decoded.type), decoded.shape};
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
                const ArrayView levels{decoded.type, {static_cast<const std::byte*>(picture.get()), decoded.bytes()}};
                const double white = !isFloating(form.type) ? 1 : isDeep ? UINT16_MAX : UINT8_MAX;
                for (std::uint64_t i = 0; i < levels.count(); ++i)
                    storeElement(form.type, &into[i * sizeOf(form.type)],
                                 Number::ofReal(loadElement(levels.type, levels.at(i)).real() / white));
            }};
}

void writePicture(const fs::path& path, const NamedArray& array) {
    const Shape& shape = array.form.shape;
    const std::uint64_t channels = shape.size() == 3 ? shape[2] : 1;
    if (shape.size() < 2 || shape.size() > 3 || channels > 4 || array.form.count() == 0 ||
        array.form.count() > kMaxPictureBytes / 2 || std::max(shape[0], shape[1]) > UINT16_MAX)
        throw badInput(
            "Could not write {}: a picture needs the shape [height, width], or that and up to 4 channels, with sides "
            "of at most 65535. The buffer is {}.",
            path.string(), array.form.text());
    // Values that do not lie between black and white are stretched to do so.
    const ArrayView values{array.form.type, array.elements};
    const Summary summary = summarize(values);
    const double usualWhite = isFloating(values.type) || values.type == ElementType::Bool ? 1 : UINT8_MAX;
    const bool isUsual = summary.min >= 0 && summary.max <= usualWhite;
    const double black = isUsual ? 0 : summary.min;
    const double range = isUsual ? usualWhite : summary.max - summary.min;
    std::vector<stbi_uc> levels(values.count());
    for (std::uint64_t i = 0; i < levels.size(); ++i) {
        const double share = (loadElement(values.type, values.at(i)).real() - black) / range;
        levels[i] = share > 0 ? static_cast<stbi_uc>(std::lround(std::min(share, 1.0) * UINT8_MAX)) : 0;
    }

    std::string encoded;
    const auto append = [](void* text, void* data, int size) {
        static_cast<std::string*>(text)->append(static_cast<char*>(data), static_cast<std::size_t>(size));
    };
    constexpr int kQuality = 95;
    const bool isPng = lowerCase(path.extension().string()) == ".png";
    if ((isPng ? stbi_write_png_to_func
               : stbi_write_jpg_to_func)(append, &encoded, static_cast<int>(shape[1]), static_cast<int>(shape[0]),
                                         static_cast<int>(channels), levels.data(), isPng ? 0 : kQuality) == 0)
        throw unavailable("Could not write {}: there is no room to encode it.", path.string());
    writeFileAtomically(path, encoded);
}

} // namespace kpad::files
