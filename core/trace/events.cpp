#include "core/trace/events.h"

#include "core/base/serialization.h"

namespace kpad::trace {

void append(const fs::path& file, const Event& event) {
    if (file.empty())
        return;
    std::ofstream stream;
    stream.rdbuf()->pubsetbuf(nullptr, 0);
    stream.open(file, std::ios::app);
    stream << toJson(event).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::optional<Event> EventReader::next() {
    m_stream.clear();
    for (std::string part; std::getline(m_stream, part);) {
        m_line += part;
        if (m_stream.eof())
            break;
        // A full disk may have cut a line short.
        if (const auto json = nlohmann::json::parse(std::exchange(m_line, {}), nullptr, false); json.is_array()) {
            Event event;
            fromJson(json, event, [](const auto& /*part*/) {});
            return event;
        }
    }
    return std::nullopt;
}

} // namespace kpad::trace
