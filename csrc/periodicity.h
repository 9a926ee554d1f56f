/* Sliding products, with one shift in each lane. Part of lanes.h. */

INLINE void slide_vectors(const float *signal, const float *kernel, int taps, float *out, int vectors) {
    vec sums[5] = {0};
    for (int k = 0; k < taps; k++) UNROLL for (int v = 0; v < vectors; v++) sums[v] += load(signal + k + v * WIDTH) * kernel[k];
    UNROLL for (int v = 0; v < vectors; v++) store(out + v * WIDTH, sums[v]);
}

KERNEL void slide(const float *signal, const float *kernel, int taps, int count, float *out) {
    int n = 0;
    for (; n + 5 * WIDTH <= count; n += 5 * WIDTH) slide_vectors(signal + n, kernel, taps, out + n, 5);
    for (; n < count; n += WIDTH) slide_vectors(signal + n, kernel, taps, out + n, 1);
}

KERNEL void periodicity(const float *signal, int hop, int window, int lags, int frames, float *out) {
    float energies[PT_MAX_LAGS];
    for (ptrdiff_t frame = 0; frame < frames; frame++, signal += hop, out += lags) {
        slide(signal, signal + lags, window, lags, out);
        double energy = 0;
        for (int k = 0; k < window; k++) energy += (double)signal[k] * signal[k];
        for (int n = 0; n < lags; n++) {
            energies[n] = (float)energy;
            energy += (double)signal[n + window] * signal[n + window] - (double)signal[n] * signal[n];
        }
        for (int n = 0; n < lags; n += WIDTH) {
            vec ratio = 2.0f * load(out + n) / larger(load(energies + n) + (float)energy, splat(1e-16f));
            store(out + n, larger(smaller(ratio, splat(1.0f)), splat(-1.0f)));
        }
    }
}
