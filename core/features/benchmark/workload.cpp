#include "core/features/benchmark/workload.h"

#include "core/config/variables.h"
#include "core/inspect/inspection.h"
#include "core/program/kernel_names.h"

namespace kpad {
namespace {

using Operands = std::array<std::size_t, 3>;

double numberOf(const Bound& bound, const std::string& text, const char* field) try {
    FieldReport unused;
    return evaluate(text, evaluateVariables(bound.config->vars, 0, unused)).real();
} catch (const Error& error) {
    throw badInput("bench.{}: {}", field, error.what());
}

bool isProduct(const Plan& plan, const Operands& operands) {
    const auto isMatrix = [&](std::size_t i) {
        return i < plan.buffers.size() && plan.buffers[i].form.shape.size() == 2 &&
               isFloating(plan.buffers[i].form.type) && sizeOf(plan.buffers[i].form.type) > 1;
    };
    if (!std::ranges::all_of(operands, isMatrix))
        return false;
    const auto shape = [&](std::size_t i) { return plan.buffers[operands.at(i)].form.shape; };
    return shape(0)[1] == shape(1)[0] && shape(2) == Shape{shape(0)[0], shape(1)[1]};
}

/// As [bench] names them, or else the only three matrices, in the order in which the launches take them.
std::optional<Operands> gemmOperands(const Bound& bound) {
    const Plan& plan = *bound.plan;
    Operands operands{};
    if (const Value& named = bound.config->bench.gemm; named.child("a") || named.child("b") || named.child("c")) {
        for (std::size_t i = 0; i < operands.size(); ++i) {
            const Value* name = named.child(std::string(1, "abc"[i]));
            operands.at(i) = static_cast<std::size_t>(
                std::ranges::find(plan.buffers, name ? name->text : "", &PlannedBuffer::name) - plan.buffers.begin());
        }
        if (!isProduct(plan, operands))
            throw badInput(
                "bench.gemm: a, b and c must name buffers of floats with the shapes [m, k], [k, n] and [m, n].");
        return operands;
    }
    std::vector<std::size_t> matrices;
    for (const PlannedLaunch& launch : plan.launches)
        for (const BufferUse& use : launch.parameters.uses)
            if (plan.buffers[use.buffer].form.shape.size() == 2 && !contains(matrices, use.buffer))
                matrices.push_back(use.buffer);
    std::ranges::stable_partition(matrices, [&](std::size_t i) { return !plan.buffers[i].isOutput; });
    if (matrices.size() != operands.size())
        return std::nullopt;
    std::ranges::copy(matrices, operands.begin());
    return isProduct(plan, operands) ? std::optional(operands) : std::nullopt;
}

/// Each buffer once if a launch reads it, and once more if it writes it.
double bytesOf(const Plan& plan, const PlannedLaunch& launch, const KernelTraits& traits) {
    std::set<std::pair<std::size_t, bool>> passes;
    for (const BufferUse& use : launch.parameters.uses) {
        const bool isWritten = traits.writtenPointers.contains(use.at);
        if (isWritten)
            passes.emplace(use.buffer, true);
        if (traits.readPointers.contains(use.at) || !isWritten)
            passes.emplace(use.buffer, false);
    }
    double bytes = 0;
    for (const auto& pass : passes)
        bytes += static_cast<double>(plan.buffers[pass.first].form.bytes());
    return bytes;
}

struct Arithmetic {
    double perThread = 0;
    bool isCountable = true; ///< No loop, call or tensor core hides how much there is.
    bool multipliesInLoop = false;
    bool isInDoubles = false;
};

Arithmetic arithmeticOf(const std::vector<const inspect::Routine*>& routines) {
    Arithmetic found;
    std::array<int, 2> widths{};
    for (const inspect::Routine* routine : routines) {
        for (const inspect::Statement& each : routine->statements) {
            const bool isPair = each.has("f16x2") || each.has("bf16x2");
            const bool isTensor = each.opcode().ends_with("mma");
            const bool isFloat = isPair || each.has("f32") || each.has("f64") || each.has("f16") || each.has("bf16");
            if (each.isLabel() || !isFloat ||
                !(isTensor || contains(std::array{"add", "sub", "mul", "div", "fma", "mad"}, each.opcode())))
                continue;
            const bool isFused = each.opcode() == "fma" || each.opcode() == "mad";
            const bool isInLoop = !routine->blocks[each.block].loops.empty();
            found.perThread += (isFused ? 2 : 1) * (isPair ? 2 : 1);
            found.isCountable = found.isCountable && !isInLoop && !isTensor && routine == routines.front();
            found.multipliesInLoop = found.multipliesInLoop || (isInLoop && (isFused || isTensor));
            ++widths.at(each.has("f64") ? 1 : 0);
        }
    }
    found.isInDoubles = widths[1] > widths[0];
    return found;
}

} // namespace

Work workOf(const Bound& bound) {
    const Plan& plan = *bound.plan;
    const auto ptx = std::make_shared<inspect::Inspection>(bound.program)->assembly(inspect::Language::Ptx);
    Work work{.bytesAreInferred = bound.config->bench.bytes.empty(),
              .flopsAreInferred = bound.config->bench.flops.empty()};
    Arithmetic all;
    for (const PlannedLaunch& launch : plan.launches) {
        const Arithmetic own = arithmeticOf(ptx->routinesOf(launch.symbol));
        work.bytes += bytesOf(plan, launch, findKernel(*bound.program, launch.symbol).traits);
        work.flops += own.perThread * static_cast<double>(volume(launch.shape.grid)) *
                      static_cast<double>(volume(launch.shape.block));
        work.isInDoubles = work.isInDoubles || own.isInDoubles;
        all.isCountable = all.isCountable && own.isCountable;
        all.multipliesInLoop = all.multipliesInLoop || own.multipliesInLoop;
    }
    work.flops = all.isCountable ? work.flops : 0;
    if (const auto gemm = gemmOperands(bound);
        gemm && (all.multipliesInLoop || !bound.config->bench.gemm.items.empty()))
        work.flops = 2.0 * static_cast<double>(plan.buffers[(*gemm)[2]].form.count()) *
                     static_cast<double>(plan.buffers[(*gemm)[0]].form.shape[1]);
    const auto steps = static_cast<double>(plan.stepCount);
    work.bytes = work.bytesAreInferred ? work.bytes * steps : numberOf(bound, bound.config->bench.bytes, "bytes");
    work.flops = work.flopsAreInferred ? work.flops * steps : numberOf(bound, bound.config->bench.flops, "flops");
    if (!(work.bytes >= 0 && work.flops >= 0 && std::isfinite(work.bytes + work.flops)))
        throw badInput("bench.bytes and bench.flops must be finite, and 0 or more.");
    return work;
}

Plan cublasPlan(const Bound& bound) {
    if (bound.device.isCpu())
        throw unavailable("cuBLAS needs a GPU.");
    const auto operands = gemmOperands(bound);
    if (!operands)
        throw badInput(
            R"(This does not look like a GEMM. Name its matrices: [bench] gemm = {{ a = "A", b = "B", c = "C" }}.)");
    GemmCall call;
    for (const auto& [name, factor] : {std::pair("alpha", &call.alpha), std::pair("beta", &call.beta)}) {
        const Value* given = bound.config->bench.gemm.child(name);
        given = given ? given : bound.config->launches.back().args.child(name);
        *factor = given ? numberOf(bound, given->text, "gemm") : *factor;
    }
    Plan plan = *bound.plan;
    PlannedLaunch launch{"cuBLAS", std::string(GemmCall::kSymbol)};
    for (std::size_t i = 0; i < operands->size(); ++i) {
        const ArrayForm& form = plan.buffers[operands->at(i)].form;
        call.matrices.at(i) = {0, static_cast<int>(form.shape[0]), static_cast<int>(form.shape[1]), form.type,
                               form.columnMajor};
        launch.parameters.uses.push_back({i * sizeof(GemmCall::Matrix), operands->at(i)});
    }
    launch.parameters.bytes.resize(sizeof call);
    storeAs(launch.parameters.bytes.data(), call);
    plan.launches = {launch};
    plan.wordsByStep.clear();
    plan.expectations.clear();
    return plan;
}

} // namespace kpad
