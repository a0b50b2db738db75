#include "core/compile/host/interface.h"

#include <set>

namespace kpad::host {
namespace {

void findBodies(const std::vector<Declaration>& declarations, std::set<Extent>& bodies) {
    for (const Declaration& declaration : declarations) {
        findBodies(declaration.members, bodies);
        const bool shapesTypes = declaration.find("constexpr") || declaration.find("consteval") ||
                                 declaration.find("auto") || declaration.find("decltype");
        if (declaration.kind != Declaration::Kind::Function || declaration.body.empty() || shapesTypes)
            continue;
        const Token& open = *(declaration.body.data() - 1);
        const Token& close = declaration.tokens.back();
        if (open == "{" && close == "}" && open.use == Token::kNoUse && close.use == Token::kNoUse &&
            open.extent.file == close.extent.file)
            bodies.insert({open.extent.file, open.extent.end, close.extent.begin});
    }
}

} // namespace

std::string interfaceOf(const Unit& unit, const std::vector<Declaration>& declarations) {
    std::set<Extent> bodies;
    findBodies(declarations, bodies);
    std::string text;
    for (std::uint32_t file = 0; file < unit.files.size(); ++file) {
        const Tokens tokens = tokenize(unit.files[file].text, file);
        auto body = bodies.lower_bound({file});
        bool isDirective = false;
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            const Token& token = tokens[i];
            while (body != bodies.end() && body->file == file && body->end <= token.extent.begin)
                ++body;
            // A define inside a body holds after it.
            if (token.startsLine)
                isDirective = token == "#" && i + 1 < tokens.size() && tokens[i + 1] != "pragma";
            if (isDirective || body == bodies.end() || body->file != file || token.extent.begin < body->begin)
                text.append(token.startsLine                        ? "\n"
                            : i > 0 && tokens[i - 1].touches(token) ? ""
                                                                    : " ")
                    .append(token.text);
        }
    }
    return text;
}

} // namespace kpad::host
