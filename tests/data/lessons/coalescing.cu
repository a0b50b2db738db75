#define KERNEL __global__ void fade(const float* in, float* out, int w, int h)
#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x

//// right: vector loads with a tail
KERNEL {
    INDEX;
    const auto faded = [=](float v, int at) { return v * (at / w / (float)h); };
    if (i *= 4; i + 3 < w * h) {
        float4 v = *(const float4*)(in + i);
        *(float4*)(out + i) = make_float4(faded(v.x, i), faded(v.y, i + 1), faded(v.z, i + 2), faded(v.w, i + 3));
    } else {
        for (; i < w * h; ++i) out[i] = faded(in[i], i);
    }
}

//// right: a warp takes a patch of 8 by 4
KERNEL {
    INDEX;
    int across = (w + 7) / 8;
    for (int patch = i / 32; patch < across * ((h + 3) / 4); patch += gridDim.x * 8) {
        int row = patch / across * 4 + i % 32 / 8, col = patch % across * 8 + i % 8;
        if (row < h && col < w) out[row * w + col] = in[row * w + col] * row / h;
    }
}

//// wrong: a fixed width => w = 37
KERNEL { INDEX; if (i < w * h) out[i] = in[i] * (i / 256) / h; }

//// wrong: each thread walks along a row => Sectors loaded
KERNEL { INDEX; for (int row = i; row < h; row += gridDim.x * 256) for (int c = 0; c < w; ++c) out[row * w + c] = in[row * w + c] * row / h; }

//// wrong: only block 0 works => busiest thread: 128
KERNEL { INDEX; if (blockIdx.x == 0) for (; i < w * h; i += 256) out[i] = in[i] * (i / w) / h; }

//// wrong: coalesced only at the usual size => w = 160
KERNEL { INDEX; int at = w == 256 ? i : i % h * w + i / h; if (i < w * h) out[at] = in[at] * (at / w) / h; }
