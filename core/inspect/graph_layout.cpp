#include "core/inspect/graph_layout.h"

#include "core/base/text.h"

namespace kpad::inspect {
namespace {

using Node = GraphLayout::Node;
using Kind = GraphLayout::Edge::Kind;

constexpr std::size_t kMostLines = 5;
constexpr std::size_t kWidestLine = 34;
constexpr double kRowGap = 2.5;
constexpr double kColumnGap = 3;
constexpr double kLaneWidth = 1.5;

Node nodeOf(const Routine& routine, std::size_t index) {
    const BasicBlock& block = routine.blocks[index];
    Node node{.block = index, .lines = {index == 0 ? "entry" : ""}};
    std::map<const Origin*, std::size_t> votes;
    for (const Statement& statement : std::span(routine.statements).subspan(block.first, block.end - block.first)) {
        if (statement.isLabel()) {
            node.lines[0] = node.lines[0].empty() ? statement.text.substr(0, statement.text.size() - 1) : node.lines[0];
            continue;
        }
        node.lines.push_back(statement.text.size() > kWidestLine ? statement.text.substr(0, kWidestLine - 2) + ".."
                                                                 : statement.text);
        const std::size_t count = ++votes[statement.origin];
        if (statement.origin && !statement.origin->lines.empty() && (!node.origin || count > votes[node.origin]))
            node.origin = statement.origin;
    }
    if (node.origin)
        node.lines[0] += fmt::format("{}line {}", node.lines[0].empty() ? "" : ", ", node.origin->lines.back().line);
    if (contains(block.loops, index))
        node.lines[0] += ", loop";
    if (const std::size_t count = node.lines.size() - 1; count > kMostLines) {
        node.lines.erase(node.lines.begin() + 3, node.lines.end() - 2);
        node.lines.insert(node.lines.begin() + 3, fmt::format("... {} more", count - 4));
    }
    node.size = {static_cast<double>(std::ranges::max(node.lines, {}, &std::string::size).size()) + 2,
                 static_cast<double>(node.lines.size()) + 0.5};
    return node;
}

/// Each block goes one row below the lowest that leads to it, but for the edges that close a cycle.
std::vector<std::size_t> rowsOf(const std::vector<BasicBlock>& blocks) {
    std::vector<std::size_t> position(blocks.size());
    const std::vector<std::size_t> order = flowOrder(blocks);
    for (std::size_t i = 0; i < order.size(); ++i)
        position[order[i]] = i;
    std::vector<std::size_t> rows(blocks.size());
    for (const std::size_t block : order)
        for (const std::size_t successor : blocks[block].successors)
            if (position[successor] > position[block])
                rows[successor] = std::max(rows[successor], rows[block] + 1);
    return rows;
}

class Layouter {
public:
    explicit Layouter(const Routine& routine)
        : m_routine(routine), m_rowOf(rowsOf(routine.blocks)), m_nodeOf(routine.blocks.size()) {}

    GraphLayout layOut() {
        placeNodes();
        std::vector<std::pair<std::size_t, std::size_t>> edges;
        for (const Node& node : m_layout.nodes)
            for (const std::size_t successor : m_routine.blocks[node.block].successors)
                edges.emplace_back(node.block, successor);
        // Short edges take the inner lanes, so that nested ones do not cross.
        std::ranges::stable_sort(edges, {}, [&](const auto& edge) {
            return std::max(m_rowOf[edge.first], m_rowOf[edge.second]) -
                   std::min(m_rowOf[edge.first], m_rowOf[edge.second]);
        });
        for (const auto& [from, to] : edges)
            route(from, to);
        const double left = std::ranges::max(m_extents[0]) + 2;
        for (Node& node : m_layout.nodes)
            node.corner.x += left;
        for (GraphLayout::Edge& edge : m_layout.edges)
            for (GraphLayout::Point& point : edge.path)
                point.x += left;
        m_layout.size = {left + std::ranges::max(m_extents[1]) + 2, m_tops.back()};
        return std::move(m_layout);
    }

private:
    void placeNodes() {
        std::vector<std::vector<std::size_t>> rows(std::ranges::max(m_rowOf) + 1);
        for (std::size_t i = 0; i < m_routine.blocks.size(); ++i) {
            if (m_routine.blocks[i].isReachable) {
                m_nodeOf[i] = m_layout.nodes.size();
                rows[m_rowOf[i]].push_back(m_nodeOf[i]);
                m_layout.nodes.push_back(nodeOf(m_routine, i));
            }
        }
        m_tops = {kRowGap / 2};
        for (const auto& row : rows) {
            double width = -kColumnGap;
            double height = 0;
            for (const std::size_t node : row) {
                m_layout.nodes[node].corner = {width + kColumnGap, m_tops.back()};
                width += kColumnGap + m_layout.nodes[node].size.x;
                height = std::max(height, m_layout.nodes[node].size.y);
            }
            for (const std::size_t node : row)
                m_layout.nodes[node].corner.x -= width / 2;
            for (auto& side : m_extents)
                side.push_back(width / 2 + kLaneWidth);
            m_tops.push_back(m_tops.back() + height + kRowGap);
        }
    }

    /// An edge that skips rows runs beside them: down on the right, and up on the left.
    void route(std::size_t from, std::size_t to) {
        const Node& source = m_layout.nodes[m_nodeOf[from]];
        const Node& target = m_layout.nodes[m_nodeOf[to]];
        const bool goesBack = m_rowOf[to] <= m_rowOf[from];
        const bool isDirect = m_rowOf[to] == m_rowOf[from] + 1;
        const Kind kind = goesBack                                        ? Kind::Back
                          : m_routine.blocks[from].successors.size() == 1 ? Kind::Always
                          : to == from + 1                                ? Kind::NotTaken
                                                                          : Kind::Taken;
        const double shift = isDirect ? 0 : goesBack ? -2.5 : 2.5;
        const GraphLayout::Point start{source.corner.x + source.size.x / 2 + shift, source.corner.y + source.size.y};
        const GraphLayout::Point end{target.corner.x + target.size.x / 2 + shift, target.corner.y};
        const double below = m_tops[m_rowOf[from] + 1] - kRowGap * (isDirect ? 0.5 : 0.75);
        const double above = end.y - kRowGap * 0.3;
        if (isDirect) {
            m_layout.edges.push_back({kind, {start, {start.x, below}, {end.x, below}, end}});
            return;
        }
        const auto passed = goesBack
                                ? std::span(m_extents[0]).subspan(m_rowOf[to], m_rowOf[from] + 1 - m_rowOf[to])
                                : std::span(m_extents[1]).subspan(m_rowOf[from] + 1, m_rowOf[to] - m_rowOf[from] - 1);
        const double distance = std::ranges::max(passed) + kLaneWidth;
        std::ranges::fill(passed, distance);
        const double lane = goesBack ? -distance : distance;
        m_layout.edges.push_back({kind, {start, {start.x, below}, {lane, below}, {lane, above}, {end.x, above}, end}});
    }

    const Routine& m_routine;
    std::vector<std::size_t> m_rowOf;
    std::vector<std::size_t> m_nodeOf;
    std::vector<double> m_tops;
    std::array<std::vector<double>, 2> m_extents; ///< How far each row reaches to the left and to the right.
    GraphLayout m_layout;
};

} // namespace

GraphLayout layOutGraph(const Routine& routine) {
    return routine.blocks.empty() ? GraphLayout() : Layouter(routine).layOut();
}

} // namespace kpad::inspect
