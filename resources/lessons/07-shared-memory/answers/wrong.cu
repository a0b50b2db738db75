// Has no barrier, and is right only by luck.
constexpr int BLOCK = 128;

// in has n + 4 elements, and out has n.
__global__ void window(const float* in, float* out,
                       int n) {
    __shared__ float tile[BLOCK + 4];
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    if (i < n + 4)
        tile[t] = in[i];
    if (t < 4 && i + BLOCK < n + 4)
        tile[t + BLOCK] = in[i + BLOCK];
    if (i < n) {
        float sum = 0.0f;
        for (int k = 0; k < 5; ++k)
            sum += tile[t + k];
        out[i] = sum;
    }
}
