#pragma once

#include "core/inspect/assembly.h"

namespace kpad::inspect {

/// A routine's control flow, laid out downwards. Lengths are in characters across and in lines down.
struct GraphLayout {
    struct Point {
        double x = 0;
        double y = 0;
    };

    struct Node {
        std::size_t block = 0;
        std::vector<std::string> lines; ///< A title, and as many instructions as are worth showing.
        const Origin* origin = nullptr; ///< That of most of its instructions.
        Point corner;
        Point size;
    };

    struct Edge {
        enum class Kind : std::uint8_t { Always, Taken, NotTaken, Back };

        Kind kind = Kind::Always;
        std::vector<Point> path;
    };

    std::vector<Node> nodes;
    std::vector<Edge> edges;
    Point size;
};

GraphLayout layOutGraph(const Routine& routine);

} // namespace kpad::inspect
