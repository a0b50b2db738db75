// One step of heat spreading through a plate with insulated edges. The launch
// file repeats it and swaps the two buffers; the image view plays the steps.
__global__ void diffuse(const float* now, float* next, int n, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;

    float here = now[y * n + x];
    float around = now[y * n + max(x - 1, 0)] + now[y * n + min(x + 1, n - 1)]
                 + now[max(y - 1, 0) * n + x] + now[min(y + 1, n - 1) * n + x];
    next[y * n + x] = here + rate * (around - 4.0f * here);
}
