#pragma once

#include "core/compile/host/declarations.h"

#include <map>
#include <set>

namespace kpad::host {

/// What is plain about a name or an expression in host code.
struct Known {
    Tokens type;
    Tokens meaning; ///< For an alias, a template parameter or a constant: what to write in its place.
    std::optional<Number> value;
    std::vector<Number> extents; ///< Of a dim3.
    std::uint64_t allocatedBytes = 0;
};

/// The names in one host function, over those of the namespaces.
class Scope {
public:
    explicit Scope(const Scope* outer = nullptr) : m_outer(outer) {}

    Known& operator[](std::string_view name);
    void bind(std::string_view name, TokenSpan meaning);
    /// Takes in a statement if it declares or assigns something.
    void follow(TokenSpan statement);
    void addMembersOf(const Declaration& type);

    /// With each alias, template parameter and constant of the function replaced by what it means.
    Tokens substituted(TokenSpan tokens) const;
    Known describe(TokenSpan expression) const;

private:
    const Known* find(std::string_view name) const;
    std::optional<Number> evaluate(TokenSpan expression) const;
    std::optional<Number> sizeOfType(std::string_view name) const;
    std::vector<Number> extentsOf(TokenSpan expression) const;
    Tokens typeOf(TokenSpan expression, int depth = 0) const;
    Tokens typeAfterSuffixes(Tokens type, TokenSpan suffixes) const;
    void declare(TokenSpan statement, const std::vector<Declarator>& declarators);

    const Scope* m_outer;
    std::map<std::string_view, Known> m_names;
    std::map<std::string_view, Tokens> m_memberTypes;
    std::set<std::string_view> m_classes;
};

/// Finds the template parameters in `pattern` from an argument's type, and adds those that are new to `deduced`.
void deduce(TokenSpan pattern, TokenSpan argument, std::map<std::string_view, Tokens>& deduced);

} // namespace kpad::host
