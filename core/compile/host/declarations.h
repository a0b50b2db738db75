#pragma once

#include "core/compile/host/tokens.h"

namespace kpad::host {

/// One declaration in a namespace or a class, as far as its tokens show without knowing which names are types.
struct Declaration {
    enum class Kind : std::uint8_t {
        Function,
        Variable,
        Type,      ///< A class, an enumeration or an alias, or a name that `using` brings in.
        Directive, ///< using namespace
        Other,
    };

    Kind kind = Kind::Other;
    TokenSpan tokens;
    TokenSpan head; ///< After any template parameters, and before the body or the initial value.
    std::vector<std::string_view> names;
    std::string scope;      ///< "outer::inner::"
    std::string_view owner; ///< The class or namespace that its name is qualified by, or the class that it is in.
    bool isTemplate = false;
    bool isInstantiation = false; ///< template void f<int>(int);
    std::vector<TokenSpan> templateParameters;
    const Token* name = nullptr; ///< Of a function.
    TokenSpan parameters;
    TokenSpan body;
    TokenSpan instances; ///< The variables that follow a class's body.
    std::vector<Declaration> members;

    /// Whether a word stands in the head, outside any brackets.
    const Token* find(std::string_view word) const;
    bool isKernel() const { return kind == Kind::Function && find("__global__"); }
    bool isOnDevice() const;
    bool isConstant() const;
};

/// The declarations of every namespace, in order.
std::vector<Declaration> findDeclarations(TokenSpan tokens);

/// A variable or a parameter.
struct Declarator {
    std::string_view name; ///< Empty for a parameter that has none.
    Tokens type;           ///< An array's is a pointer.
    TokenSpan value;       ///< What follows =, or is in the brackets that follow the name.
};

/// Empty if the tokens do not look like a declaration.
std::vector<Declarator> readDeclarators(TokenSpan tokens);

} // namespace kpad::host
