#include "core/base/text.h"
#include "core/data/files/formats.h"

namespace kpad::files {
namespace {

char separatorFor(const fs::path& path) {
    return endingOf(path) == ".csv" ? ',' : '\t';
}

} // namespace

void writeTable(const fs::path& path, const NamedArray& array) {
    const char separator = separatorFor(path);
    const std::uint64_t columns = array.form.shape.size() < 2 ? 1 : array.form.shape.back();
    const ArrayView values{array.form.type, array.elements};
    std::string text;
    for (std::uint64_t i = 0; i < values.count(); ++i) {
        const std::string cell = formatElement(values.type, values.at(i));
        // Two bare integers with a comma between them could be read as one decimal.
        const bool needsPoint =
            isFloating(values.type) && columns == 2 && cell.find_first_of(".en") == std::string::npos;
        text.append(cell).append(needsPoint ? ".0" : "").push_back((i + 1) % columns == 0 ? '\n' : separator);
    }
    writeFileAtomically(path, text);
}

void writeRecordTable(const fs::path& path, const Records& records, std::span<const std::byte> structs) {
    const char separator = separatorFor(path);
    std::string text = join(namesOf(records.fields), std::string(1, separator)) + "\n";
    for (std::size_t start = 0; start < structs.size(); start += records.size) {
        for (const RecordField& field : records.fields)
            text.append(formatElement(field.type, &structs[start + field.offset])).push_back(separator);
        text.back() = '\n';
    }
    writeFileAtomically(path, text);
}

} // namespace kpad::files
