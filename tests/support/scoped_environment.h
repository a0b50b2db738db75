#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>

namespace kpad::test {

/// Sets variables, and puts the old values back when it goes.
class ScopedEnvironment {
public:
    ScopedEnvironment() = default;
    ScopedEnvironment(const ScopedEnvironment&) = delete;
    ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
    ~ScopedEnvironment() {
        for (const auto& [name, value] : m_before)
            value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
    }

    void set(const char* name, const std::string& value) {
        const char* before = std::getenv(name);
        m_before.emplace(name, before ? std::optional<std::string>(before) : std::nullopt);
        ::setenv(name, value.c_str(), 1);
    }

private:
    std::map<std::string, std::optional<std::string>> m_before;
};

} // namespace kpad::test
