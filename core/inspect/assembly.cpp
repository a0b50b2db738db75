#include "core/inspect/assembly.h"

#include "core/base/text.h"
#include "core/compile/header_files.h"
#include "core/platform/files.h"
#include "core/program/kernel_names.h"

namespace kpad::inspect {

bool Origin::passesThrough(const std::vector<SourceLine>& places) const {
    return !places.empty() &&
           std::ranges::all_of(places, [&](const SourceLine& place) { return contains(lines, place); });
}

std::string Origin::text() const {
    std::vector<std::string> parts;
    const auto add = [&](const SourceLine& place) { parts.push_back(place.text()); };
    if (library.line != 0)
        add(library);
    std::ranges::for_each(lines, add);
    return join(parts, ", inlined at ");
}

bool Statement::has(std::string_view modifier) const {
    const auto parts = split(mnemonic, '.');
    return contains(std::span(parts).subspan(1), modifier);
}

std::vector<const Routine*> Assembly::routinesOf(const std::string& kernelSymbol) const {
    std::vector<const Routine*> found;
    std::set<const Routine*> seen;
    const auto addEach = [&](const auto& isWanted) {
        for (const Routine& routine : routines)
            if (isWanted(routine) && seen.insert(&routine).second)
                found.push_back(&routine);
    };
    addEach([&](const Routine& routine) {
        return kernelSymbol.empty() ? routine.isKernel : routine.symbol == kernelSymbol;
    });
    addEach([&](const Routine&) { return kernelSymbol.empty(); });
    for (std::size_t i = 0; !kernelSymbol.empty() && i < found.size(); ++i) {
        const Routine& caller = *found[i];
        addEach([&](const Routine& routine) {
            return caller.mentions.contains(routine.symbol) ||
                   (caller.callsThroughPointer && !routine.isKernel && addressTaken.contains(routine.symbol));
        });
    }
    return found;
}

const Origin* Assembly::intern(const std::vector<SourceLine>& chain, const Program& program) {
    Origin origin;
    for (const SourceLine& place : chain) {
        if (place.line == 0)
            continue;
        // A #line or a .file may name any file, and the lines of the user's are quoted and opened.
        const auto [known, isNew] = isUsersFile.try_emplace(place.file);
        if (isNew)
            known->second = ptx::isUsersFile(place.file, program.code.toolkitFolders) &&
                            isAllowed(place.file, program.allowedFolders);
        const bool hasDots = place.file.find("./") != std::string::npos;
        if (known->second)
            origin.lines.push_back(
                {hasDots ? fs::path(place.file).lexically_normal().string() : place.file, place.line});
        else if (origin.lines.empty() && origin.library.line == 0)
            origin.library = place;
    }
    origin.lines.erase(std::unique(origin.lines.begin(), origin.lines.end()), origin.lines.end());
    return origin == Origin() ? nullptr : &*origins.insert(std::move(origin)).first;
}

std::string titleOf(const std::string& symbol, const Program& program) {
    constexpr std::size_t kLongest = 200;
    std::string title = demangle(symbol);
    if (const auto kernel = std::ranges::find(program.kernels, symbol, &Kernel::symbol);
        kernel != program.kernels.end()) {
        std::vector<std::string> parameters;
        for (const Field& parameter : kernel->parameters)
            parameters.push_back(parameter.typeName + " " + parameter.name);
        title = fmt::format("{}({})", kernel->name.ends_with(')') ? plainName(symbol) : kernel->name,
                            join(parameters, ", "));
    }
    return title.size() > kLongest ? title.substr(0, kLongest) + "..." : title;
}

std::vector<std::string_view> wordsOf(std::string_view text) {
    const auto isPart = [](char c) { return isIdentifierCharacter(c) || c == '%' || c == '$'; };
    std::vector<std::string_view> words;
    for (auto start = text.begin(); start != text.end();) {
        start = std::find_if(start, text.end(), isPart);
        const auto end = std::find_if_not(start, text.end(), isPart);
        if (start != end)
            words.emplace_back(start, end);
        start = end;
    }
    return words;
}

} // namespace kpad::inspect
