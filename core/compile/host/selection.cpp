#include "core/compile/host/selection.h"

#include "core/compile/host/pow_calls.h"

#include <fmt/format.h>

#include <unordered_map>
#include <unordered_set>

namespace kpad::host {
namespace {

using Kind = Declaration::Kind;

class Selector {
public:
    Selector(const Unit& unit, const std::vector<Declaration>& declarations, const SelectionRules& rules)
        : m_unit(unit), m_declarations(declarations), m_rules(rules) {
        m_selection.isKept.assign(unit.tokens.size(), true);
        for (const Declaration& declaration : declarations)
            if (declaration.kind == Kind::Type)
                m_typeNames.insert(declaration.names.begin(), declaration.names.end());
        for (const Declaration& declaration : declarations)
            file(declaration);
    }

    Selection run() {
        for (const Declaration& declaration : m_declarations)
            if (declaration.isKernel() ||
                (declaration.kind == Kind::Variable && declaration.isOnDevice() && isInSource(declaration)))
                m_waiting.push_back(&declaration);
        for (const std::string& instance : m_rules.instances)
            useNamesIn(tokenize(instance));
        // The compiler calls these without the source naming them.
        for (const std::string_view name : {"begin", "end"})
            if (const auto found = m_byName.find(name);
                found != m_byName.end() && found->second.front()->kind == Kind::Function)
                use(name);
        keepWaiting();
        m_isSure = false;
        // An unused function of the source's own is kept too, so that its mistakes show.
        for (const Declaration& declaration : m_declarations)
            if (declaration.kind == Kind::Function && declaration.isOnDevice() && !declaration.find("__host__") &&
                declaration.owner.empty() && isInSource(declaration))
                m_waiting.push_back(&declaration);
        keepWaiting();
        findForeignNames();
        redirectPowCalls(m_unit, m_declarations, m_selection);
        return std::move(m_selection);
    }

private:
    bool isInSource(const Declaration& declaration) const {
        return m_unit.placeOf(declaration.tokens.front()).file == 0;
    }
    std::size_t indexOf(const Token& token) const { return static_cast<std::size_t>(&token - m_unit.tokens.data()); }

    void mark(TokenSpan tokens, bool isKept) {
        for (const Token& token : tokens)
            m_selection.isKept[indexOf(token)] = isKept;
    }

    bool isHost(const Declaration& declaration) const {
        if (declaration.isOnDevice() || declaration.find("constexpr") || declaration.find("consteval"))
            return false;
        if (declaration.kind == Kind::Variable)
            return !m_rules.isDeviceByDefault && !declaration.isConstant();
        return declaration.kind == Kind::Function &&
               (!m_rules.isDeviceByDefault || declaration.find("__host__") || isHostProgram(declaration));
    }

    static bool isHostProgram(const Declaration& function) {
        return contains(function.names, "main") || contains(function.body, "<<<");
    }

    /// Sets a declaration aside, and notes what would bring it back.
    void file(const Declaration& declaration) {
        mark(declaration.tokens, false);
        const auto isHostMethod = [this](const Declaration& member) {
            return member.kind == Kind::Function && isHost(member);
        };
        const bool hasHostMethod = std::ranges::any_of(declaration.members, isHostMethod);
        m_selection.hasHostCode = m_selection.hasHostCode || hasHostMethod || isHost(declaration);
        if (isHost(declaration)) {
            m_selection.isWholeProgram = m_selection.isWholeProgram || isHostProgram(declaration);
            m_hostNames.insert(declaration.names.begin(), declaration.names.end());
            return;
        }
        if (declaration.kind == Kind::Other || (declaration.kind == Kind::Type && declaration.isInstantiation))
            return;
        const bool extendsLibrary = declaration.isTemplate && declaration.kind == Kind::Type && !hasHostMethod &&
                                    (declaration.find("::") || declaration.scope.starts_with("cu"));
        if (m_typeNames.contains(declaration.owner))
            m_byName[declaration.owner].push_back(&declaration);
        else if (declaration.kind == Kind::Directive || extendsLibrary || contains(declaration.names, "operator"))
            m_unnamed.push_back(&declaration);
        else
            for (const std::string_view name : declaration.names)
                m_byName[name].push_back(&declaration);
    }

