#include "core/expression/expression.h"

#include "core/base/error.h"

#include <algorithm>
#include <numeric>

namespace kpad {
namespace {

using expression::Step;

/// SplitMix64's finaliser. Hashing the index makes each element independent of how the work is batched.
std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

class Machine {
public:
    Machine(std::size_t slots, std::size_t batch, std::uint64_t seed, bool perElement, const Arrays& arrays)
        : m_arrays(arrays), m_batch(batch), m_seed(seed), m_perElement(perElement), m_stack((slots + 2) * batch) {}

    std::span<const std::uint64_t> run(const std::vector<Step>& steps, std::uint64_t start, std::size_t count) {
        constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
        for (const Step& step : steps) {
            std::uint64_t* values = slot(step.slot);
            switch (step.kind) {
            case Step::Kind::Constant: std::fill_n(values, count, step.value); break;
            case Step::Kind::Index: std::iota(values, values + count, start); break;
            case Step::Kind::Load: load(step.value, values, start, count); break;
            case Step::Kind::Operate: step.apply(values, values + m_batch, values + 2 * m_batch, count); break;
            case Step::Kind::RefuseZero: refuseZero(values, start, count); break;
            case Step::Kind::BeginBranch: m_branches.push_back(&step); break;
            case Step::Kind::EndBranch: m_branches.pop_back(); break;
            case Step::Kind::Random:
                for (std::uint64_t i = 0, stream = scramble(scramble(m_seed) + step.value); i < count; ++i)
                    values[i] = scramble(stream + (start + i + 1) * kGoldenRatio);
                break;
            }
        }
        return {m_stack.data(), count};
    }

private:
    std::uint64_t* slot(std::size_t index) { return m_stack.data() + index * m_batch; }

    bool isEvaluated(std::size_t i) {
        return std::ranges::all_of(m_branches,
                                   [&](const Step* branch) { return slot(branch->slot)[i] == branch->value; });
    }

    void load(std::uint64_t number, std::uint64_t* values, std::uint64_t start, std::size_t count) {
        const auto& [name, array] = *std::next(m_arrays.begin(), static_cast<std::ptrdiff_t>(number));
        for (std::size_t i = 0, length = array.count(); i < count; ++i) {
            if (values[i] >= length && isEvaluated(i))
                throw badInput("At i = {} it reads {}[{}], which is not there.", start + i, name,
                               static_cast<std::int64_t>(values[i]));
            values[i] = values[i] < length ? loadElement(array.type, array.at(values[i])).bits : 0;
        }
    }

    void refuseZero(const std::uint64_t* divisors, std::uint64_t start, std::size_t count) {
        for (auto i = static_cast<std::size_t>(std::find(divisors, divisors + count, 0) - divisors); i < count; ++i) {
            if (divisors[i] == 0 && isEvaluated(i))
                throw badInput("The expression divides by zero{}.",
                               m_perElement ? fmt::format(" at i = {}", start + i) : "");
        }
    }

    const Arrays& m_arrays;
    std::size_t m_batch;
    std::uint64_t m_seed;
    bool m_perElement;
    std::vector<std::uint64_t> m_stack;
    std::vector<const Step*> m_branches;
};

} // namespace

void Expression::evaluate(std::uint64_t count, std::uint64_t seed, const Consumer& consume) const {
    const std::size_t batch = std::min<std::uint64_t>(count, 512);
    Machine machine(m_slots, batch, seed, m_scope == Scope::PerElement, m_arrays);
    for (std::uint64_t start = 0; start < count; start += batch)
        consume(start, machine.run(m_steps, start, std::min<std::uint64_t>(batch, count - start)));
}

Number Expression::value() const {
    Number result{m_kind};
    evaluate(1, 0, [&](std::uint64_t, std::span<const std::uint64_t> values) { result.bits = values.front(); });
    return result;
}

Number evaluate(std::string_view text, const Variables& variables) {
    return Expression(text, variables, Expression::Scope::Single).value();
}

std::uint64_t evaluateCount(std::string_view text, const Variables& variables, std::uint64_t least,
                            std::uint64_t most) {
    const Number value = evaluate(text, variables);
    if (!value.isWhole())
        throw badInput("{} is not a whole number.", value.text());
    if (value.real() < static_cast<double>(least))
        throw badInput("It is {}, and must be at least {}.", value.text(), least);
    if (value.truncated() > most)
        throw badInput("It is {}, and the limit is {}.", value.text(), most);
    return value.truncated();
}

} // namespace kpad
