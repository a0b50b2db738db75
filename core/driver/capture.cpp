#include "core/driver/capture.h"

#include "core/data/array_file.h"
#include "core/driver/refusal.h"
#include "core/driver/settings.h"
#include "core/setup/launch_file.h"
#include "core/support/text.h"

namespace kpad::driver {
namespace {

bool isChosen(const Kernel& kernel) {
    static std::uint64_t matches = 0;
    const DriverSettings& wanted = settings();
    if (wanted.captureFolder.empty() || (kernel.name.find(wanted.kernel) == std::string::npos &&
                                         kernel.symbol.find(wanted.kernel) == std::string::npos))
        return false;
    const std::uint64_t index = matches++;
    if (index == wanted.skip + wanted.count)
        DriverReport{.hasMoreToCapture = true}.appendTo(wanted.reportFile);
    return index >= wanted.skip && index < wanted.skip + wanted.count;
}

std::string fileNameOf(const Kernel& kernel) {
    constexpr std::size_t kMaxLength = 48;
    std::string name = kernel.name.substr(0, std::min(kernel.name.find_first_of("<("), kMaxLength));
    std::ranges::replace_if(name, std::not_fn(isIdentifierCharacter), '_');
    return name.empty() ? "kernel" : name;
}

/// Numbered after all that are there, so that no earlier capture is touched.
fs::path makeFolder(const std::string& name) {
    const fs::path parent = settings().captureFolder;
    std::uint64_t number = 0;
    for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
        const std::string each = entry.path().filename();
        number = std::max(number, parseCount(each.substr(0, each.find('-'))).value_or(0));
    }
    for (;;)
        if (fs::path folder = parent / fmt::format("{:04}-{}", ++number, name); fs::create_directory(folder))
            return folder;
}

std::size_t hashOf(std::span<const std::byte> bytes) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

bool holdsAddresses(std::span<const std::byte> bytes, const engine::AddressSpace& space) {
    for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
        const auto word = loadAs<std::uint64_t>(&bytes[at]);
        if (const engine::Allocation* allocation = space.find(word); allocation && allocation->region.holds(word, 1))
            return true;
    }
    return false;
}

std::vector<std::string> textsOf(const Dim3& size) {
    std::vector<std::string> texts;
    for (std::size_t axis = 0; axis < (size[2] != 1 ? 3U : size[1] != 1 ? 2U : 1U); ++axis)
        texts.push_back(std::to_string(size[axis]));
    return texts;
}

} // namespace

Capture::Capture(const Launch& launch, const std::vector<ArgumentBuffer>& buffers)
    : m_launch(launch), m_buffers(buffers) {
    if (isChosen(launch.kernel()))
        attempt([this] { writeInputs(); });
}

void Capture::attempt(const std::function<void()>& work) try { work(); } catch (const std::exception& error) {
    m_launchFile.clear();
    sayOnce(fmt::format("Could not capture {}: {}", m_launch.kernel().name, error.what()));
}

void Capture::warn(const std::string& what) const {
    sayOnce(fmt::format("In the capture of {}, {}.", m_launch.kernel().name, what));
}

