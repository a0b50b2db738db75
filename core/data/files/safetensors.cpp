#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/formats.h"

#include <nlohmann/json.hpp>

namespace kpad::files {
namespace {

using Json = nlohmann::json;

constexpr std::uint64_t kLengthBytes = 8;
constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;

std::string dtypeOf(ElementType type) {
    std::string name(traitsOf(type).name);
    std::ranges::transform(name, name.begin(), [](char c) { return static_cast<char>(std::toupper(c)); });
    return name.starts_with('E') ? "F8_" + name : name;
}

Shape countsIn(const Json& array) {
    if (!array.is_array() || !std::ranges::all_of(array, [](const Json& item) { return item.is_number_unsigned(); }))
        throw badInput("its header is damaged.");
    return array.get<Shape>();
}

} // namespace

StoredArray openSafetensors(const DataFile& file, const ArraySpec& spec) try {
    const auto input = std::make_shared<InputFile>(file.path);
    std::uint64_t length = 0;
    if (input->size() > kLengthBytes)
        input->read(std::as_writable_bytes(std::span(&length, 1)));
    if (length == 0 || length > kMaxHeaderBytes || length > input->size() - kLengthBytes)
        throw badInput("it is cut short, or does not start as a .safetensors file does.");
    const Json header = Json::parse(input->readText(length));
    std::vector<std::string> names;
    for (const auto& [name, value] : header.get_ref<const Json::object_t&>())
        if (name != "__metadata__")
            names.push_back(name);
    const Json& tensor = header.at(chooseEntry(names, file, spec));

    const auto dtype = tensor.at("dtype").get<std::string>();
    const auto traits =
        std::ranges::find(elementTypes(), dtype, [](const ElementTraits& each) { return dtypeOf(each.type); });
    if (traits == elementTypes().end())
        throw badInput("its elements are {}, which cannot be read.", excerpt(dtype));
    const ArrayForm form{traits->type, countsIn(tensor.at("shape"))};
    form.checkLimits();
    const Shape offsets = countsIn(tensor.at("data_offsets"));
    if (offsets.size() != 2 || offsets[0] > offsets[1] || offsets[1] - offsets[0] != form.bytes())
        throw badInput("its header gives {} a range that is not {} bytes long.", form.text(), form.bytes());
    if (const std::uint64_t there = input->size() - kLengthBytes - length; offsets[1] > there)
        throw badInput("it is cut short: {} ends at byte {} of the data, and {} are there.", form.text(), offsets[1],
                       there);
    return {form, [input, start = kLengthBytes + length + offsets[0]](std::span<std::byte> into) {
                input->seek(start);
                input->read(into);
            }};
} catch (const Json::exception&) {
    throw badInput("its header is damaged.");
}

void writeSafetensors(const fs::path& path, const NamedArray& array) {
    const Json tensor{
        {"dtype", dtypeOf(array.form.type)}, {"shape", array.form.shape}, {"data_offsets", {0, array.elements.size()}}};
    std::string header = Json{{array.name, tensor}}.dump();
    header.resize(roundUp(header.size(), kLengthBytes), ' ');
    const std::uint64_t length = header.size();
    writeFileAtomically(path, {std::as_bytes(std::span(&length, 1)), std::as_bytes(std::span(header)), array.elements});
}

} // namespace kpad::files
