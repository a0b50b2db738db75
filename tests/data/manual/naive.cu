__global__ void sum(const float* in, float* out) {
    atomicAdd(out, in[threadIdx.x]);
}
