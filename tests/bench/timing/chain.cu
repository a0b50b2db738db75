// The second takes 3% more steps than the first, each of which waits for the one before.
template <int Steps>
__device__ void chain(float* x) {
    float value = x[threadIdx.x];
#pragma unroll 10
    for (int i = 0; i < Steps; ++i)
        value = value * 0.5f + 1;
    x[threadIdx.x] = value;
}

__global__ void shorter(float* x) { chain<50000>(x); }
__global__ void longer(float* x) { chain<51500>(x); }
