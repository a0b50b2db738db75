#include "core/inspect/assembly.h"

#include <algorithm>

namespace kpad::inspect {
namespace {

using Indices = std::vector<std::size_t>;
constexpr std::size_t kNone = SIZE_MAX;

void findBlocks(Routine& routine) {
    std::vector<Statement>& statements = routine.statements;
    std::vector<bool> isTarget(statements.size());
    for (const Statement& statement : statements)
        for (const std::size_t target : statement.targets)
            isTarget[target] = isTarget[target] || statement.flow == Statement::Flow::Branch;
    // A run of labels goes with the instruction after it.
    bool isWanted = false;
    for (std::size_t i = statements.size(); i-- > 0;) {
        isWanted = statements[i].isLabel() && (isWanted || isTarget[i]);
        isTarget[i] = isWanted && (i == 0 || !statements[i - 1].isLabel());
    }
    for (std::size_t i = 0; i < statements.size(); ++i) {
        if (i == 0 || isTarget[i] || statements[i - 1].flow != Statement::Flow::Next)
            routine.blocks.push_back({.first = i});
        routine.blocks.back().end = i + 1;
        statements[i].block = routine.blocks.size() - 1;
    }
    for (std::size_t i = 0; i < routine.blocks.size(); ++i) {
        Indices& successors = routine.blocks[i].successors;
        const Statement& last = statements[routine.blocks[i].end - 1];
        if ((last.flow == Statement::Flow::Next || last.isConditional) && i + 1 < routine.blocks.size())
            successors.push_back(i + 1);
        for (const std::size_t target : last.targets)
            if (last.flow == Statement::Flow::Branch && !contains(successors, statements[target].block))
                successors.push_back(statements[target].block);
    }
}

/// A jump to an earlier line need not be a loop: the compiler moves rare paths to the end, and they jump back. A loop
/// is an edge to a block that every path to the edge goes through.
void findLoops(std::vector<BasicBlock>& blocks, const Indices& order) {
    Indices rank(blocks.size(), kNone);
    std::vector<Indices> predecessors(blocks.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
        rank[order[i]] = i;
        blocks[order[i]].isReachable = true;
        for (const std::size_t successor : blocks[order[i]].successors)
            predecessors[successor].push_back(order[i]);
    }
    Indices dominator(blocks.size(), kNone);
    dominator[0] = 0;
    const auto commonDominator = [&](std::size_t a, std::size_t b) {
        while (a != b) {
            std::size_t& later = rank[a] > rank[b] ? a : b;
            later = dominator[later];
        }
        return a;
    };
    for (bool isChanged = true; std::exchange(isChanged, false);) {
        for (const std::size_t block : std::span(order).subspan(1)) {
            std::size_t common = kNone;
            for (const std::size_t predecessor : predecessors[block])
                if (dominator[predecessor] != kNone)
                    common = common == kNone ? predecessor : commonDominator(common, predecessor);
            isChanged = std::exchange(dominator[block], common) != common || isChanged;
        }
    }
    for (const std::size_t head : order) {
        Indices pending;
        std::ranges::copy_if(predecessors[head], std::back_inserter(pending), [&](std::size_t from) {
            return rank[from] >= rank[head] && commonDominator(from, head) == head;
        });
        if (!pending.empty())
            blocks[head].loops.push_back(head);
        while (!pending.empty()) {
            const std::size_t block = pending.back();
            pending.pop_back();
            if (Indices& loops = blocks[block].loops; loops.empty() || loops.back() != head) {
                loops.push_back(head);
                pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
            }
        }
    }
}

} // namespace

Indices flowOrder(const std::vector<BasicBlock>& blocks) {
    Indices order;
    std::vector<bool> isSeen(blocks.size());
    std::vector<std::pair<std::size_t, std::size_t>> path{{0, 0}};
    isSeen[0] = true;
    while (!path.empty()) {
        const std::size_t block = path.back().first;
        const std::size_t next = path.back().second++;
        if (next == blocks[block].successors.size()) {
            order.push_back(block);
            path.pop_back();
        } else if (const std::size_t successor = blocks[block].successors[next]; !isSeen[successor]) {
            isSeen[successor] = true;
            path.emplace_back(successor, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

void traceFlow(Routine& routine) {
    findBlocks(routine);
    if (!routine.blocks.empty())
        findLoops(routine.blocks, flowOrder(routine.blocks));
}

} // namespace kpad::inspect
