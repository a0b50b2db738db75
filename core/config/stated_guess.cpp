#include "core/config/stated_guess.h"

#include "core/base/text.h"
#include "core/config/variables.h"

namespace kpad {
namespace {

// Past these a first run on the CPU engine would take many seconds.
constexpr double kMostElements = 1 << 24;
constexpr double kMostWork = 1 << 28;
constexpr double kMostRepeats = 4096;

class StatedGuess {
public:
    StatedGuess(Config& config, LaunchConfig& launch, const Kernel& kernel, const GuessedFields& guessed)
        : m_config(config), m_launch(launch), m_kernel(kernel), m_guessed(guessed) {}

    void apply() {
        for (std::size_t i = 0; i < m_kernel.stated.arguments.size(); ++i)
            read(m_kernel.parameters[i], m_kernel.stated.arguments[i]);
        const bool usesSizes = sizesAreUsable();
        for (const auto& [name, value] : m_scalars)
            if (usesSizes || value.kind == Number::Kind::Real || std::abs(value.real()) <= kMostRepeats)
                if (usesSizes || m_sizes.empty() || value.kind == Number::Kind::Real ||
                    m_launch.args.child(name)->kind == Value::Kind::Literal)
                    m_launch.args.put(name, Value::expression(value.text()));
        if (m_kernel.stated.sharedBytes != 0 && m_kernel.stated.sharedBytes <= 48 << 10 && isBlockStated())
            m_launch.shared = std::to_string(m_kernel.stated.sharedBytes);
        if (usesSizes)
            applySizes();
    }

private:
    void read(const Field& parameter, const StatedLaunch::Argument& stated) {
        const Value* given = m_launch.args.child(parameter.name);
        const std::string text = given ? given->text : "";
        if (parameter.kind == Field::Kind::Pointer && findNamed(m_config.buffers, text)) {
            const std::uint64_t size = parameter.target().size != 0 ? parameter.target().size : 4;
            m_counts[text] = stated.allocatedBytes / size;
        } else if (text == parameter.name && m_guessed.contains("vars." + text)) {
            m_sizes[text] = stated.value && stated.value->isWhole() && stated.value->real() > 0 &&
                                    fits(parameter.scalar, *stated.value)
                                ? stated.value->truncated()
                                : 0;
        } else if (given && parameter.kind == Field::Kind::Scalar && parameter.handleKind.empty() && stated.value &&
                   fits(parameter.scalar, *stated.value)) {
            m_scalars[parameter.name] = *stated.value;
        }
    }

    bool isBlockStated() const {
        return evaluated(m_launch.block) == static_cast<double>(volume(m_kernel.stated.block));
    }

    bool sizesAreUsable() const {
        if (m_sizes.empty() && !isBlockStated()) // Nothing would keep a guessed block inside the stated buffers.
            return false;
        const auto isKnown = [](const auto& entry) { return entry.second != 0; };
        double work = 1;
        for (const auto& size : m_sizes)
            work *= static_cast<double>(size.second);
        const bool buffersAreKnown = std::ranges::all_of(m_counts, isKnown);
        double elements =
            static_cast<double>(volume(m_kernel.stated.grid)) * static_cast<double>(volume(m_kernel.stated.block));
        for (const auto& [name, count] : m_counts)
            elements = std::max(elements, count != 0 ? static_cast<double>(count)
                                                     : evaluated(findNamed(m_config.buffers, name)->shape, true));
        // Guessed shapes suit any sizes only if each shape has them all, or they are those of a matrix product.
        const auto hasEverySize = [this](const BufferConfig& buffer) {
            return std::ranges::all_of(m_sizes, [&](const auto& size) { return contains(buffer.shape, size.first); });
        };
        const bool areAlike =
            std::ranges::all_of(m_sizes, [this](const auto& size) { return size.second == m_sizes.begin()->second; });
        const bool shapesSuit =
            buffersAreKnown || areAlike || std::ranges::all_of(m_config.buffers, hasEverySize) || isMatrixProduct();
        return !m_kernel.stated.arguments.empty() == !m_kernel.parameters.empty() &&
               std::ranges::all_of(m_sizes, isKnown) && shapesSuit && work <= kMostWork && elements <= kMostElements;
    }

