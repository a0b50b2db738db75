#include "core/ptx/listing.h"

#include "core/support/text.h"

namespace kpad::ptx {

std::string withoutDebugLines(std::string_view text) {
    std::string listing;
    bool inSection = false;
    for (const std::string_view line : split(text, '\n')) {
        const std::string_view content = trim(line);
        const std::string_view word = content.substr(0, content.find_first_of(" \t"));
        if (inSection || word == ".section") {
            inSection = content.find('}') == std::string_view::npos;
            continue;
        }
        const bool isDebugLine = (word == ".loc" || word == ".file") && content.find(';') == std::string_view::npos;
        const bool isSpareBlank = content.empty() && (listing.empty() || listing.ends_with("\n\n"));
        if (!isDebugLine && !isSpareBlank && !content.starts_with("//"))
            listing.append(content.empty() ? content : line).append("\n");
    }
    return listing;
}

} // namespace kpad::ptx