    void use(std::string_view name) {
        if (!m_used.emplace(name).second)
            return;
        if (const auto found = m_byName.find(name); found != m_byName.end())
            m_waiting.insert(m_waiting.end(), found->second.begin(), found->second.end());
        else if (const auto host = m_hostNames.find(name); host != m_hostNames.end())
            m_selection.wantedHostNames.insert(*host);
    }

    void useNamesIn(TokenSpan tokens, bool onlyKept = false) {
        for (std::size_t i = 0; i < tokens.size(); ++i) {
            if (onlyKept && !m_selection.isKept[indexOf(tokens[i])])
                continue;
            m_selection.launchesFromDevice = m_selection.launchesFromDevice || tokens[i] == "<<<";
            if (!tokens[i].isName() || (i > 0 && tokens[i - 1].isOneOf({".", "->"})))
                continue;
            use(tokens[i].text);
            if (i >= 2 && tokens[i - 1] == "::")
                m_selection.foreignNames.insert(fmt::format("{}::{}", tokens[i - 2].text, tokens[i].text));
            else
                m_unqualified.emplace(tokens[i].text);
        }
    }

    /// What has no name by which to reach it is kept once all the user's types in its head are.
    bool hasItsTypes(const Declaration& declaration) const {
        if (declaration.kind == Kind::Directive)
            return !isHostNamespace(declaration);
        return std::ranges::none_of(declaration.head, [&](const Token& token) {
            return m_typeNames.contains(token.text) && !m_used.contains(std::string(token.text)) &&
                   !contains(declaration.names, token.text);
        });
    }

    static bool isHostNamespace(const Declaration& directive) {
        return std::ranges::any_of(directive.head, [](const Token& token) {
            return token.isOneOf({"cv", "torch", "at", "c10", "thrust", "pybind11", "boost"});
        });
    }

    void keepWaiting() {
        do {
            while (!m_waiting.empty()) {
                const Declaration& next = *m_waiting.back();
                m_waiting.pop_back();
                if (!m_rules.excluded.contains(&next) && m_kept.insert(&next).second)
                    keep(next);
            }
            std::ranges::copy_if(m_unnamed, std::back_inserter(m_waiting), [this](const Declaration* each) {
                return !m_kept.contains(each) && !m_rules.excluded.contains(each) && hasItsTypes(*each);
            });
        } while (!m_waiting.empty());
    }

    void keep(const Declaration& declaration) {
        mark(declaration.tokens, true);
        if (m_rules.emptied.contains(&declaration))
            leaveBodyOut(declaration);
        if (!m_rules.emptied.contains(&declaration) || declaration.kind == Kind::Function)
            adapt(declaration);
        if (!declaration.isOnDevice())
            mark(declaration.instances, false);
        for (const Token& token : declaration.tokens)
            if (token == "register") // C++17 has dropped it, and nvcc only warns.
                m_selection.isKept[indexOf(token)] = false;
        useNamesIn(declaration.tokens, true);
        const bool isSpecialisation = declaration.isTemplate && declaration.templateParameters.empty();
        const bool isNeeded = m_isSure && declaration.isOnDevice() && !contains(m_unnamed, &declaration);
        if (!isNeeded && !isSpecialisation)
            m_selection.doubtful.push_back(&declaration);
        if (declaration.kind == Kind::Directive)
            m_openNamespaces.push_back(declaration.head.back().text);
    }

    void leaveBodyOut(const Declaration& declaration) {
        const Token* bases = declaration.kind == Kind::Type ? declaration.find(":") : nullptr;
        const Token* start = bases ? bases : declaration.head.data() + declaration.head.size();
        mark({start, &declaration.tokens.back() + 1}, false);
        m_selection.replacements[indexOf(*start)] = ";";
    }

