// The fat binaries here are of this file, by CUDA 13.0's nvcc -fatbin -arch=compute_75 and, in turn,
// --compress-mode=none (plain), speed (lz4) and size (zstd).
extern "C" {
__device__ int answer = 42;
__global__ void twice(int* values) { values[threadIdx.x] *= answer / 21; }
}
