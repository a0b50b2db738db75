#pragma once

#include "app/gui/outputs/buffer_view.h"

#include <QImage>

namespace kpad::gui {

enum class Colouring : std::uint8_t { Automatic, Heat, Grey };

/// A patch turned into pixels, one for each element that was fetched.
struct Picture {
    Patch patch;
    QImage image;
    double low = 0; ///< The values at the ends of the colour scale.
    double high = 1;

    /// Waits for the supervisor. All the frames of a loop get the same scale.
    static Picture render(const BufferChoice& choice, const Plane& plane, const PlaneWindow& window,
                          Colouring colouring);
};

/// The colour at `share`, from 0 to 1, along a scale whose lightness rises evenly.
QRgb scaleColour(Colouring colouring, double share);

} // namespace kpad::gui
