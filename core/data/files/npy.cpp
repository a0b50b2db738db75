#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/formats.h"

namespace kpad::files {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::uint32_t kMaxHeaderBytes = 1 << 16;

struct Header {
    ArrayForm form;
    bool bigEndian = false;
};

/// The value of one key of the header, which is a Python dictionary with its spaces removed.
std::string entry(const std::vector<std::string>& entries, std::string_view key) {
    const std::string prefix = fmt::format("'{}':", key);
    for (const std::string& candidate : entries)
        if (candidate.starts_with(prefix))
            return candidate.substr(prefix.size());
    throw badInput("its header has no {}.", key);
}

Shape parseShape(std::string_view tuple) {
    if (!tuple.starts_with('(') || !tuple.ends_with(')'))
        throw badInput("its shape is damaged.");
    Shape shape;
    for (std::string_view part : split(tuple.substr(1, tuple.size() - 2), ',')) {
        if (part.ends_with('L')) // Python 2 wrote long integers so.
            part.remove_suffix(1);
        if (const auto extent = parseCount(part))
            shape.push_back(*extent);
        else if (!part.empty())
            throw badInput("its shape is damaged.");
    }
    return shape;
}

Header parseHeader(std::string text) {
    text = withoutSpaces(text);
    std::ranges::replace(text, '"', '\'');
    if (!text.starts_with('{') || !text.ends_with('}'))
        throw badInput("its header is damaged.");
    const auto entries = splitList(std::string_view(text).substr(1, text.size() - 2));

    const std::string description = entry(entries, "descr");
    const std::string code = description.size() == 5 ? description.substr(2, 2) : "";
    const auto traits = std::ranges::find(elementTypes(), code, &ElementTraits::npyCode);
    if (traits == elementTypes().end())
        throw badInput("its elements are {}, and only booleans, integers and floats can be read.",
                       excerpt(description));
    const std::string order = entry(entries, "fortran_order");
    if (order != "True" && order != "False")
        throw badInput("its fortran_order is damaged.");

    Header header{{traits->type, parseShape(entry(entries, "shape"))}, description[1] == '>'};
    header.form.columnMajor = order == "True" && header.form.shape.size() > 1;
    header.form.checkLimits();
    return header;
}

} // namespace

StoredArray openNpyStream(const std::function<void(std::span<std::byte>)>& read, std::uint64_t size) {
    const auto readText = [&](std::size_t length) {
        std::string text(length, '\0');
        read(std::as_writable_bytes(std::span(text)));
        return text;
    };
    constexpr std::size_t kShortest = 12;
    const std::string start = size >= kShortest ? readText(kMagic.size() + 2) : "";
    if (!start.starts_with(kMagic))
        throw badInput("it does not start as a .npy file does.");
    const int version = static_cast<unsigned char>(start[kMagic.size()]);
    if (version < 1 || version > 3)
        throw badInput("it has version {} of the format, and the newest known is 3.", version);

    std::uint32_t length = 0;
    const std::size_t lengthBytes = version == 1 ? 2 : 4;
    read(std::as_writable_bytes(std::span(&length, 1)).first(lengthBytes));
    const std::uint64_t dataStart = start.size() + lengthBytes + length;
    if (length > kMaxHeaderBytes || dataStart > size)
        throw badInput("its header is cut short.");
    const Header header = parseHeader(readText(length));
    if (header.form.bytes() > size - dataStart)
        throw badInput("it is cut short: {} needs {} bytes, and {} are there.", header.form.text(), header.form.bytes(),
                       size - dataStart);
    return {header.form, [read, header](std::span<std::byte> into) {
                read(into);
                const std::size_t bytes = sizeOf(header.form.type);
                for (std::size_t at = 0; header.bigEndian && at < into.size(); at += bytes)
                    std::ranges::reverse(into.subspan(at, bytes));
            }};
}

StoredArray openNpy(const DataFile& file, const ArraySpec& /*spec*/) {
    const auto input = std::make_shared<InputFile>(file.path);
    return openNpyStream([input](std::span<std::byte> into) { input->read(into); }, input->size());
}

std::string npyHeader(const ArrayForm& form) {
    std::string extents;
    for (const std::uint64_t extent : form.shape)
        extents += fmt::format("{}, ", extent);
    std::string dictionary =
        fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}), }}", sizeOf(form.type) == 1 ? '|' : '<',
                    traitsOf(form.type).npyCode, form.columnMajor ? "True" : "False", trim(extents));
    constexpr std::size_t kPreamble = 10;
    constexpr std::size_t kAlignment = 64;
    dictionary.resize(roundUp(kPreamble + dictionary.size() + 1, kAlignment) - kPreamble, ' ');
    dictionary.back() = '\n';

    std::string header(kMagic);
    header += {1, 0, static_cast<char>(dictionary.size() & 0xff), static_cast<char>(dictionary.size() >> 8)};
    return header + dictionary;
}

void writeNpy(const fs::path& path, const NamedArray& array) {
    const std::string header = npyHeader(array.form);
    writeFileAtomically(path, {std::as_bytes(std::span(header)), array.elements});
}

} // namespace kpad::files
