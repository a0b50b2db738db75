#include "app/gui/editor/lexers.h"
#include "core/inspect/sass_registers.h"
#include "core/ptx/lexer.h"

#include <Qsci/qscilexercustom.h>
#include <Qsci/qsciscintilla.h>

#include <array>

namespace kpad::gui {
namespace {

enum Style : std::uint8_t { Plain, Comment, Directive, Opcode, Modifier, Register, Number, Label, StyleCount };
using Kind = ptx::Token::Kind;

/// For PTX and for SASS, whose words are made alike.
class AssemblyLexer : public QsciLexerCustom {
public:
    AssemblyLexer(bool isSass, QObject* parent) : QsciLexerCustom(parent), m_isSass(isSass) {}

    const char* language() const override { return m_isSass ? "SASS" : "PTX"; }

    QString description(int style) const override {
        constexpr std::array<const char*, StyleCount> kNames{"Plain",    "Comment",  "Directive", "Opcode",
                                                             "Modifier", "Register", "Number",    "Label"};
        return style >= 0 && style < StyleCount ? kNames.at(static_cast<std::size_t>(style)) : "";
    }

    void styleText(int start, int end) override {
        // After a jump down a long text, what was skipped is styled when it comes into view.
        constexpr int kMostBytes = 32 << 10;
        if (end - start > kMostBytes)
            start = static_cast<int>(editor()->SendScintilla(
                QsciScintillaBase::SCI_POSITIONFROMLINE,
                editor()->SendScintilla(QsciScintillaBase::SCI_LINEFROMPOSITION, end - kMostBytes)));
        std::string text(static_cast<std::size_t>(end - start) + 1, '\0');
        editor()->SendScintilla(QsciScintillaBase::SCI_GETTEXTRANGE, start, end, text.data());
        text.pop_back();
        const std::string styles = stylesOf(text);
        startStyling(start);
        editor()->SendScintilla(QsciScintillaBase::SCI_SETSTYLINGEX, styles.size(), styles.data());
    }

private:
    std::string stylesOf(std::string_view text) const {
        std::string styles(text.size(), Plain);
        ptx::Lexer lexer(text);
        bool expectsOpcode = true;
        for (ptx::Token token = lexer.next(), previous{.line = 0}; token.kind != Kind::End;
             previous = token, token = lexer.next()) {
            const auto at = static_cast<std::size_t>(token.text.data() - text.data());
            const bool startsLine = token.line != previous.line;
            const bool isAddress = m_isSass && startsLine && token.text.size() >= 4 &&
                                   token.text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
            const bool isLabel = token.kind == Kind::Word && text.substr(at + token.text.size()).starts_with(':');
            expectsOpcode = expectsOpcode || startsLine || previous.text == ";" || previous.text == "{";
            const Style style = isAddress ? Comment
                                : isLabel
                                    ? Label
                                    : styleOf(token, expectsOpcode && previous.text != "@" && previous.text != "!");
            expectsOpcode = expectsOpcode && style != Opcode && style != Directive;
            styles.replace(at, token.text.size(), token.text.size(),
                           static_cast<char>(style == Opcode ? Modifier : style));
            if (const std::size_t length = std::min(token.text.find('.'), token.text.size()); style == Opcode)
                styles.replace(at, length, length, Opcode);
        }
        return styles;
    }

    Style styleOf(const ptx::Token& token, bool mayBeOpcode) const {
        switch (token.kind) {
        case Kind::Comment: return Comment;
        case Kind::Directive: return token.text.starts_with(".L_") ? Label : Directive;
        case Kind::Number: return Number;
        case Kind::String: return Label;
        case Kind::Word:
            return isRegister(token.text)        ? Register
                   : token.text.starts_with('$') ? Label
                   : mayBeOpcode                 ? Opcode
                                                 : Plain;
        default: return Plain;
        }
    }

    bool isRegister(std::string_view word) const {
        word = word.substr(0, word.find('.'));
        return m_isSass ? inspect::isSassRegister(word) || word.starts_with("SR_") ||
                              contains(std::array{"RZ", "URZ", "SRZ", "PT", "UPT"}, word)
                        : word.starts_with('%');
    }

    bool m_isSass;
};

} // namespace

QsciLexer* makeAssemblyLexer(bool isSass, QObject* parent) {
    return new AssemblyLexer(isSass, parent);
}

void colourAssembly(QsciLexer& lexer, const Theme& colours) {
    QFont bold = codeFont();
    bold.setBold(true);
    lexer.setFont(bold, Opcode);
    lexer.setColor(colours.faint, Comment);
    lexer.setColor(colours.faint, Directive);
    lexer.setColor(colours.keyword, Opcode);
    lexer.setColor(colours.keyword, Modifier);
    lexer.setColor(colours.builtIn, Register);
    lexer.setColor(colours.number, Number);
    lexer.setColor(colours.string, Label);
}

} // namespace kpad::gui
