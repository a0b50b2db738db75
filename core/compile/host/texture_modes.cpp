#include "core/compile/host/texture_modes.h"

#include "core/base/text.h"
#include "core/program/kernel_names.h"

#include <fmt/format.h>

namespace kpad::host {
namespace {

using Modes = std::map<std::string, std::string>;
using Slot = std::optional<std::uint64_t>;

struct Statement {
    TokenSpan tokens;
    TokenSpan block; ///< The innermost that holds it.
    const Declaration* function = nullptr;
    bool isInLoop = false;
};

void addStatements(Statement outer, std::vector<Statement>& all) {
    const TokenSpan block = outer.block;
    for (std::size_t start = 0, at = 0; at < block.size();) {
        const bool opensBlock = block[at] == "{" && (at == start || block[at - 1].isOneOf({")", "else", "do", "try"}));
        const std::size_t next = block[at] == "<" ? at + 1 : skipGroup(block, at);
        if (opensBlock || block[at] == ";") {
            outer.tokens = block.subspan(start, at - start);
            all.push_back(outer);
            const bool loops = outer.isInLoop || block[start].isOneOf({"for", "while"});
            if (opensBlock)
                addStatements({{}, inside(block, at), outer.function, loops}, all);
            start = next;
        }
        at = next;
    }
}

void addStatements(const std::vector<Declaration>& declarations, std::vector<Statement>& all) {
    for (const Declaration& declaration : declarations) {
        if (declaration.kind == Declaration::Kind::Function && !declaration.isOnDevice())
            addStatements({{}, declaration.body, &declaration}, all);
        addStatements(declaration.members, all);
    }
}

Slot valueOf(TokenSpan expression) {
    static const std::map<std::string, int> kConstants{
        {"cudaAddressModeWrap", 0},           {"cudaAddressModeClamp", 1},        {"cudaAddressModeMirror", 2},
        {"cudaAddressModeBorder", 3},         {"cudaFilterModePoint", 0},         {"cudaFilterModeLinear", 1},
        {"cudaReadModeElementType", 0},       {"cudaReadModeNormalizedFloat", 1}, {"CU_TR_ADDRESS_MODE_WRAP", 0},
        {"CU_TR_ADDRESS_MODE_CLAMP", 1},      {"CU_TR_ADDRESS_MODE_MIRROR", 2},   {"CU_TR_ADDRESS_MODE_BORDER", 3},
        {"CU_TR_FILTER_MODE_POINT", 0},       {"CU_TR_FILTER_MODE_LINEAR", 1},    {"CU_TRSF_READ_AS_INTEGER", 1},
        {"CU_TRSF_NORMALIZED_COORDINATES", 2}};
    const auto value = evaluateConstant(expression, [](const std::string& name) {
        return kConstants.contains(name) ? std::optional(Number::ofSigned(kConstants.at(name))) : std::nullopt;
    });
    return value && value->isWhole() ? Slot(value->truncated()) : std::nullopt;
}

/// A cudaTextureDesc or a CUDA_TEXTURE_DESC, as its scalars in their order. One that is not known is empty.
class Descriptor {
public:
    Descriptor(std::string_view name, bool isDrivers) : m_name(name), m_isDrivers(isDrivers) {}

    /// `isSure` if the statement runs whenever the texture is created.
    void follow(TokenSpan statement, bool isSure) {
        const auto declarators = readDeclarators(statement);
        if (isSure && declarators.size() == 1 && declarators[0].name == m_name && !contains(statement, "&") &&
            !contains(statement, "static") &&
            declarators[0].type.back().isOneOf({"cudaTextureDesc", "CUDA_TEXTURE_DESC"})) {
            m_isLocal = true;
            m_slots.fill({});
            const auto open = std::ranges::find(statement, "{", &Token::text);
            if (open != statement.end() && statement.back() == "}" && !contains(statement, "("))
                initialise(inside({open, statement.end()}, 0));
        } else if (isSure && clears(statement)) {
            m_slots.fill(0);
        } else {
            assign(statement, isSure && statement[0] == m_name);
        }
    }

