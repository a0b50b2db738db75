// Right only while a block has eight threads.
__global__ void number(int* out) {
    int i = blockIdx.x * 8 + threadIdx.x;
    out[i] = i;
}
