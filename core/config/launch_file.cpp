#include "core/config/launch_file.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/config/toml_editor.h"
#include "core/platform/host.h"
#include "core/platform/text_file.h"

#include <algorithm>

namespace kpad {
namespace {

using Kind = Value::Kind;

/// Carries the differences between two trees of known keys into a text that may hold more.
class Updater {
public:
    explicit Updater(const std::string& text) : m_editor(text) {}

    const std::string& text() const { return m_editor.text(); }

    void update(const ValuePath& path, const Value& before, const Value& after) {
        if (before == after)
            return;
        const Value* written = m_editor.root().find(path);
        const bool sameKind = written && !before.isScalar() && before.kind == after.kind && written->kind == after.kind;
        if (path == ValuePath{"launch"})
            updateLaunches(before, after);
        else if (sameKind && (after.kind == Kind::Table || before.items.size() == after.items.size()))
            updateItems(path, before, after);
        else
            m_editor.set(path, after);
    }

    void add(const ValuePath& path, const Value& value) {
        const bool isLaunch = path.size() == 2 && path[0] == "launch";
        const bool holdsSections =
            path.size() == 1 && (path[0] == "buffers" || path[0] == "expect" || path[0] == "launch");
        const bool isSection = isLaunch || (path.size() == 1 && !value.isScalar()) ||
                               (path.size() == 2 && (path[0] == "buffers" || path[0] == "expect"));
        if (!isSection) {
            m_editor.set(path, value);
            return;
        }
        if (!holdsSections && !m_editor.root().find(path))
            m_editor.addSection(path, isLaunch);
        for (std::size_t i = 0; i < value.items.size(); ++i)
            add(pathTo(path, value.keyOf(i)), value.items[i]);
    }

private:
    void updateItems(const ValuePath& path, const Value& before, const Value& after) {
        for (std::size_t i = before.items.size(); i-- > 0;)
            if (!after.child(before.keyOf(i)))
                remove(pathTo(path, before.keyOf(i)), before.items[i]);
        for (std::size_t i = 0; i < after.items.size(); ++i) {
            if (const Value* old = before.child(after.keyOf(i)))
                update(pathTo(path, after.keyOf(i)), *old, after.items[i]);
            else
                add(pathTo(path, after.keyOf(i)), after.items[i]);
        }
    }

    void remove(const ValuePath& path, const Value& known) {
        // A section that has lost its last known key may still hold the user's own.
        const Value* written = m_editor.root().find(path);
        if (path.size() == 1 && known.kind == Kind::Table && written && written->items.size() > known.items.size())
            updateItems(path, known, {});
        else
            m_editor.erase(path);
    }

    /// When one launch has gone from the middle, the comments of the later ones must stay with them.
    void updateLaunches(Value before, const Value& after) {
        if (before.items.size() == after.items.size() + 1) {
            const auto gone = std::ranges::mismatch(before.items, after.items).in1;
            m_editor.erase({"launch", std::to_string(gone - before.items.begin())});
            before.items.erase(gone);
        }
        updateItems({"launch"}, before, after);
    }

    TomlEditor m_editor;
};

Error namingFile(const fs::path& path, const Error& error) {
    return badInput("{}: {}", path.filename().string(), error.what());
}

/// STEM with the ending as an existing file spells it, or else as given.
fs::path withEnding(const fs::path& stem, std::string_view ending) {
    fs::path plain = stem.string().append(ending);
    if (isFile(plain) || stem.is_relative())
        return plain;
    const std::string name = stem.filename().string();
    for (const fs::path& entry : entriesStartingWith(stem.parent_path(), name))
        if (lowerCase(entry.filename().string().substr(name.size())) == ending && isFile(entry))
            return entry;
    return plain;
}

} // namespace

bool isLaunchFile(const fs::path& path) {
    return lowerCase(path.string()).ends_with(kLaunchFileSuffix);
}

fs::path launchFileFor(const fs::path& source) {
    return withEnding(fs::path(source).replace_extension(), kLaunchFileSuffix);
}

fs::path sourceFor(const fs::path& launchFile, const Config& config) {
    if (!config.source.empty())
        return (launchFile.parent_path() / config.source).lexically_normal();
    const fs::path stem = fs::path(launchFile).replace_extension().replace_extension();
    const fs::path cuda = withEnding(stem, ".cu");
    const fs::path ptx = withEnding(stem, ".ptx");
    return !isFile(cuda) && isFile(ptx) ? ptx : cuda;
}

Config parseLaunchText(std::string_view text, std::vector<Problem>* unknownKeys) {
    return configFrom(TomlLayout(text).root, unknownKeys);
}

Config readLaunchFile(const fs::path& path, std::vector<Problem>* unknownKeys) {
    const TextFile file = readTextFile(path);
    try {
        return parseLaunchText(file.text, unknownKeys);
    } catch (const Error& error) {
        throw namingFile(path, error);
    }
}

std::string updatedLaunchText(const std::string& text, const Config& config) {
    const Value written = TomlLayout(text).root;
    const Value after = treeOf(config);
    Value before = treeOf(configFrom(written));
    if (!written.child("format"))
        before.erase({"format"});
    Updater updater(text);
    updater.update({}, before, after);
    if (treeOf(parseLaunchText(updater.text())) != after)
        throw badInput("It is laid out in a way that the form cannot edit safely. Edit it as text.");
    return updater.text();
}

void saveLaunchFile(const fs::path& path, const Config& config) {
    const TextFile old = isFile(path) ? readTextFile(path) : TextFile{};
    std::string text;
    try {
        text = updatedLaunchText(old.text, config);
    } catch (const Error& error) {
        throw namingFile(path, error);
    }
    if (text != old.text)
        writeFileAtomically(followLinks(path), encodeText(text, old.format));
}

} // namespace kpad
