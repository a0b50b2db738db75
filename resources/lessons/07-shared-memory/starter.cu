constexpr int BLOCK = 128;

// in has n + 4 elements, and out has n.
__global__ void window(const float* in, float* out,
                       int n) {
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    if (i < n) {
        float sum = 0.0f;
        for (int k = 0; k < 5; ++k)
            sum += in[i + k];
        out[i] = sum;
    }
}
