// A mixture of the maths library's commonest functions.
__global__ void activation(const float* in, float* out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i];
    out[i] = tanhf(x) + __logf(1.0f + expf(x)) + __sinf(x);
}
