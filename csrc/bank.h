/* The gammatone bank, with one band in each lane. Part of lanes.h. */

typedef struct {
    vec decay, pull, gain;
    vec slope[PT_MAX_ORDER], value[PT_MAX_ORDER];
    vec past[PT_HISTORY]; /* the latest outputs, oldest first */
} cascade;

INLINE void resume(cascade *c, const pt_bank *bank, int band, int order) {
    const float *state = bank->state + band;
    c->decay = load(bank->decay + band);
    c->pull = load(bank->pull + band);
    c->gain = load(bank->gain + band);
    UNROLL for (int i = 0; i < order; i++) {
        c->slope[i] = load(state + (2 * i) * bank->bands);
        c->value[i] = load(state + (2 * i + 1) * bank->bands);
    }
    UNROLL for (int i = 0; i < PT_HISTORY; i++) c->past[i] = load(state + (2 * order + i) * bank->bands);
}

INLINE void suspend(const cascade *c, const pt_bank *bank, int band, int order) {
    float *state = bank->state + band;
    UNROLL for (int i = 0; i < order; i++) {
        store(state + (2 * i) * bank->bands, c->slope[i]);
        store(state + (2 * i + 1) * bank->bands, c->value[i]);
    }
    UNROLL for (int i = 0; i < PT_HISTORY; i++) store(state + (2 * order + i) * bank->bands, c->past[i]);
}

/* Every update reads only the last sample's state, so that none waits for another. That delays the band by
 * 2 * order - 1 samples. */
INLINE vec filter(cascade *c, int order, float sample) {
    const vec out = c->gain * c->slope[order - 1];
    UNROLL for (int i = order - 1; i >= 0; i--) {
        const vec error = (i ? c->value[i - 1] : splat(sample)) - c->value[i];
        c->value[i] += c->pull * c->slope[i];
        c->slope[i] = c->decay * c->slope[i] + error;
    }
    return out;
}

INLINE void energies_of_order(const pt_bank *bank, int order, const float *samples, int frames, float *out) {
    const int hop = bank->hop;
    const float share = 1.0f / (float)hop;
    for (int band = 0; band < bank->bands; band += WIDTH) {
        cascade c = {0};
        resume(&c, bank, band, order);
        /* This kernel keeps the last two outputs and the last two differences in `past`. */
        vec x2 = c.past[0], x1 = c.past[1], d2 = c.past[2], d1 = c.past[3];
        for (ptrdiff_t frame = 0; frame < frames; frame++) {
            vec squares = {0}, products = {0}, slope_squares = {0}, slope_products = {0};
            for (int n = 0; n < hop; n++) {
                vec x = filter(&c, order, samples[frame * hop + n]), d = x - x1;
                squares += x1 * x1, products += x * x2;
                slope_squares += d1 * d1, slope_products += d * d2;
                x2 = x1, x1 = x, d2 = d1, d1 = d;
            }
            float *at = out + frame * 3 * bank->bands + band;
            store(at, squares * share);
            store(at + bank->bands, (squares - products) * share); /* Eq. 5, summed */
            store(at + 2 * bank->bands, (slope_squares - slope_products) * share);
        }
        c.past[0] = x2, c.past[1] = x1, c.past[2] = d2, c.past[3] = d1;
        suspend(&c, bank, band, order);
    }
}

/* A constant order keeps the whole cascade in registers. */
KERNEL void energies_of_order_4(const pt_bank *bank, const float *samples, int frames, float *out) {
    energies_of_order(bank, 4, samples, frames, out);
}

KERNEL void band_energies(const pt_bank *bank, const float *samples, int frames, float *out) {
    if (bank->order == 4) energies_of_order_4(bank, samples, frames, out);
    else energies_of_order(bank, bank->order, samples, frames, out);
}
