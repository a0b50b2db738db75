__global__ void number(int* out) {
    int i = 0; // Every thread takes itself for the first.
    out[i] = i;
}