    void adapt(const Declaration& declaration) {
        const Token* constant = declaration.find("constexpr");
        if (constant && declaration.kind == Kind::Function && !declaration.isOnDevice()) {
            m_selection.hasHostCode = m_selection.hasHostCode || !m_rules.isDeviceByDefault;
            m_selection.replacements[indexOf(*constant)] = "__kpad_cx";
        }
        for (const Declaration& member : declaration.members) {
            const TokenSpan ending = member.tokens.last(std::min<std::size_t>(member.tokens.size(), 2));
            const bool takesRoom = member.kind == Kind::Variable && !member.find("static");
            if (takesRoom || ending.front().isOneOf({"default", "delete"}) || !isHost(member))
                adapt(member);
            else
                setAside(member);
        }
    }

    /// A virtual function gives its class a pointer, and a constructor lets a derived class reuse its padding.
    void setAside(const Declaration& member) {
        mark(member.tokens, false);
        const std::size_t at = indexOf(member.tokens.front());
        const char* kind = member.find("virtual") ? "virtual " : "";
        if (member.kind != Kind::Function || member.find("friend"))
            return;
        m_selection.wantedHostNames.insert(member.name->text);
        if (*member.name == member.owner && member.find("~")) {
            m_selection.replacements[at] = fmt::format("__device__ {}~{}(){{}}", kind, member.owner);
        } else if (*member.name == member.owner) {
            const auto parameters = splitAtCommas(member.parameters);
            const bool isDefault =
                parameters.empty() || contains(parameters[0], "=") || spell(member.parameters) == "void";
            m_selection.replacements[at] = fmt::format("__device__ {}(char(*)[{}]);", member.owner, at + 1) +
                                           (isDefault ? fmt::format("{}()=default;", member.owner) : "");
        } else if (member.find("virtual")) {
            m_selection.replacements[at] = fmt::format("__device__ virtual void __host{}(){{}}", at);
        }
    }

    void findForeignNames() {
        for (std::size_t i = 0; i + 2 < m_unit.tokens.size(); ++i) // A function may open a namespace for itself.
            if (m_selection.isKept[i] && m_unit.tokens[i] == "using" && m_unit.tokens[i + 1] == "namespace")
                m_openNamespaces.push_back(m_unit.tokens[i + 2].text);
        for (const std::string& name : m_used) {
            const auto found = m_byName.find(name);
            const auto isOwn = [](const Declaration* each) {
                return each->scope.empty() && !(each->find("using") && each->find("::"));
            };
            if (found != m_byName.end() && std::ranges::any_of(found->second, isOwn))
                continue;
            m_selection.foreignNames.insert(name);
            for (const std::string_view space :
                 m_unqualified.contains(name) ? std::span(m_openNamespaces) : std::span<std::string_view>())
                m_selection.foreignNames.insert(fmt::format("{}::{}", space, name));
        }
    }

    const Unit& m_unit;
    const std::vector<Declaration>& m_declarations;
    const SelectionRules& m_rules;
    Selection m_selection;
    std::unordered_set<std::string_view> m_typeNames;
    std::unordered_set<std::string_view> m_hostNames;
    std::unordered_map<std::string_view, std::vector<const Declaration*>> m_byName;
    std::vector<const Declaration*> m_unnamed;
    std::vector<const Declaration*> m_waiting;
    std::unordered_set<const Declaration*> m_kept;
    std::unordered_set<std::string> m_used;
    std::unordered_set<std::string> m_unqualified;
    std::vector<std::string_view> m_openNamespaces;
    bool m_isSure = true;
};

} // namespace

Selection select(const Unit& unit, const std::vector<Declaration>& declarations, const SelectionRules& rules) {
    return Selector(unit, declarations, rules).run();
}

} // namespace kpad::host
