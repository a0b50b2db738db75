#include "core/shim/capture.h"

#include "core/base/text.h"
#include "core/data/array_file.h"
#include "core/shim/refusal.h"
#include "core/shim/settings.h"

namespace kpad::shim {
namespace {

bool isChosen(const Kernel& kernel) {
    static std::uint64_t matches = 0;
    const ShimSettings& wanted = settings();
    if (wanted.captureFolder.empty() || (kernel.name.find(wanted.kernel) == std::string::npos &&
                                         kernel.symbol.find(wanted.kernel) == std::string::npos))
        return false;
    const std::uint64_t index = matches++;
    if (index == wanted.skip + wanted.count)
        emit(trace::CaptureLimit());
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

} // namespace

Capture::Capture(const Launch& launch, const std::vector<ArgumentBuffer>& buffers)
    : m_launch(launch), m_buffers(buffers) {
    if (isChosen(launch.kernel()))
        attempt([this] { writeInputs(); });
}

void Capture::attempt(const std::function<void()>& work) try { work(); } catch (const std::exception& error) {
    m_folder.clear();
    sayOnce(fmt::format("Could not capture {}: {}", m_launch.kernel().name, error.what()));
}

void Capture::warn(const std::string& what) const {
    sayOnce(fmt::format("In the capture of {}, {}.", m_launch.kernel().name, what));
}

void Capture::writeInputs() {
    const Kernel& kernel = m_launch.kernel();
    const Program& program = m_launch.module().image->program;
    if (!kernel.traits.samplers.empty())
        throw unavailable("It takes a texture or a surface, and only buffers are captured.");
    const std::string name = fileNameOf(kernel);
    m_folder = makeFolder(name);
    m_event = {m_folder / (name + ".ptx"), {kernel.name, m_launch.shape}};
    writeFileAtomically(m_event.ptxFile, program.code.ptx);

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
        const std::string buffer = fmt::format("variable{}", m_event.buffers.size() - m_buffers.size());
        addBuffer(buffer, {ElementType::U8, {declared.size()}}, module.bytesOf(variable.symbol));
        m_event.buffers.back().variable = variable.name;
    }

    for (const Field& parameter : kernel.parameters)
        m_event.arguments.push_back(argumentOf(parameter));
    emit(m_event);
}

void Capture::addBuffer(const std::string& name, const ArrayForm& form, std::span<const std::byte> bytes) {
    if (holdsAddresses(bytes, m_launch.module().loaded->memory()))
        warn(name + " holds device addresses, which will point nowhere when it is run again");
    writeArray(m_folder / (name + ".npy"), name, form, bytes);
    m_event.buffers.push_back({name, std::string(traitsOf(form.type).name), name + ".npy"});
}

trace::Capture::Word Capture::wordAt(std::uint64_t offset, ElementType type) const {
    for (const ArgumentBuffer& buffer : m_buffers)
        if (const auto use = buffer.uses.find(offset); use != buffer.uses.end())
            return {use->second == 0 ? buffer.name
                                     : fmt::format("{} + {}", buffer.name, use->second / sizeOf(buffer.form.type)),
                    true};
    // PTX does not say whether the source's integers were signed, and either reading packs to the same bits.
    type = type == ElementType::U32 ? ElementType::I32 : type == ElementType::U64 ? ElementType::I64 : type;
    const std::string text = formatElement(type, &m_launch.parameters[offset]);
    if (type == ElementType::I64 &&
        m_launch.module().loaded->memory().find(loadAs<std::uint64_t>(&m_launch.parameters[offset])))
        warn(fmt::format("the argument {} looks like an address, but is in no allocation that can be captured", text));
    return {text == "-0" ? "-0.0" : text};
}

trace::Capture::Argument Capture::argumentOf(const Field& parameter) const {
    if (parameter.kind != Field::Kind::Array) {
        const trace::Capture::Word word = wordAt(parameter.offset, parameter.scalar);
        const bool isNull = parameter.kind == Field::Kind::Pointer && word.text == "0";
        return {parameter.name, false, {isNull ? trace::Capture::Word{"null", true} : word}};
    }
    const bool isInWords = parameter.target().size == 1 && parameter.offset % 8 == 0 && parameter.size % 8 == 0;
    const ElementType type = isInWords ? ElementType::U64 : parameter.target().scalar;
    trace::Capture::Argument argument{parameter.name, true};
    for (std::uint64_t at = 0; at < parameter.size; at += sizeOf(type))
        argument.words.push_back(wordAt(parameter.offset + at, type));
    return argument;
}

void Capture::addOutputs() {
    if (m_folder.empty())
        return;
    attempt([this] {
        for (std::size_t i = 0; i < m_buffers.size(); ++i) {
            const ArgumentBuffer& buffer = m_buffers[i];
            if (hashOf(buffer.block.bytes) == m_inputHashes[i] &&
                !m_launch.kernel().traits.writtenPointers.contains(buffer.uses.begin()->first))
                continue;
            const std::string file = buffer.name + ".after.npy";
            writeArray(m_folder / file, buffer.name, buffer.form, buffer.block.bytes);
            m_event.buffers[i].outputFile = file;
        }
        emit(m_event);
    });
}

} // namespace kpad::shim
