// Prints the median microseconds of saxpy over N elements, by events behind a gate. It shares no code with Kernelpad.
#include "saxpy.cu"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void hold(const volatile int* released) {
    while (*released == 0) {
    }
}

int main(int, char** argv) {
    const int n = std::atoi(argv[1]);
    int cacheBytes = 0;
    float *x, *y, *start;
    char* filler;
    int* released;
    cudaStream_t stream;
    cudaEvent_t before, after;
    cudaDeviceGetAttribute(&cacheBytes, cudaDevAttrL2CacheSize, 0);
    for (float** buffer : {&x, &y, &start}) {
        cudaMalloc(buffer, n * sizeof(float));
        cudaMemset(*buffer, 0, n * sizeof(float));
    }
    cudaMalloc(&filler, cacheBytes);
    cudaHostAlloc(&released, sizeof(int), cudaHostAllocMapped);
    cudaStreamCreate(&stream);
    cudaEventCreate(&before);
    cudaEventCreate(&after);
    std::vector<float> times;
    for (int sample = -100; sample < 1000; ++sample) {
        *static_cast<volatile int*>(released) = sample < 0;
        cudaMemcpyAsync(y, start, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
        cudaMemsetAsync(filler, 0, cacheBytes, stream);
        hold<<<1, 1, 0, stream>>>(released);
        cudaEventRecord(before, stream);
        saxpy<<<(n + 255) / 256, 256, 0, stream>>>(n, 2, x, y);
        cudaEventRecord(after, stream);
        *static_cast<volatile int*>(released) = 1;
        if (cudaStreamSynchronize(stream) != cudaSuccess)
            return 1;
        if (sample >= 0)
            cudaEventElapsedTime(&times.emplace_back(), before, after);
    }
    std::sort(times.begin(), times.end());
    std::printf("%f\n", 1000 * times[times.size() / 2]);
}
