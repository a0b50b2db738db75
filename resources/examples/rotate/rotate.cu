// Turns a picture about its centre. The texture blends neighbouring texels, and mirrors what lies beyond the edge.
__global__ void rotate(cudaTextureObject_t picture, cudaSurfaceObject_t turned, int w, int h, float angle)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h)
        return;
    float u = (x + 0.5f) / w - 0.5f;
    float v = (y + 0.5f) / h - 0.5f;
    float value = tex2D<float>(picture, u * cosf(angle) - v * sinf(angle) + 0.5f, u * sinf(angle) + v * cosf(angle) + 0.5f);
    surf2Dwrite(value, turned, x * sizeof(float), y);
}
