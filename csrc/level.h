/* Band powers against a peak that falls slowly. Part of lanes.h. */

/* The natural logarithm of positive, normal floats, to about 1e-7. */
INLINE vec logarithm(vec v) {
    const mask exponent = ((mask)v - 0x3f3504f3) >> 23; /* which leaves a factor between the roots of a half and 2 */
    const vec factor = (vec)((mask)v - exponent * (1 << 23)), z = (factor - 1) / (factor + 1), zz = z * z;
    return __builtin_convertvector(exponent, vec) * 0.69314718f + z * (2 + zz * (2.0f / 3 + zz * (0.4f + zz * (2.0f / 7))));
}

KERNEL void levels(pt_level *level, const float *power, int stride, int rows, float *features, float *peaks) {
    const int bands = level->bands;
    for (ptrdiff_t row = 0; row < rows; row++, power += stride, features += bands + 1) {
        float lanes[PT_LANES] = {0};
        for (int band = 0; band < bands; band += PT_LANES)
            for (int i = 0; i < PT_LANES; i += WIDTH) store(lanes + i, load(lanes + i) + load(power + band + i));
        UNROLL for (int half = PT_LANES / 2; half; half /= 2) UNROLL for (int i = 0; i < half; i++) lanes[i] += lanes[i + half];
        const double total = lanes[0] + level->least_peak, fallen = level->peak * level->decay;
        const float rise = total > fallen ? logarithm(splat((float)(total / fallen)))[0] : 0;
        level->peak = total > fallen ? total : fallen;
        peaks[row] = (float)level->peak;
        const float gain = (float)(1 / level->peak);
        for (int band = 0; band < bands; band += WIDTH)
            store(features + band, 0.25f * logarithm(load(power + band) * gain + level->depth) + 2.25f);
        features[bands] = rise < 3 ? rise : 3;
    }
}
