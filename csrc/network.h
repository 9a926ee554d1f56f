/* A dilated convolution, as tiles of TILE_FRAMES frames by two vectors of channels. Part of lanes.h.
 * DOT adds to each lane the products of a pair of 16-bit weights and a pair of inputs. */

#ifndef DOT_SUM /* As any other vector type, GCC would copy each sum in and out of its register at every step. */
#define DOT_SUM mask
#define DOT_TOTAL(sum) sum
#endif

typedef int16_t shorts __attribute__((vector_size(2 * WIDTH)));

INLINE mask load_bits(const void *from) {
    mask v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void finish(const pt_layer *layer, int channel, mask total, const int16_t *skip, int16_t *out) {
    vec value = __builtin_convertvector(total + load_bits(layer->bias + channel), vec) * load(layer->scale + channel);
    value = larger(value, splat(layer->rectify ? 0.0f : -32767.0f));
    shorts narrow;
    if (skip) {
        memcpy(&narrow, skip, sizeof narrow);
        value += __builtin_convertvector(__builtin_convertvector(narrow, mask), vec);
    }
    value = smaller(larger(value, splat(-32767.0f)), splat(32767.0f));
    narrow = __builtin_convertvector(__builtin_convertvector(value, mask), shorts);
    memcpy(out, &narrow, sizeof narrow);
}

INLINE void tile(const pt_layer *layer, const int16_t *in, const int16_t *skip, int16_t *out, int channel, int frames,
                 int vectors) {
    const ptrdiff_t inputs = layer->inputs, outputs = layer->outputs, step = inputs * layer->stride;
    const int16_t *weights[2];
    DOT_SUM sums[TILE_FRAMES][2];
    UNROLL for (int v = 0; v < vectors; v++) {
        int first = channel + v * WIDTH, lane = first % PT_LANES;
        weights[v] = layer->weights + (first - lane) * layer->taps * inputs + 2 * lane;
        UNROLL for (int t = 0; t < frames; t++) sums[t][v] = (DOT_SUM){0};
    }
    for (int tap = 0; tap < layer->taps; tap++) {
        const int16_t *row = in + tap * layer->dilation * inputs;
        for (ptrdiff_t i = 0; i < inputs; i += 2) {
            UNROLL for (int t = 0; t < frames; t++) {
                int32_t pair;
                memcpy(&pair, row + t * step + i, sizeof pair);
                mask pairs = pair + (mask){0};
                UNROLL for (int v = 0; v < vectors; v++) {
                    mask weight = load_bits(weights[v] + (tap * inputs + i) * PT_LANES);
                    sums[t][v] = DOT(sums[t][v], weight, pairs);
                }
            }
        }
    }
    UNROLL for (int t = 0; t < frames; t++) {
        UNROLL for (int v = 0; v < vectors; v++) {
            ptrdiff_t at = t * outputs + channel + v * WIDTH;
            finish(layer, channel + v * WIDTH, (mask)DOT_TOTAL(sums[t][v]), skip ? skip + at : NULL, out + at);
        }
    }
}

INLINE void column(const pt_layer *layer, const int16_t *in, const int16_t *skip, int frames, int16_t *out, int channel,
                   int vectors) {
    const ptrdiff_t step = layer->inputs * layer->stride, outputs = layer->outputs;
    int t = 0;
#define TILES(size)                           \
    for (; t + (size) <= frames; t += (size)) \
    tile(layer, in + t * step, skip ? skip + t * outputs : NULL, out + t * outputs, channel, size, vectors)
    TILES(TILE_FRAMES);
    TILES(2);
    TILES(1);
#undef TILES
}

KERNEL void convolve(const pt_layer *layer, const int16_t *in, int frames, int16_t *out) {
    const int16_t *skip = layer->skip >= 0 && frames ? in + layer->skip * layer->inputs : NULL;
    int channel = 0;
    for (; channel + 2 * WIDTH <= layer->outputs; channel += 2 * WIDTH) column(layer, in, skip, frames, out, channel, 2);
    if (channel < layer->outputs) column(layer, in, skip, frames, out, channel, 1);
}
