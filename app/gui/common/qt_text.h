#pragma once

#include "core/platform/files.h"

#include <QString>

namespace kpad::gui {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QString qtPath(const fs::path& path) {
    return qt(path.native());
}

/// A tool tip that wraps, and shows its text as it is even if that looks like HTML.
inline QString plainToolTip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

/// For a menu item or a tab, where & would mark a shortcut.
inline QString plainTitle(QString text) {
    return text.replace('&', "&&");
}

} // namespace kpad::gui
