__global__ void blur(cudaTextureObject_t in, cudaSurfaceObject_t out) {
    surf2Dwrite(tex2D<float>(in, threadIdx.x, threadIdx.y), out, threadIdx.x * 4, threadIdx.y);
}
