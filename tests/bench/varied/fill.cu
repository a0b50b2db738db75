// Does nothing, so that a run takes as long as filling its buffer.
__global__ void fill(float* x) {}
