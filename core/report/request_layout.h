#pragma once

#include "core/analysis/reports.h"

namespace kpad {

/// A warp's request as lanes and the places that they lead to, for drawing.
struct RequestLayout {
    /// A sector that is touched, or a bank in one phase of the request.
    struct Slot {
        std::uint64_t number = 0;
        std::uint32_t usedBytes = 0; ///< Of a sector, a bit for each.
        unsigned words = 0;          ///< The distinct ones in a bank.
    };

    explicit RequestLayout(const analysis::WarpRequest& request);

    std::vector<Slot> places;
    std::array<std::size_t, engine::kWarpSize> placeOfLane{};
    std::string caption;
};

} // namespace kpad
