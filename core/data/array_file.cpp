#include "core/data/array_file.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/formats.h"
#include "core/platform/read_error.h"

namespace kpad {
namespace {

using namespace files;

struct Format {
    std::string_view name; ///< Its ending.
    StoredArray (*open)(const DataFile&, const ArraySpec&);
    void (*write)(const fs::path&, const NamedArray&);
};

constexpr Format kFormats[] = {{".npy", openNpy, writeNpy},
                               {".npz", openNpz, writeNpz},
                               {".safetensors", openSafetensors, writeSafetensors},
                               {".csv", openTable, writeTable},
                               {".tsv", openTable, writeTable},
                               {".txt", openTable, writeTable},
                               {".png", openPicture, writePicture},
                               {".jpg", openPicture, writePicture},
                               {".jpeg", openPicture, writePicture},
                               {".bin", openRaw, writeRaw},
                               {".raw", openRaw, writeRaw}};

const Format* formatOf(const fs::path& path) {
    return findNamed(kFormats, endingOf(path));
}

/// What a file says of itself counts for more than its name. Raw bytes say nothing, whatever they start with.
const Format& identify(const fs::path& path) {
    InputFile file(path);
    const std::string start = file.readText(std::min<std::uint64_t>(file.size(), 8));
    const Format* named = formatOf(path);
    const std::string_view seen = start.starts_with("\x93NUMPY")            ? ".npy"
                                  : named && named->open == openRaw         ? ""
                                  : start.starts_with("\x89PNG\r\n")        ? ".png"
                                  : named && named->open == openSafetensors ? ""
                                  : start.starts_with("\xff\xd8\xff")       ? ".jpg"
                                  : start.starts_with("PK\x03\x04")         ? ".npz"
                                                                            : "";
    if (seen.empty() && !named)
        throw badInput("its kind is unknown. A data file ends in {}.", join(namesOf(kFormats), " "));
    return seen.empty() ? *named : *findNamed(kFormats, seen);
}

template <class Work>
auto namingFile(const DataFile& file, const Work& work) try {
    return work();
} catch (const ReadError&) {
    throw;
} catch (const Error& error) {
    throw badInput("Could not read {}: {}", file.path.string(), error.what());
}

/// As NumPy's view: where the sizes differ, the fastest dimension grows or shrinks.
void reinterpret(ArrayForm& form, ElementType type) {
    if (form.shape.empty())
        form.shape = {1};
    std::uint64_t& fastest = form.columnMajor ? form.shape.front() : form.shape.back();
    const std::uint64_t bytes = fastest * sizeOf(form.type);
    if (bytes % sizeOf(type) != 0)
        throw badInput("the bits of {} make no whole number of {}.", form.text(), traitsOf(type).name);
    fastest = bytes / sizeOf(type);
    form.type = type;
}

StoredArray open(const DataFile& file, const ArraySpec& spec) {
    const Format& format = identify(file.path);
    if (!file.entry.empty() && format.open != openNpz && format.open != openSafetensors && format.open != openTable)
        throw badInput("it holds one array, so nothing may follow its name.");
    StoredArray stored = format.open(file, spec);
    // NumPy has no bf16 or fp8, so unsigned integers hold their bits.
    const bool holdsBits = spec.type && !isFloating(stored.form.type) &&
                           traitsOf(*spec.type).npyCode == traitsOf(stored.form.type).npyCode;
    if (spec.type && spec.type != stored.form.type && (spec.takesBits || holdsBits))
        reinterpret(stored.form, *spec.type);
    return stored;
}

} // namespace

DataFile::DataFile(const fs::path& reference) : path(reference) {
    const std::string text = reference.string();
    for (auto colon = text.find(':'); colon != std::string::npos && entry.empty(); colon = text.find(':', colon + 1)) {
        if (formatOf(text.substr(0, colon))) {
            path = text.substr(0, colon);
            entry = text.substr(colon + 1);
        }
    }
}

bool namesDataFile(std::string_view text) {
    return formatOf(DataFile(text).path) != nullptr;
}

ArrayForm readArrayForm(const DataFile& file, const ArraySpec& spec) {
    return namingFile(file, [&] { return open(file, spec).form; });
}

void readArray(const DataFile& file, const ArraySpec& spec, const ArrayForm& form, std::span<std::byte> into) {
    namingFile(file, [&] {
        const auto [stored, read] = open(file, spec);
        if (stored.count() != form.count())
            throw badInput("it holds {}, which does not fill {}.", stored.text(), form.text());
        const bool isReady = stored.type == form.type && stored.columnMajor == form.columnMajor;
        Bytes unconverted(isReady ? 0 : stored.bytes());
        read(isReady ? into : std::span(unconverted));
        if (!isReady)
            convertArray(stored, unconverted.data(), form, into.data());
    });
}

void writeArray(const fs::path& path, const std::string& name, const ArrayForm& form,
                std::span<const std::byte> elements, const Records& records, bool stretches) {
    const Format* format = formatOf(path);
    if (!format)
        throw badInput("Could not write {}: its name must end in one of {}.", path.string(),
                       join(namesOf(kFormats), " "));
    if (format->write == writeTable && records.areNeededFor(form)) {
        writeRecordTable(path, records, elements);
        return;
    }
    const bool keepsOrder = format->write == writeNpy || format->write == writeNpz || format->write == writeRaw;
    if (keepsOrder || !form.columnMajor) {
        format->write(path, {name, form, elements, stretches});
        return;
    }
    const ArrayForm byRows{form.type, form.shape};
    Bytes reordered(elements.size());
    convertArray(form, elements.data(), byRows, reordered.data());
    format->write(path, {name, byRows, reordered, stretches});
}

std::string files::chooseEntry(const std::vector<std::string>& names, const DataFile& file, const ArraySpec& spec) {
    if (const std::string& wanted = file.entry.empty() ? spec.name : file.entry; contains(names, wanted))
        return wanted;
    if (names.empty())
        throw badInput("it holds no array.");
    if (names.size() == 1 && file.entry.empty())
        return names.front();
    constexpr std::size_t kMostListed = 12;
    const std::string list =
        join({names.begin(), names.begin() + static_cast<std::ptrdiff_t>(std::min(names.size(), kMostListed))}, ", ") +
        (names.size() > kMostListed ? " and more" : "");
    if (!file.entry.empty())
        throw badInput("it has no '{}'.{} It has {}.", excerpt(file.entry), didYouMean(file.entry, names), list);
    throw badInput("it holds {}. Name one after a colon, as in {}:{}.", list, file.path.filename().string(),
                   names.front());
}

StoredArray files::openRaw(const DataFile& file, const ArraySpec& spec) {
    const std::uint64_t size = InputFile(file.path).size();
    if (!spec.type)
        throw badInput("raw bytes have no type of their own. Give the buffer one.");
    if (size % (sizeOf(*spec.type) * spec.scalarsPerElement) != 0)
        throw badInput("its {} bytes are no whole number of {}-byte elements.", size,
                       sizeOf(*spec.type) * spec.scalarsPerElement);
    ArrayForm form{*spec.type, {size / sizeOf(*spec.type) / spec.scalarsPerElement}};
    if (spec.scalarsPerElement > 1)
        form.shape.push_back(spec.scalarsPerElement);
    form.checkLimits();
    return {form, [path = file.path](std::span<std::byte> into) { InputFile(path).read(into); }};
}

void files::writeRaw(const fs::path& path, const NamedArray& array) {
    writeFileAtomically(path, {array.elements});
}

} // namespace kpad
