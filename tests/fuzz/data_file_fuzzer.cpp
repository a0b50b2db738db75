#include "core/base/error.h"
#include "core/data/array_file.h"

#include <fstream>

// Any bytes must be refused, or must be read within the memory that their header claims. An input's first byte chooses
// the file's ending, and its second what the buffer asks for. It needs no corpus, since it brings in samples itself.

namespace {

using namespace kpad;

constexpr std::array kEndings{".npy", ".npz", ".safetensors", ".csv", ".tsv", ".png", ".jpg", ".bin"};

fs::path fileFor(std::size_t choice) {
    static const TemporaryFolder folder;
    return folder.path() / (std::string("data") + kEndings[choice % kEndings.size()]);
}

ArraySpec specFor(std::uint8_t choice) {
    const std::vector<ArraySpec> specs{{},
                                       {.name = "a", .type = ElementType::F32},
                                       {.type = ElementType::I8, .shape = {4, 3}},
                                       {.type = ElementType::U8, .scalarsPerElement = 4},
                                       {.type = ElementType::U8, .records = {8, {{"x"}, {"y", ElementType::I32, 4}}}}};
    return specs[choice % specs.size()];
}

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
    constexpr unsigned kMutationsPerSample = 256;
    if (seed % kMutationsPerSample != 0)
        return LLVMFuzzerMutate(data, size, maxSize);
    const std::size_t choice = seed / kMutationsPerSample % kEndings.size();
    const std::array values{0.0F, 0.25F, 0.5F, 1.0F, 0.125F, 0.75F};
    writeArray(fileFor(choice), "a", {ElementType::F32, {2, 3}}, std::as_bytes(std::span(values)));
    const std::string sample = std::string{static_cast<char>(choice), '\1'} + readFile(fileFor(choice), 1 << 20);
    return sample.copy(reinterpret_cast<char*>(data), maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size < 2)
        return 0;
    const DataFile file(fileFor(data[0]));
    std::ofstream(file.path).write(reinterpret_cast<const char*>(data) + 2, static_cast<std::streamsize>(size - 2));
    try {
        const ArraySpec spec = specFor(data[1]);
        ArrayForm form = readArrayForm(file, spec);
        if (form.count() > 1 << 20)
            return 0;
        form.type = spec.type.value_or(form.type);
        form.columnMajor = data[1] >= 128;
        Bytes elements(form.bytes());
        readArray(file, spec, form, elements);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a refusal is a right answer.
    }
    return 0;
}
