// Two jobs that take long enough to need a branch.
__device__ inline float heat(float v, int steps) {
    for (int k = 0; k < steps; ++k)
        v += 0.5f;
    return v;
}

__device__ inline float cool(float v, int steps) {
    for (int k = 0; k < steps; ++k)
        v *= 0.99f;
    return v;
}
