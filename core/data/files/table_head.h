#pragma once

#include "core/data/files/cells.h"

#include <vector>

namespace kpad::files {

/// A row with its cells at hand, as far as its width; of a very wide one, the first million.
struct KeptRow : Row {
    std::vector<std::string_view> cells;
};

/// Reads on to a row that is not empty. Its width is 0 if there is none.
KeptRow nextFilledRow(RowScanner& scanner);

/// Where the titles and the header of a table end.
struct TableHead {
    KeptRow header;  ///< The last heading. Its width is 0 if there is none.
    KeptRow first;   ///< The first row of data.
    RowScanner rest; ///< Just after the header.

    /// A heading with a blank line under it may be a title.
    bool headerTouchesData() const { return header.width != 0 && first.line == header.line + 1; }
    /// Takes the first row of data for the header.
    void promoteFirstRow();
};

/// A row that could be damaged data is data, so that reading refuses it. Throws if no row holds a number.
TableHead findTableHead(RowScanner scanner);

} // namespace kpad::files
