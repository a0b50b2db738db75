#pragma once

#include <Qsci/qsciscintilla.h>

namespace kpad::gui {

/// A Scintilla that follows the theme and the zoom, with line numbers.
class CodeView : public QsciScintilla {
public:
    enum class Language : std::uint8_t { Plain, Cuda, Ptx };

    explicit CodeView(Language language, QWidget* parent = nullptr);

    /// Keeps the view where it was, and can be undone.
    void replaceContent(const std::string& content);
    std::string content() const { return text().toStdString(); }

protected:
    /// Called when the theme or the zoom changes. An override calls this too.
    virtual void applyLook();
    void changeEvent(QEvent* event) override;

private:
    void fitMargin();

    Language m_language;
};

} // namespace kpad::gui
