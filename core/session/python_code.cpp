#include "core/session/python_code.h"

#include "core/base/basics.h"
#include "core/base/text.h"
#include "core/platform/host.h"

#include <fmt/format.h>

#include <set>

namespace kpad {
namespace {

constexpr std::uint64_t kMaxModuleBytes = 256 << 20;

std::string moduleNameOf(const fs::path& entry) {
    const std::string name = entry.filename().string();
    return name.substr(0, name.find('.'));
}

bool isModule(const fs::path& entry) {
    return contains(std::array{".py", ".pyc", ".so"}, entry.extension().string()) && isFile(entry);
}

class CodeReader {
public:
    explicit CodeReader(const fs::path& script) : m_root(script.parent_path()) {
        addFile(script, "");
        m_waiting = entriesStartingWith(m_root, "");
        std::erase(m_waiting, script);
    }

    PythonCode read() {
        const auto isNamed = [this](const fs::path& entry) { return m_words.contains(moduleNameOf(entry)); };
        for (auto next = std::ranges::find_if(m_waiting, isNamed); next != m_waiting.end();
             next = std::ranges::find_if(m_waiting, isNamed)) {
            const fs::path entry = std::move(*next);
            m_waiting.erase(next);
            const bool isPackage = isFolder(entry) && !entry.has_extension();
            if (isPackage)
                addPackage(entry);
            else if (isModule(entry))
                addFile(entry, entry.lexically_relative(m_root));
            if ((isPackage || isModule(entry)) && entry.parent_path() == m_root)
                m_code.modules.push_back(moduleNameOf(entry));
        }
        return std::move(m_code);
    }

private:
    void addPackage(const fs::path& folder) {
        if (!m_packages.insert(followLinks(folder)).second)
            return;
        for (const fs::path& entry : entriesStartingWith(folder, "")) {
            if (isModule(entry))
                addFile(entry, entry.lexically_relative(m_root));
            else if (isFolder(entry) && entry.filename() != "__pycache__")
                m_waiting.push_back(entry);
        }
    }

    void addFile(const fs::path& file, const std::string& name) {
        const std::string bytes = readFile(file, kMaxModuleBytes);
        m_code.files.push_back(file);
        m_code.content += fmt::format("{} {} {}\n{}", name.size(), name, bytes.size(), bytes);
        const auto isInWord = [](char c) { return isIdentifierCharacter(c) || (c & 0x80) != 0; };
        for (auto at = bytes.begin(); at != bytes.end() && file.extension() != ".so";) {
            const auto end = std::find_if_not(at, bytes.end(), isInWord);
            if (end != at)
                m_words.emplace(at, end);
            at = std::find_if(end, bytes.end(), isInWord);
        }
    }

    fs::path m_root;
    PythonCode m_code;
    std::set<std::string> m_words;
    std::vector<fs::path> m_waiting;
    std::set<fs::path> m_packages; ///< Links may lead in a circle.
};

} // namespace

fs::path pythonFileOf(const std::string& reference, const fs::path& folder) {
    return (folder / reference.substr(0, reference.rfind(':'))).lexically_normal();
}

PythonCode readPythonCode(const fs::path& script) {
    return CodeReader(script).read();
}

} // namespace kpad