    Modes modes() const {
        const auto word = [this](Slot slot, std::vector<std::string> words) {
            return m_isLocal && slot && *slot < words.size() ? words[*slot] : std::string(Field::kUnknownMode);
        };
        // Neither sRGB nor a border's colour is offered, so the user must say what stands in for them.
        const bool hasBlackBorder = std::ranges::count(member("borderColor"), Slot(0)) == 4;
        Modes modes{{"filter", word(m_slots[3], {"point", "linear"})}};
        for (std::size_t axis = 0; axis < 3; ++axis)
            modes[fmt::format("address.{}", axis)] = word(
                m_slots[axis] == 3U && !hasBlackBorder ? Slot() : m_slots[axis], {"wrap", "clamp", "mirror", "border"});
        if (m_isDrivers) {
            modes["coordinates"] = word(m_slots[4], {"texels", "texels", "normalized", "normalized"});
            modes["read"] = word(m_slots[4], {"auto", "element", "auto", "element"});
        } else {
            modes["coordinates"] = word(m_slots[10], {"texels", "normalized"});
            modes["read"] = word(m_slots[5] == 0U ? m_slots[4] : Slot(), {"element", "normalized"});
        }
        return modes;
    }

private:
    bool clears(TokenSpan statement) const {
        const std::size_t name = statement[0] == "std" ? 2 : 0;
        if (statement.size() < name + 2 || statement[name] != "memset")
            return false;
        const auto arguments = splitAtCommas(inside(statement, name + 1));
        return arguments.size() == 3 && withoutSpaces(spell(arguments[0])) == fmt::format("&{}", m_name) &&
               valueOf(arguments[1]) == 0U && contains(arguments[2], "sizeof");
    }

    /// Where a member starts among the slots, and its length, which is 0 for a member that does not matter.
    std::pair<std::size_t, std::size_t> placeOf(std::string_view name) const {
        const std::map<std::string_view, std::pair<std::size_t, std::size_t>> places{
            {"addressMode", {0, 3}}, {"filterMode", {3, 1}},        {"readMode", {4, 1}},
            {"flags", {4, 1}},       {"normalizedCoords", {10, 1}}, {"borderColor", {m_isDrivers ? 10 : 6, 4}},
            {"sRGB", {5, 1}}};
        return places.contains(name) ? places.at(name) : std::pair(m_slots.size(), std::size_t{0});
    }

    std::span<const Slot> member(std::string_view name) const {
        return std::span(m_slots).subspan(placeOf(name).first, placeOf(name).second);
    }

    void initialise(TokenSpan items) {
        m_slots.fill(0);
        std::size_t at = 0;
        for (TokenSpan item : splitAtCommas(items)) {
            if (item.size() > 2 && item[0] == ".") {
                at = placeOf(item[1].text).first;
                item = item.subspan(item[2] == "=" ? 3 : 2);
            }
            const bool isList = !item.empty() && item[0] == "{";
            const std::size_t next = at + (isList && at == 0                              ? 3
                                           : isList && at == placeOf("borderColor").first ? 4
                                                                                          : 1);
            for (const TokenSpan value : splitAtCommas(isList ? inside(item, 0) : item))
                if (at < m_slots.size())
                    m_slots.at(at++) = valueOf(value);
            at = next;
        }
    }

