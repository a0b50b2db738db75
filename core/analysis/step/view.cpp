#include "core/analysis/step/block_history.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad::analysis {
namespace {

using Row = StepView::Row;

/// A register's type says only how wide it is, unless it is a float's or a predicate's.
ptx::Type declaredType(const ptx::Function& function, const std::string& name) {
    for (const ptx::Variable& variable : function.variables)
        if (variable.space == ptx::Space::Register && name.starts_with(variable.name) &&
            (name == variable.name || (variable.registerCount != 0 && isDigit(name[variable.name.size()]))))
            return variable.type;
    return ptx::Type::B32;
}

class ViewMaker {
public:
    ViewMaker(const SourceObserver& observer, Block& block, const BlockHistory& history, unsigned warp)
        : m_source(observer.source()), m_debug(observer.subject().debug), m_block(block), m_history(history),
          m_warp(warp) {}

    std::string describeWarp(const Op& op, unsigned warp) const {
        const auto places = placesOf(m_block, op, warp);
        std::vector<std::string> parts;
        for (const WarpPlace& place : places) {
            constexpr std::array kStates{"at", "spinning at", "waiting at the barrier at", "waiting for the warp at"};
            const std::string line =
                m_source.line(m_source.site(m_block, place.frame, *place.op)).textFrom(m_source.line(0));
            parts.push_back(fmt::format(
                "{}{} {}",
                places.size() == 1 ? "" : countOf(static_cast<unsigned>(std::popcount(place.lanes)), "lane") + " ",
                kStates.at(static_cast<std::size_t>(place.wait)), line));
        }
        return places.empty() ? "exited" : join(parts, "; ");
    }

    /// Of the innermost call that is the user's own.
    std::vector<Row> variables(const WarpPlace& place) const {
        const auto chain = m_block.callChain(place.frame, *place.op);
        const auto own = std::ranges::find_if(
            chain, [&](const Block::Position& each) { return m_source.lineId(each.op->serial) != 0; });
        const Block::Position& position = own == chain.end() ? chain.back() : *own;
        std::vector<Row> rows;
        for (const SourceVariable& variable : m_debug.variables)
            if (variable.scope && variable.scope->holds(position.op->instruction->ptxLine) &&
                rows.size() < StepView::kMaxRows)
                addVariable(variable, position, rows);
        return rows;
    }

    std::vector<Row> registers(std::uint32_t frame) const {
        const Routine& routine = m_block.routineOf(frame);
        std::vector<std::pair<std::string, RegisterId>> written;
        std::ranges::copy_if(routine.namedRegisters, std::back_inserter(written), [&](const auto& each) {
            return m_history.registerAt(frame, each.second).lanes[m_warp] != 0;
        });
        std::ranges::stable_sort(written, std::greater(),
                                 [&](const auto& each) { return m_history.registerAt(frame, each.second).tick; });
        std::vector<Row> rows;
        for (const auto& [name, id] : std::span(written).first(std::min(written.size(), StepView::kMaxRows))) {
            const ptx::Type type = declaredType(*routine.function, name);
            const ElementType shown = type == ptx::Type::Pred  ? ElementType::Bool
                                      : type == ptx::Type::F32 ? ElementType::F32
                                      : type == ptx::Type::F64 ? ElementType::F64
                                      : sizeOf(type) == 8      ? ElementType::I64
                                      : sizeOf(type) == 2      ? ElementType::I16
                                                               : ElementType::I32;
            rows.push_back(registerRow(name, frame, id, shown, shown == ElementType::I64));
        }
        return rows;
    }

    std::vector<StepView::SharedArray> shared() const {
        std::vector<StepView::SharedArray> all;
        for (const NamedArray& array : m_source.arrays()) {
            if (array.window != Window::Shared || array.type.size == 0)
                continue;
            const Field* element = &array.type;
            std::uint64_t columns = 1;
            unsigned rank = 0;
            for (; element->kind == Field::Kind::Array; element = &element->target(), ++rank)
                columns = element->arrayLength();
            const ElementType type =
                element->uniformScalar().value_or(array.type.size % 4 == 0 ? ElementType::I32 : ElementType::U8);
            const std::uint64_t size = sizeOf(type);
            const bool isFlat = rank < 2 || element->size != size;
            const std::uint64_t count = std::min<std::uint64_t>(array.type.size / size, StepView::kMaxSharedElements);
            auto& shown = all.emplace_back(StepView::SharedArray{
                array.name, isFlat ? std::clamp<std::uint64_t>(count, 1, kWarpSize) : columns, isFlat});
            for (std::uint64_t offset = array.start - startOf(Window::Shared) - kSharedStart;
                 shown.values.size() < count; offset += size)
                shown.values.push_back(
                    m_history.hasShared(offset) ? formatElement(type, &m_block.sharedMemory()[offset]) : "");
        }
        return all;
    }

private:
    /// A pointer is shown as the element that it points at.
    std::string format(ElementType type, const std::byte* bytes, bool mayPoint) const {
        const auto address = mayPoint ? loadAs<std::uint64_t>(bytes) : 0;
        if (const auto [array, offset] =
                address < kSlotSize ? KernelSource::Element() : m_source.find(m_block, address);
            array)
            return fmt::format("&{}", array->elementAt(offset));
        return formatElement(type, bytes);
    }

