// A box blur of an RGB picture. Pixels beyond the edge repeat the edge.
template <int Radius>
__global__ void blur(const uchar3* in, uchar3* out, int2 size) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= size.x || y >= size.y)
        return;

    int r = 0, g = 0, b = 0;
    for (int dy = -Radius; dy <= Radius; ++dy) {
        for (int dx = -Radius; dx <= Radius; ++dx) {
            int sx = min(max(x + dx, 0), size.x - 1);
            int sy = min(max(y + dy, 0), size.y - 1);
            uchar3 pixel = in[sy * size.x + sx];
            r += pixel.x;
            g += pixel.y;
            b += pixel.z;
        }
    }
    constexpr int kArea = (2 * Radius + 1) * (2 * Radius + 1);
    out[y * size.x + x] = make_uchar3(r / kArea, g / kArea, b / kArea);
}
