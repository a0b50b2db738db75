#pragma once

#include "app/gui/common/theme.h"

#include <Qsci/qscilexer.h>

namespace kpad::gui {

/// With completion of CUDA's built-in names.
QsciLexer* makeCudaLexer(QObject* parent);
void colourCuda(QsciLexer& lexer, const Theme& colours);

QsciLexer* makeAssemblyLexer(bool isSass, QObject* parent);
void colourAssembly(QsciLexer& lexer, const Theme& colours);

} // namespace kpad::gui
