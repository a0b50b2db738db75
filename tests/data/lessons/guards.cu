#define KERNEL __global__ void twice(const float* x, float* y, int n)
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

//// right: a grid-stride loop
KERNEL { for (size_t i = INDEX; i < n; i += gridDim.x * blockDim.x) y[i] = x[i] + x[i]; }

//// right: vector loads with a tail
KERNEL {
    int i = INDEX;
    if (4 * i + 3 < n) {
        float4 v = ((const float4*)x)[i];
        ((float4*)y)[i] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
    } else {
        for (int k = 4 * i; k < n; ++k) y[k] = 2 * x[k];
    }
}

//// wrong: spare threads repeat the last element => Elements written: 1024
KERNEL { int i = min((int)INDEX, n - 1); y[i] = 2 * x[i]; }

//// wrong: only the store is guarded => x[1000]
KERNEL { int i = INDEX; float v = x[i]; if (i < n) y[i] = 2 * v; }

//// wrong: a fixed size => n = 1
KERNEL { int i = INDEX; if (i < (n == 1024 ? 1024 : 1000)) y[i] = 2 * x[i]; }

//// wrong: one thread does all => busiest thread: 1000
KERNEL { if (INDEX == 0) for (int i = 0; i < n; ++i) y[i] = 2 * x[i]; }

//// wrong: only block 0 works => busiest thread: 40
KERNEL { if (blockIdx.x == 0) for (int i = threadIdx.x; i < n; i += 128) y[i] = 2 * x[i]; }

//// wrong: the value passes through an int => y
KERNEL { int i = INDEX; if (i < n) { int v = x[i]; y[i] = 2 * v; } }
