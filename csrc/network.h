/* A dilated convolution, as tiles of TILE_ROWS rows by two vectors of channels. Part of lanes.h.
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

/* What turns a vector of sums into activations. */
typedef struct {
    mask bias;
    vec scale, least;
} ending;

INLINE void finish(ending e, mask total, const int16_t *skip, int16_t *out, ptrdiff_t at) {
    vec value = larger(__builtin_convertvector(total + e.bias, vec) * e.scale, e.least);
    shorts narrow;
    if (skip) {
        memcpy(&narrow, skip + at, sizeof narrow);
        value = larger(value + __builtin_convertvector(__builtin_convertvector(narrow, mask), vec), splat(-32767.0f));
    }
    narrow = __builtin_convertvector(__builtin_convertvector(smaller(value, splat(32767.0f)), mask), shorts);
    memcpy(out + at, &narrow, sizeof narrow);
}

/* The sums over `planes` of the weights, from `plane` on. Rows lie `step` apart, and their taps `tap_step`. */
INLINE void products(const pt_layer *layer, int plane, int planes, const int16_t *in, ptrdiff_t step, ptrdiff_t tap_step,
                     int channel, int rows, int vectors, mask totals[TILE_ROWS][2]) {
    const ptrdiff_t inputs = layer->inputs;
    const int16_t *weights[2];
    DOT_SUM sums[TILE_ROWS][2];
    UNROLL for (int v = 0; v < vectors; v++) {
        int first = channel + v * WIDTH, lane = first % PT_LANES;
        weights[v] = layer->weights + ((first - lane) * (layer->taps + layer->paired) + plane * PT_LANES) * inputs + 2 * lane;
        UNROLL for (int t = 0; t < rows; t++) sums[t][v] = (DOT_SUM){0};
    }
    for (int tap = 0; tap < planes; tap++, in += tap_step) {
        for (ptrdiff_t i = 0; i < inputs; i += 2) {
            UNROLL for (int t = 0; t < rows; t++) {
                int32_t two;
                memcpy(&two, in + t * step + i, sizeof two);
                UNROLL for (int v = 0; v < vectors; v++) {
                    mask weight = load_bits(weights[v] + (tap * inputs + i) * PT_LANES), inputs_in_lanes = two + (mask){0};
                    sums[t][v] = DOT(sums[t][v], weight, inputs_in_lanes);
                }
            }
        }
    }
    UNROLL for (int t = 0; t < rows; t++) UNROLL for (int v = 0; v < vectors; v++) totals[t][v] = (mask)DOT_TOTAL(sums[t][v]);
}

#define BATCH (8 * TILE_ROWS)

/* Up to BATCH rows of work. A row is one frame, or in a paired layer that frame and the one a dilation later. */
typedef struct {
    const int16_t *in, *skip;
    int16_t *out;
    int frames, rows, frame[BATCH];
    int16_t mixed[4][BATCH * PT_MAX_PAIRED_INPUTS];
} batch;

INLINE void tile(const pt_layer *layer, const batch *b, int row, int channel, int rows, int vectors) {
    const ptrdiff_t inputs = layer->inputs, later = layer->dilation;
    const int paired = layer->paired, rounds = !paired ? 1 : b->frame[row] + later < b->frames ? 4 : 3;
    const ptrdiff_t step = inputs * layer->stride;
    mask m[4][TILE_ROWS][2];
    for (int k = 0; k < rounds; k++) {
        const int16_t *in = paired ? b->mixed[k] + row * inputs : b->in + b->frame[row] * step;
        products(layer, k, paired ? 1 : layer->taps, in, step, later * inputs, channel, rows, vectors, m[k]);
    }
    const int16_t *skip = b->skip;
    int16_t *out = b->out;
    const ptrdiff_t outputs = layer->outputs, frames = b->frames;
    UNROLL for (int v = 0; v < vectors; v++) {
        const int lanes = channel + v * WIDTH;
        const ending e = {load_bits(layer->bias + lanes), load(layer->scale + lanes), splat(layer->rectify ? 0 : -32767.0f)};
        for (int t = 0; t < rows; t++) {
            const ptrdiff_t frame = b->frame[row + t], at = frame * outputs + lanes;
            finish(e, paired ? m[0][t][v] + ((m[1][t][v] + m[2][t][v]) >> 1) : m[0][t][v], skip, out, at);
            if (rounds == 4 && frame + later < frames)
                finish(e, m[3][t][v] + ((m[1][t][v] - m[2][t][v]) >> 1), skip, out, at + later * outputs);
        }
    }
}

INLINE void column(const pt_layer *layer, const batch *b, int channel, int vectors) {
    int row = 0;
    for (; row + TILE_ROWS <= b->rows; row += TILE_ROWS) tile(layer, b, row, channel, TILE_ROWS, vectors);
    for (; row + 3 <= b->rows; row += 3) tile(layer, b, row, channel, 3, vectors);
    for (; row < b->rows; row++) tile(layer, b, row, channel, 1, vectors);
}

INLINE int16_t half_range(int16_t x) { return x > 16383 ? 16383 : x < -16383 ? -16383 : x; }

/* Winograd's F(2, 3): two frames of three taps from four products in place of six, and exactly so in integers. */
INLINE void mix(const pt_layer *layer, batch *b, int frame) {
    const ptrdiff_t inputs = layer->inputs, step = inputs * layer->dilation, at = b->rows * inputs;
    const int16_t *restrict in = b->in + frame * inputs, *restrict last = in + (frame + layer->dilation < b->frames) * 3 * step;
    for (ptrdiff_t i = 0; i < inputs; i++) {
        const int16_t x1 = half_range(in[step + i]), x2 = half_range(in[2 * step + i]);
        b->mixed[0][at + i] = (int16_t)(half_range(in[i]) - x2), b->mixed[1][at + i] = (int16_t)(x1 + x2);
        b->mixed[2][at + i] = (int16_t)(x2 - x1), b->mixed[3][at + i] = (int16_t)(half_range(last[i]) - x1);
    }
}

KERNEL void convolve(const pt_layer *layer, const int16_t *in, int frames, int16_t *out) {
    batch b;
    b.in = in, b.out = out, b.frames = frames, b.skip = layer->skip >= 0 && frames ? in + layer->skip * layer->inputs : NULL;
    for (int frame = 0; frame < frames;) {
        for (b.rows = 0; b.rows < BATCH && frame < frames; b.rows++) {
            if (layer->paired) mix(layer, &b, frame);
            b.frame[b.rows] = frame++;
            if (layer->paired && frame % layer->dilation == 0) frame += layer->dilation;
        }
        int channel = 0;
        for (; channel + 2 * WIDTH <= layer->outputs; channel += 2 * WIDTH) column(layer, &b, channel, 2);
        if (channel < layer->outputs) column(layer, &b, channel, 1);
    }
}
