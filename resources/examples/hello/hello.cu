// Every thread says hello. On a GPU, blocks may print in any order.
__global__ void hello(int* greeted) {
    printf("Hello from thread %d of block %d\n", threadIdx.x, blockIdx.x);
    atomicAdd(greeted, 1);
}