void Capture::writeInputs() {
    const Kernel& kernel = m_launch.kernel();
    const Program& program = m_launch.module().image->program;
    if (!kernel.habits.samplers.empty())
        throw unavailable("It takes a texture or a surface, and only buffers are captured.");
    const std::string name = fileNameOf(kernel);
    const fs::path source = makeFolder(name) / (name + ".ptx");
    m_launchFile = launchFileFor(source);
    writeFileAtomically(source, program.code.ptx);
    m_setup.source = source.filename();

    for (const ArgumentBuffer& buffer : m_buffers) {
        addBuffer(buffer.name, buffer.form, buffer.block.bytes);
        m_inputHashes.push_back(hashOf(buffer.block.bytes));
        if (buffer.block.kind == MemoryBlock::Kind::Variable)
            warn(buffer.name + " points into a module's variable, and becomes a separate copy of it");
    }
    engine::LoadedModule& module = *m_launch.module().loaded;
    for (const ModuleVariable& variable : program.variables) {
        const ptx::Variable& declared = *findNamed(module.ptx().variables, variable.symbol);
        if (!declared.relocations.empty())
            warn(variable.name + " holds addresses, so it keeps its initial value, whatever the program has put there");
        if (declared.isExternal || !declared.relocations.empty() || declared.size() == 0)
            continue;
        const std::string buffer = fmt::format("variable{}", m_setup.symbols.items.size());
        addBuffer(buffer, {ElementType::U8, {declared.size()}}, module.bytesOf(variable.symbol));
        m_setup.symbols.put(variable.name, Value::string(buffer));
    }

    const LaunchShape& shape = m_launch.shape;
    LaunchSetup launch{.kernel = kernel.name,
                       .grid = textsOf(shape.grid),
                       .block = textsOf(shape.block),
                       .shared = shape.sharedBytes == 0 ? "" : std::to_string(shape.sharedBytes),
                       .cooperative = shape.cooperative ? "true" : ""};
    for (const Field& parameter : kernel.parameters)
        launch.args.put(parameter.name, valueOf(parameter));
    m_setup.launches.push_back(std::move(launch));
    saveLaunchFile(m_launchFile, m_setup);
    DriverReport{.captures = {m_launchFile}}.appendTo(settings().reportFile);
}

void Capture::addBuffer(const std::string& name, const ArrayForm& form, std::span<const std::byte> bytes) {
    if (holdsAddresses(bytes, m_launch.module().loaded->memory()))
        warn(name + " holds device addresses, which will point nowhere when it is run again");
    writeArray(m_launchFile.parent_path() / (name + ".npy"), name, form, bytes);
    m_setup.buffers.push_back({.name = name, .type = std::string(traitsOf(form.type).name), .file = name + ".npy"});
}

Value Capture::valueAt(std::uint64_t offset, ElementType type) const {
    for (const ArgumentBuffer& buffer : m_buffers)
        if (const auto use = buffer.uses.find(offset); use != buffer.uses.end())
            return Value::string(use->second == 0
                                     ? buffer.name
                                     : fmt::format("{} + {}", buffer.name, use->second / sizeOf(buffer.form.type)));
    // PTX does not say whether the source's integers were signed, and either reading packs to the same bits.
    type = type == ElementType::U32 ? ElementType::I32 : type == ElementType::U64 ? ElementType::I64 : type;
    const std::string text = formatElement(type, &m_launch.parameters[offset]);
    if (type == ElementType::I64 &&
        m_launch.module().loaded->memory().find(loadAs<std::uint64_t>(&m_launch.parameters[offset])))
        warn(fmt::format("the argument {} looks like an address, but is in no allocation that can be captured", text));
    return Value::expression(text == "-0" ? "-0.0" : text);
}

Value Capture::valueOf(const Field& parameter) const {
    if (parameter.kind != Field::Kind::Array) {
        Value value = valueAt(parameter.offset, parameter.scalar);
        return parameter.kind == Field::Kind::Pointer && value.text == "0" ? Value::string("null") : value;
    }
    const bool isInWords = parameter.target().size == 1 && parameter.offset % 8 == 0 && parameter.size % 8 == 0;
    const ElementType type = isInWords ? ElementType::U64 : parameter.target().scalar;
    std::vector<Value> items;
    for (std::uint64_t at = 0; at < parameter.size; at += sizeOf(type))
        items.push_back(valueAt(parameter.offset + at, type));
    return Value::array(std::move(items));
}

void Capture::addOutputs() {
    if (m_launchFile.empty())
        return;
    attempt([this] {
        for (std::size_t i = 0; i < m_buffers.size(); ++i) {
            const ArgumentBuffer& buffer = m_buffers[i];
            if (hashOf(buffer.block.bytes) == m_inputHashes[i] &&
                !m_launch.kernel().habits.writtenPointers.contains(buffer.uses.begin()->first))
                continue;
            const std::string file = buffer.name + ".after.npy";
            writeArray(m_launchFile.parent_path() / file, buffer.name, buffer.form, buffer.block.bytes);
            m_setup.expectations.push_back({.name = buffer.name, .file = file});
        }
        saveLaunchFile(m_launchFile, m_setup);
    });
}

} // namespace kpad::driver
