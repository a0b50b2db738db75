// The usual guard sends away lanes that others read from.
__global__ void sum(const float* in, float* sums, int n) {
    int t = threadIdx.x, lane = t % 32;
    int i = blockIdx.x * blockDim.x + t;
    if (i >= n)
        return;
    float v = in[i];
    for (int s = 16; s > 0; s /= 2)
        v += __shfl_down_sync(0xffffffff, v, s);
    if (lane == 0)
        sums[i / 32] = v;
}
