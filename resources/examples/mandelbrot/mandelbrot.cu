// Counts the steps until each point escapes.
// Edit and save, or change a var in the form.
__global__ void mandelbrot(unsigned char* steps,
                           int w, int h, int limit,
                           float2 centre, float span) {
    int px = blockIdx.x * blockDim.x + threadIdx.x;
    int py = blockIdx.y * blockDim.y + threadIdx.y;
    if (px >= w || py >= h)
        return;

    float pixel = span / w;
    float cx = centre.x + (px - w / 2) * pixel;
    float cy = centre.y + (py - h / 2) * pixel;
    float x = 0.0f, y = 0.0f;
    int n = 0;
    while (n < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        ++n;
    }
    steps[py * w + px] = n;
}
