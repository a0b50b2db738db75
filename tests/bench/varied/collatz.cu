// The steps that each number takes to reach 1. Neighbouring threads leave the loop at very different times.
__global__ void collatz(unsigned* out)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned steps = 0;
    for (unsigned long long value = i + 1; value != 1; ++steps)
        value = value % 2 ? 3 * value + 1 : value / 2;
    out[i] = steps;
}