    bool isMatrixProduct() const {
        return m_sizes.size() == 3 && m_counts.size() == 3 &&
               std::ranges::all_of(
                   m_sizes,
                   [](const auto& size) { return contains(std::array{"m", "n", "k"}, lowerCase(size.first)); }) &&
               std::ranges::all_of(m_counts, [](const auto& count) {
                   return contains(std::array{"a", "b", "c"}, lowerCase(count.first));
               });
    }

    /// The product of some expressions; zero if one cannot be evaluated.
    double evaluated(const std::vector<std::string>& factors, bool withStatedSizes = false) const {
        FieldReport report;
        Variables variables = evaluateVariables(m_config.vars, 0, report);
        for (const auto& [name, value] : withStatedSizes ? m_sizes : decltype(m_sizes)())
            variables[name] = Number::ofUnsigned(value);
        double product = 1;
        for (const std::string& factor : factors)
            product *= report.attempt("", [&] { product *= evaluate(factor, variables).real(); }) ? 1 : 0;
        return product;
    }

    /// A count as a product of sizes where it is one, so that the buffer follows them.
    std::vector<std::string> shapeFor(std::uint64_t count) const {
        const auto names = namesOf(m_config.vars);
        for (unsigned choice = 1; choice < 1U << std::min<std::size_t>(names.size(), 6); ++choice) {
            std::vector<std::string> shape;
            for (std::size_t i = 0; i < names.size(); ++i)
                if ((choice >> i & 1) != 0)
                    shape.push_back(names[i]);
            if (evaluated(shape) == static_cast<double>(count))
                return shape;
        }
        return {std::to_string(count)};
    }

    void applySizes() {
        for (const auto& [name, value] : m_sizes)
            findNamed(m_config.vars, name)->text = std::to_string(value);
        const Dim3& grid = m_kernel.stated.grid;

        // Without a size among the parameters, the data is as large as the grid.
        if (m_sizes.empty() && m_config.vars.size() == 1 && volume(grid) == grid[0] && isBlockStated() &&
            m_kernel.traits.dimensions == 1 && m_guessed.contains("vars." + m_config.vars[0].name))
            m_config.vars[0].text =
                std::to_string(std::max(volume(grid) * volume(m_kernel.stated.block), std::uint64_t{1}));
        bool buffersAreKnown = true;
        for (const auto& [name, count] : m_counts) {
            buffersAreKnown = buffersAreKnown && count != 0;
            if (BufferConfig& buffer = *findNamed(m_config.buffers, name);
                count != 0 && evaluated(buffer.shape) != static_cast<double>(count))
                buffer.shape = shapeFor(count);
        }
        if (volume(grid) == 0 || !isBlockStated() || !buffersAreKnown)
            return;
        m_launch.grid.resize(std::max<std::size_t>(m_launch.grid.size(), grid[2] > 1 ? 3 : grid[1] > 1 ? 2 : 1), "1");
        for (std::size_t axis = 0; axis < m_launch.grid.size(); ++axis)
            if (evaluated({m_launch.grid[axis]}) != grid.at(axis))
                m_launch.grid[axis] = std::to_string(grid.at(axis));
    }

    Config& m_config;
    LaunchConfig& m_launch;
    const Kernel& m_kernel;
    const GuessedFields& m_guessed;
    std::map<std::string, std::uint64_t> m_sizes;  ///< By var; zero if not stated.
    std::map<std::string, std::uint64_t> m_counts; ///< Elements, by buffer; zero if not stated.
    std::map<std::string, Number> m_scalars;
};

} // namespace

void applyStatedLaunch(Config& config, LaunchConfig& launch, const Kernel& kernel, const std::string& field,
                       GuessedFields& guessed) {
    const bool hadShared = !launch.shared.empty();
    StatedGuess(config, launch, kernel, guessed).apply();
    if (!hadShared && !launch.shared.empty())
        guessed.insert(field + ".shared");
}

} // namespace kpad
