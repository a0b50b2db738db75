// Each warp leaves one sum.
__global__ void sum(const float* in, float* sums, int n) {
    __shared__ float part[128];
    int t = threadIdx.x, lane = t % 32;
    int i = blockIdx.x * blockDim.x + t;
    float v = i < n ? in[i] : 0.0f;
    for (int s = 16; s > 0; s /= 2) {
        part[t] = v;
        __syncwarp();
        if (lane < s)
            v += part[t + s];
        __syncwarp();
    }
    if (lane == 0 && i < n)
        sums[i / 32] = v;
}
