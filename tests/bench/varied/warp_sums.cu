// Each warp sums its 32 elements with shuffles.
__global__ void warp_sums(const float* in, float* out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i];
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(~0u, value, offset);
    if (threadIdx.x % 32 == 0)
        out[i / 32] = value;
}
