#include "core/config/follow_signature.h"

#include "core/base/text.h"
#include "core/config/arguments.h"
#include "core/expression/expression.h"
#include "core/program/kernel_names.h"

#include <fmt/format.h>

namespace kpad {
namespace {

const Kernel* soleKernel(const Program* program, const std::string& name) {
    const auto matches = program ? kernelsCalled(*program, name) : std::vector<const Kernel*>();
    return matches.size() == 1 ? matches.front() : nullptr;
}

/// The kernel that has taken the place of `old`: the only one, or the only new one.
const Kernel* successorOf(const Kernel& old, const Program& previous, const Program& program) {
    if (const Kernel* same = findNamed(program.kernels, old.name))
        return same;
    std::vector<const Kernel*> candidates;
    for (const Kernel& kernel : program.kernels)
        if (!findNamed(previous.kernels, kernel.name))
            candidates.push_back(&kernel);
    return candidates.size() == 1 ? candidates.front() : nullptr;
}

/// Positions shift when a signature changes, so values are then kept by name.
void nameByPosition(Value& values, const std::vector<Field>& fields) {
    Value named{.name = values.name};
    for (std::size_t i = 0; i < values.items.size(); ++i)
        named.put(i < fields.size() ? fields[i].name : fmt::format("arg{}", i), values.items[i]);
    values = std::move(named);
}

class Follower {
public:
    Follower(LaunchConfig& launch, std::vector<std::string>& notes) : m_launch(launch), m_notes(notes) {}

    void follow(Value& values, const ValuePath& path, const std::vector<Field>& before,
                const std::vector<Field>& after) {
        if (values.kind == Value::Kind::Array) {
            const bool unchanged = before.empty() || namesOf(before) == namesOf(after);
            if (unchanged && values.items.size() == after.size())
                return;
            nameByPosition(values, before.empty() ? after : before);
        }
        carryRenames(values, before, after);
        for (const Field& field : after)
            if (!values.child(field.name))
                bringBack(values, path, field.name);
        for (const Value& value : std::vector(values.items)) {
            const Field* old = findNamed(before, value.name);
            const Field* now = findNamed(after, value.name);
            if (old && (!now || old->kind != now->kind))
                hostRanges(values, path, value, now != nullptr);
            else if (now && now->kind == Field::Kind::Struct && !value.isScalar())
                follow(values.put(value.name, value), pathTo(path, value.name),
                       old ? old->children : std::vector<Field>(), now->children);
        }
    }

private:
    /// A member of a struct waits under a flat key such as "size.x".
    static std::string unusedKey(const ValuePath& path, const std::string& name) {
        return join(pathTo(path, name), ".");
    }

    /// A new name in the place of a lost one, with the same type, is taken for a rename.
    void carryRenames(Value& values, const std::vector<Field>& before, const std::vector<Field>& after) {
        for (std::size_t i = 0; before.size() == after.size() && i < after.size(); ++i) {
            Value* value = findNamed(values.items, before[i].name);
            const bool renamed = !findNamed(after, before[i].name) && !findNamed(before, after[i].name) &&
                                 before[i].typeName == after[i].typeName;
            if (value && renamed && !values.child(after[i].name)) {
                value->name = after[i].name;
                m_notes.push_back(fmt::format("{} has taken over the value of {}.", after[i].name, before[i].name));
            }
        }
    }

    void hostRanges(Value& values, const ValuePath& path, const Value& value, bool changedType) {
        const std::string key = unusedKey(path, value.name);
        m_launch.unusedArgs.put(key, value);
        values.erase({value.name});
        m_notes.push_back(fmt::format("{} {}; its value is kept in unused_args.", key,
                                      changedType ? "has changed its type" : "is no parameter now"));
    }

    void bringBack(Value& values, const ValuePath& path, const std::string& name) {
        const std::string key = unusedKey(path, name);
        if (const Value* kept = m_launch.unusedArgs.child(key)) {
            values.put(name, *kept);
            m_launch.unusedArgs.erase({key});
        }
    }

    LaunchConfig& m_launch;
    std::vector<std::string>& m_notes;
};

/// A grid and block with other dimensions than the kernel reads were meant for another kernel.
void dropUnsuitableShape(LaunchConfig& launch, const Kernel& kernel, std::vector<std::string>& notes) {
    if (launch.grid.empty() || std::max(launch.grid.size(), launch.block.size()) == kernel.traits.dimensions)
        return;
    notes.push_back(fmt::format("{} is {}-D, so its grid and block are guessed anew. They were {} and {}.", kernel.name,
                                kernel.traits.dimensions, join(launch.grid, ", "), join(launch.block, ", ")));
    launch.grid.clear();
    launch.block.clear();
}

bool mentions(const Value& value, const std::string& name) {
    return namesIn(value.text).contains(name) ||
           std::ranges::any_of(value.items, [&](const Value& item) { return mentions(item, name); });
}

void dropUnusedGuesses(Config& config, GuessedFields& guessed) {
    Config users{.symbols = config.symbols, .launches = config.launches, .loop = config.loop};
    for (LaunchConfig& launch : users.launches)
        launch = {.args = launch.args};
    std::erase_if(config.buffers, [&, tree = treeOf(users)](const BufferConfig& buffer) {
        const std::string key = "buffers." + buffer.name;
        return guessed.contains(key + ".shape") && guessed.contains(key + ".fill") && !mentions(tree, buffer.name) &&
               !findNamed(config.expectations, buffer.name);
    });
}

} // namespace

void guessConfig(Config& config, const Program& program, GuessedFields& guessed) {
    if (config.launches.empty())
        config.launches.push_back({.kernel = !program.kernels.empty()    ? program.kernels.front().name
                                             : program.templates.empty() ? ""
                                                                         : program.templates.front().name});
    for (std::size_t i = 0; i < config.launches.size(); ++i) {
        // A misspelt argument is for binding to report; a guess would take the place of what was meant.
        const Kernel* kernel = soleKernel(&program, config.launches[i].kernel);
        const auto isKnown = [&](const Value& argument) {
            return argument.name.empty() || findNamed(kernel->parameters, argument.name);
        };
        if (kernel && std::ranges::all_of(config.launches[i].args.items, isKnown))
            guessLaunch(config, i, *kernel, guessed);
    }
}

std::vector<std::string> followSignatures(Config& config, const Program* previous, const Program& program,
                                          GuessedFields& guessed) {
    std::vector<std::string> notes;
    for (LaunchConfig& launch : config.launches) {
        const Kernel* old = soleKernel(previous, launch.kernel);
        const Kernel* kernel = soleKernel(&program, launch.kernel);
        if (!kernel && old) {
            kernel = successorOf(*old, *previous, program);
            if (kernel && kernel->name != old->name)
                notes.push_back(fmt::format("The launch of {} now runs {}.", old->name, kernel->name));
        }
        if (!kernel && launch.kernel.empty() && !program.kernels.empty())
            kernel = &program.kernels.front();
        if (!kernel)
            continue;
        if (soleKernel(&program, launch.kernel) != kernel)
            launch.kernel = kernel->name;
        const bool wasJustPicked = launch.args.items.empty() && !launch.unusedArgs.items.empty();
        if (wasJustPicked || (old && old->traits.dimensions != kernel->traits.dimensions))
            dropUnsuitableShape(launch, *kernel, notes);
        Follower(launch, notes)
            .follow(launch.args, {}, old ? old->parameters : std::vector<Field>(), kernel->parameters);
    }
    guessConfig(config, program, guessed);
    if (!notes.empty())
        dropUnusedGuesses(config, guessed);
    return notes;
}

} // namespace kpad
