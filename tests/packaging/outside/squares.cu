__global__ void squares(int* out, int n, int collide) {
    int i = threadIdx.x;
    if (i < n)
        out[collide ? 0 : i] = i * i;
    if (i == 0)
        printf("n is %d\n", n);
}
