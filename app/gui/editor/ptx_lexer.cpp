#include "app/gui/editor/lexers.h"
#include "core/ptx/lexer.h"

#include <Qsci/qscilexercustom.h>
#include <Qsci/qsciscintilla.h>

#include <array>

namespace kpad::gui {
namespace {

enum Style : std::uint8_t { Plain, Comment, Directive, Opcode, Register, Number, String, StyleCount };

class PtxLexer : public QsciLexerCustom {
public:
    using QsciLexerCustom::QsciLexerCustom;

    const char* language() const override { return "PTX"; }

    QString description(int style) const override {
        constexpr std::array<const char*, StyleCount> kNames{"Plain",    "Comment", "Directive", "Opcode",
                                                             "Register", "Number",  "String"};
        return style >= 0 && style < StyleCount ? kNames.at(static_cast<std::size_t>(style)) : "";
    }

    void styleText(int start, int end) override {
        std::string text(static_cast<std::size_t>(end - start) + 1, '\0');
        editor()->SendScintilla(QsciScintillaBase::SCI_GETTEXTRANGE, start, end, text.data());
        text.pop_back();
        startStyling(start);
        const char* styledTo = text.data();
        ptx::Lexer lexer(text);
        bool expectsOpcode = true;
        for (ptx::Token token = lexer.next(), previous; token.kind != ptx::Token::Kind::End;
             previous = token, token = lexer.next()) {
            expectsOpcode =
                expectsOpcode || token.line != previous.line || previous.text == ";" || previous.text == "{";
            const Style style = styleOf(token, expectsOpcode && previous.text != "@");
            expectsOpcode = expectsOpcode && style != Opcode && style != Directive;
            setStyling(static_cast<int>(token.text.data() - styledTo), Plain);
            setStyling(static_cast<int>(token.text.size()), style);
            styledTo = token.text.data() + token.text.size();
        }
        setStyling(static_cast<int>(text.data() + text.size() - styledTo), Plain);
    }

private:
    static Style styleOf(const ptx::Token& token, bool mayBeOpcode) {
        using Kind = ptx::Token::Kind;
        switch (token.kind) {
        case Kind::Comment: return Comment;
        case Kind::Directive: return Directive;
        case Kind::Number: return Number;
        case Kind::String: return String;
        case Kind::Word:
            return token.text.starts_with('%')   ? Register
                   : token.text.starts_with('$') ? String
                   : mayBeOpcode                 ? Opcode
                                                 : Plain;
        default: return Plain;
        }
    }
};

} // namespace

QsciLexer* makePtxLexer(QObject* parent) {
    return new PtxLexer(parent);
}

void colourPtx(QsciLexer& lexer, const Theme& colours) {
    lexer.setColor(colours.faint, Comment);
    lexer.setColor(colours.faint, Directive);
    lexer.setColor(colours.keyword, Opcode);
    lexer.setColor(colours.builtIn, Register);
    lexer.setColor(colours.number, Number);
    lexer.setColor(colours.string, String);
}

} // namespace kpad::gui
