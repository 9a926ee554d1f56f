/* A dilated convolution, as tiles of TILE_FRAMES frames by two vectors of channels. Part of lanes.h. */

INLINE void tile(const pt_layer *layer, const float *in, const float *skip, float *out, int channel, int frames,
                 int vectors) {
    const ptrdiff_t inputs = layer->inputs, outputs = layer->outputs, step = inputs * layer->stride;
    const float *weights[2];
    vec sums[TILE_FRAMES][2];
    UNROLL for (int v = 0; v < vectors; v++) {
        int first = channel + v * WIDTH;
        weights[v] = layer->weights + (first - first % PT_LANES) * layer->taps * inputs + first % PT_LANES;
        UNROLL for (int t = 0; t < frames; t++) sums[t][v] = load(layer->bias + first);
    }
    for (int tap = 0; tap < layer->taps; tap++) {
        const float *row = in + tap * layer->dilation * inputs;
        for (ptrdiff_t i = 0; i < inputs; i++) {
            UNROLL for (int v = 0; v < vectors; v++) {
                vec weight = load(weights[v] + (tap * inputs + i) * PT_LANES);
                UNROLL for (int t = 0; t < frames; t++) sums[t][v] += weight * row[t * step + i];
            }
        }
    }
    UNROLL for (int t = 0; t < frames; t++) {
        UNROLL for (int v = 0; v < vectors; v++) {
            ptrdiff_t at = t * outputs + channel + v * WIDTH;
            vec sum = layer->rectify ? larger(sums[t][v], splat(0.0f)) : sums[t][v];
            store(out + at, skip ? sum + load(skip + at) : sum);
        }
    }
}

INLINE void column(const pt_layer *layer, const float *in, const float *skip, int frames, float *out, int channel,
                   int vectors) {
    const ptrdiff_t step = layer->inputs * layer->stride, outputs = layer->outputs;
    int t = 0;
#define TILES(size)                       \
    for (; t + (size) <= frames; t += (size)) \
    tile(layer, in + t * step, skip ? skip + t * outputs : NULL, out + t * outputs, channel, size, vectors)
    TILES(TILE_FRAMES);
    TILES(2);
    TILES(1);
#undef TILES
}

KERNEL void convolve(const pt_layer *layer, const float *in, const float *skip, int frames, float *out) {
    int channel = 0;
    for (; channel + 2 * WIDTH <= layer->outputs; channel += 2 * WIDTH) column(layer, in, skip, frames, out, channel, 2);
    if (channel < layer->outputs) column(layer, in, skip, frames, out, channel, 1);
}
