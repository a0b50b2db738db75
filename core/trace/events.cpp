#include "core/trace/events.h"

#include "core/base/serialization.h"

#include <fstream>

namespace kpad::trace {

void append(const fs::path& file, const Event& event) {
    if (file.empty())
        return;
    std::ofstream stream;
    stream.rdbuf()->pubsetbuf(nullptr, 0);
    stream.open(file, std::ios::app);
    stream << toJson(event).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

// A stream of C++'s would be inherited by the program.
EventReader::EventReader(const fs::path& file) : m_file(std::fopen(file.c_str(), "re"), std::fclose) {
    if (!m_file)
        throw systemError(Status::Unavailable, "read " + file.string());
}

std::optional<Event> EventReader::next() {
    std::clearerr(m_file.get());
    for (int c = std::getc(m_file.get()); c != EOF; c = std::getc(m_file.get())) {
        m_line += static_cast<char>(c);
        if (c != '\n')
            continue;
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