    /// Reads `d.a = d.b[1] = CONSTANT`. Any other use of a member makes it unknown, and of the whole, all of them.
    void assign(TokenSpan statement, bool isSure) {
        const auto lastEquals = std::ranges::find(statement.rbegin(), statement.rend(), "=", &Token::text);
        const Slot value = isSure && splitAtCommas(statement).size() == 1
                               ? valueOf({lastEquals.base(), statement.end()})
                               : std::nullopt;
        for (std::size_t at = 0; at < statement.size(); ++at) {
            if (statement[at] != m_name)
                continue;
            if (at + 3 >= statement.size() || statement[at + 1] != ".") {
                m_slots.fill({});
                m_isLocal = false; // A pointer to it may change it later.
                continue;
            }
            const auto [first, count] = placeOf(statement[at + 2].text);
            const bool isIndexed = statement[at + 3] == "[";
            const Slot index = isIndexed ? valueOf(inside(statement, at + 3)) : Slot(0);
            const std::size_t after = isIndexed ? skipBrackets(statement, at + 3) : at + 3;
            if (index && *index < count && after < statement.size() && statement[after] == "=")
                m_slots.at(first + *index) = value;
            else
                std::ranges::fill(std::span(m_slots).subspan(first, count), Slot());
        }
    }

    std::string_view m_name;
    bool m_isDrivers;
    bool m_isLocal = false;
    std::array<Slot, 14> m_slots;
};

/// What the two agree on.
void merge(Modes& modes, const Modes& other) {
    for (const auto& [key, value] : other)
        if (std::string& own = modes.try_emplace(key, value).first->second; own != value)
            own = Field::kUnknownMode;
}

bool creates(const Token& token) {
    return token.isOneOf({"cudaCreateTextureObject", "cuTexObjectCreate"});
}

/// The unit is read as for the device, and the host's compiler may take other branches.
bool hidesTextureCode(const Unit& unit) {
    return std::ranges::any_of(unit.skipped, [&](const Unit::Skipped& branch) {
        const std::string_view text = unit.files[branch.text.file].text;
        const std::string_view chain = text.substr(branch.chainStart, branch.text.end - branch.chainStart);
        const auto setsModes = [](const Token& token) {
            return creates(token) || token.isOneOf({"addressMode", "filterMode", "readMode", "normalizedCoords"});
        };
        return chain.find("__CUDA") != std::string_view::npos &&
               std::ranges::any_of(tokenize(chain.substr(branch.text.begin - branch.chainStart)), setsModes);
    });
}

/// After a label, or a lambda that captures by reference, statements may run in another order than they stand in.
bool runsInOrder(const Declaration& function, const Token* end) {
    const TokenSpan body = function.body;
    for (const Token* token = body.data(); token < end; ++token) {
        const auto jumpsHere = [token](const Token& a, const Token& b) { return a == "goto" && b == token->text; };
        if ((token[0] == "[" && token[1] == "&") ||
            (token[1] == ":" && std::ranges::adjacent_find(body, jumpsHere) != body.end()))
            return false;
    }
    return true;
}

class TextureReader {
public:
    TextureReader(const Unit& unit, const std::vector<Declaration>& declarations) {
        addStatements(declarations, m_statements);
        for (const Statement& statement : m_statements)
            for (std::size_t at = 0; at + 1 < statement.tokens.size(); ++at)
                if (creates(statement.tokens[at]))
                    readCreation(statement, at);
        // Host code that creates no texture here has it from another source.
        const bool hasHost = contains(unit.tokens, "<<<") || contains(unit.tokens, "main");
        if ((m_common.empty() && hasHost) || hidesTextureCode(unit)) {
            m_common = Descriptor("", false).modes();
            m_byHandle.clear();
        }
    }

    /// What all of the host code's textures have in common.
    const Modes& common() const { return m_common; }