    Row registerRow(const std::string& name, std::uint32_t frame, RegisterId id, ElementType type,
                    bool mayPoint) const {
        Row row{name};
        RegisterFile& file = m_block.frame(frame).registers;
        for (const unsigned lane : BitsOf(m_history.registerAt(frame, id).lanes[m_warp])) {
            std::uint64_t bits = file.valueAt(file[id], m_warp * kWarpSize + lane);
            bits = type == ElementType::Bool ? ((bits & 0xff) != 0 ? 1 : 0) : bits;
            row.values[lane] = format(type, reinterpret_cast<const std::byte*>(&bits), mayPoint);
        }
        return row;
    }

    void addVariable(const SourceVariable& variable, const Block::Position& position, std::vector<Row>& rows) const {
        constexpr std::size_t kMostMembers = 64;
        const Routine& routine = m_block.routineOf(position.frame);
        const auto place = std::ranges::find_if(
            variable.places, [&](const auto& each) { return each.range.holds(position.op->instruction->ptxLine); });
        const auto scalars = variable.type.scalars(kMostMembers);
        // A variable has a register for each assignment, and lanes that took different ways hold it in different ones.
        Row latest{variable.name};
        std::array<std::uint64_t, kWarpSize> ticks{};
        for (const SourceVariable::Place& each : variable.places) {
            const auto id = routine.namedRegisters.find(each.name);
            if (id == routine.namedRegisters.end() || scalars.size() != 1)
                continue;
            const BlockHistory::Write& write = m_history.registerAt(position.frame, id->second);
            const Row row = registerRow({}, position.frame, id->second, scalars[0].type,
                                        variable.type.kind == Field::Kind::Pointer);
            for (const unsigned lane : BitsOf(write.lanes[m_warp]))
                if (const std::uint64_t tick = write.laneTicks[m_warp * kWarpSize + lane]; tick > ticks[lane])
                    std::tie(ticks[lane], latest.values[lane]) = std::tie(tick, row.values[lane]);
        }
        const auto depot = std::ranges::find_if(routine.variables, [&](const auto& each) {
            return place != variable.places.end() && each.first->name == place->name &&
                   each.first->space == ptx::Space::Local;
        });
        if (depot == routine.variables.end()) {
            rows.push_back(latest);
            return;
        }
        for (const RecordField& scalar : scalars) {
            Row& row = rows.emplace_back(
                Row{variable.name + (scalar.name.empty() || scalar.name.starts_with('[') ? "" : ".") + scalar.name});
            const std::uint64_t offset =
                m_block.frame(position.frame).stackBase + depot->second + place->offset + scalar.offset;
            for (const unsigned lane : BitsOf(m_block.shape().all[m_warp]))
                if (m_history.hasLocal(m_warp * kWarpSize + lane, offset))
                    row.values[lane] = format(scalar.type, m_block.localMemory(m_warp * kWarpSize + lane) + offset,
                                              scalar.type == ElementType::U64);
        }
    }

    const KernelSource& m_source;
    const DebugMap& m_debug;
    Block& m_block;
    const BlockHistory& m_history;
    unsigned m_warp;
};

} // namespace

StepView viewOf(const SourceObserver& observer, Block& block, const Op& op, const BlockHistory& history,
                unsigned warp) {
    const ViewMaker maker(observer, block, history, warp);
    StepView view{
        .kernel = block.routineOf(0).name, .block = block.place().index, .warp = warp, .shared = maker.shared()};
    if (observer.launchesPerStep() > 1)
        view.kernel += fmt::format(" · launch {}", observer.launchInStep());
    if (observer.subject().stepCount > 1)
        view.kernel += fmt::format(" · step {}", observer.step());
    for (const unsigned each : BitsOf(block.shape().all.warps()))
        view.warps.push_back(maker.describeWarp(op, each));
    for (const unsigned lane : BitsOf(block.shape().all[warp]))
        view.threads.push_back(block.shape().threadIndex(warp * kWarpSize + lane));
    if (const auto places = placesOf(block, op, warp); !places.empty()) {
        const WarpPlace& place = places.front();
        view.activeLanes = place.lanes;
        view.place = observer.source().line(observer.source().site(block, place.frame, *place.op));
        view.ptxLine = place.op->instruction->ptxLine;
        view.variables = maker.variables(place);
        view.registers = maker.registers(place.frame);
    }
    return view;
}

} // namespace kpad::analysis