    Modes ofArgument(std::string_view kernel, std::size_t index) const {
        Modes modes;
        for (const Statement& statement : m_statements) {
            if (!contains(statement.tokens, kernel))
                continue;
            const TokenSpan tokens = statement.tokens;
            std::size_t open = 0;
            while (open < tokens.size() && (tokens[open] != "(" || skipBrackets(tokens, open) != tokens.size()))
                ++open;
            const bool isLaunch =
                open > 0 && open < tokens.size() && tokens[open - 1] == ">" && contains(tokens, "<<<");
            const auto arguments = splitAtCommas(isLaunch ? inside(tokens, open) : TokenSpan());
            const bool isName = index < arguments.size() && arguments[index].size() == 1;
            merge(modes, isName ? ofHandle(arguments[index][0].text) : m_common);
        }
        return modes.empty() ? m_common : modes;
    }

private:
    void readCreation(const Statement& creation, std::size_t at) {
        const auto arguments = splitAtCommas(inside(creation.tokens, at + 1));
        const auto addressed = [&](std::size_t i) {
            return i < arguments.size() && arguments[i].size() == 2 && arguments[i][0] == "&" ? arguments[i][1].text
                                                                                              : "";
        };
        Descriptor descriptor(addressed(2), creation.tokens[at] == "cuTexObjectCreate");
        const Token* place = creation.tokens.data();
        const bool isInOrder = runsInOrder(*creation.function, place);
        for (const Statement& each : m_statements)
            if (isInOrder && each.function == creation.function && contains(each.tokens, addressed(2)) &&
                std::ranges::none_of(each.tokens, creates) && (&each < &creation || creation.isInLoop))
                descriptor.follow(each.tokens, &each < &creation && place < each.block.data() + each.block.size());
        merge(m_byHandle[addressed(0)], descriptor.modes());
        merge(m_common, descriptor.modes());
    }

    /// A handle that is only declared, created, launched with and destroyed cannot have become another.
    Modes ofHandle(std::string_view name) const {
        const auto keepsIt = [name](const Statement& statement) {
            const auto isHarmless = [](const Token& token) {
                return creates(token) || token.isOneOf({"<<<", "cudaDestroyTextureObject", "cuTexObjectDestroy"});
            };
            const auto declaresIt = [name](const Declarator& each) {
                return each.name == name && std::ranges::none_of(each.value, &Token::isName);
            };
            return !contains(statement.tokens, name) ||
                   (!contains(statement.function->parameters, name) &&
                    (std::ranges::any_of(statement.tokens, isHarmless) ||
                     std::ranges::any_of(readDeclarators(statement.tokens), declaresIt)));
        };
        return m_byHandle.contains(name) && std::ranges::all_of(m_statements, keepsIt) ? m_byHandle.at(name) : m_common;
    }

    std::vector<Statement> m_statements;
    std::map<std::string_view, Modes> m_byHandle;
    Modes m_common;
};

/// Whether the fetches from the texture at an offset may be out of sight, so that they say nothing of its settings.
using IsHidden = std::function<bool(std::uint64_t)>;

void note(Field& field, std::uint64_t offset, const Modes& modes, const IsHidden& isHidden) {
    if (field.handleKind == "texture") {
        field.textureModes = modes;
        for (const char* key : {"channels", "memory", "read"})
            if (isHidden(offset) && field.textureModes.try_emplace(key, "auto").first->second == "auto")
                field.textureModes[key] = Field::kUnknownMode;
    } else if (field.kind != Field::Kind::Pointer) {
        for (Field& child : field.children)
            note(child, offset + child.offset, modes, isHidden);
    }
}

} // namespace

void noteTextureModes(const Unit& unit, const std::vector<Declaration>& declarations, Program& program) {
    if (program.code.ptx.find("\ttex.") == std::string::npos && program.code.ptx.find("\ttld4.") == std::string::npos)
        return;
    const bool hasCalls = program.code.ptx.find(".func") != std::string::npos;
    const TextureReader reader(unit, declarations);
    for (Kernel& kernel : program.kernels) {
        const std::string name = TemplateName(plainName(kernel.symbol)).stem;
        for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
            Field& parameter = kernel.parameters[i];
            const bool isHandle = !parameter.handleKind.empty();
            note(parameter, parameter.offset,
                 isHandle ? reader.ofArgument(name.substr(name.rfind(':') + 1), i) : reader.common(),
                 [&](std::uint64_t at) { return !kernel.traits.samplers.contains(at) && (hasCalls || !isHandle); });
        }
    }
    for (ModuleVariable& variable : program.variables)
        note(variable.type, 0, reader.common(), [](std::uint64_t) { return true; });
}

} // namespace kpad::host
