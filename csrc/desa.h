/* Energy separation on every sample, and band estimation. Part of lanes.h. */

#define PI 3.14159265f
#define TINY 1e-30f
#define RUN_SAMPLES 160 /* Band outputs are demodulated in runs that stay in the first cache. */

/* Sums over a frame. Frequencies are taken from the band's centre, so that their squares keep precision. */
typedef struct {
    vec count, energy, offset, square;
    vec amplitude; /* the last sample's, for Eq. 16 */
} band_sums;

/* acos(1 - u) for u in [0, 2]: Abramowitz and Stegun 4.4.45, written in u to keep low bands exact. */
INLINE vec angle(vec u) {
    vec v = smaller(u, 2.0f - u);
    vec half = root(v) * (((0.0187293f * v + 0.0180731f) * v + 0.1197803f) * v + 1.4141461f);
    return choose(u > 1.0f, PI - half, half);
}

INLINE vec teager(vec before, vec at, vec after) { return at * at - before * after; } /* Eq. 5 */

/* Demodulate x[2] to x[samples + 1]. */
INLINE void separate(band_sums *sums, const vec *x, int samples, vec centre, pt_desa desa, int weighted) {
    band_sums m = *sums;
    const mask upper = centre > PI / 2;
    /* A frequency estimate near 0 or Nyquist would make the amplitude explode: stop at half the centre's. */
    const vec edge = smaller(centre, PI - centre), least_sine = 0.1f * edge * edge;
    vec earlier = teager(x[1] - x[0], x[2] - x[1], x[3] - x[2]);
    for (int n = 2; n < samples + 2; n++) {
        vec psi = teager(x[n - 1], x[n], x[n + 1]);
        vec later = teager(x[n] - x[n - 1], x[n + 1] - x[n], x[n + 2] - x[n + 1]);
        vec above = desa == PT_DESA1   ? 0.25f * (earlier + later)
                    : desa == PT_DESA2 ? 0.5f * teager(x[n] - x[n - 2], x[n + 1] - x[n - 1], x[n + 2] - x[n])
                                       : 0.5f * earlier;
        earlier = later;
        vec u = above / larger(psi, splat(TINY)); /* 1 - G */
        mask valid = (psi > TINY) & (u > 0.0f) & (u < 2.0f);
        u = only(valid, u);
        vec frequency, sine; /* sine: the squared sine of the frequency */
        if (desa == PT_CESA) { /* Eq. 7 and 8 */
            sine = 2.0f * u, frequency = root(sine);
        } else if (desa == PT_DESA2) { /* Eq. 11 and 12. A band above half Nyquist unfolds its estimate. */
            sine = 0.5f * u, frequency = 0.5f * angle(u);
            frequency = choose(upper, PI - frequency, frequency);
        } else { /* Eq. 9 and 10, as corrected */
            sine = u * (2.0f - u), frequency = angle(u);
        }
        vec energy = only(valid, psi) / larger(sine, least_sine), offset = only(valid, frequency - centre);
        m.count += only(valid, splat(1.0f));
        m.energy += energy;
        if (weighted) { /* Eq. 15 and 16 */
            vec amplitude = root(energy), change = only(valid & (m.amplitude > 0.0f), amplitude - m.amplitude);
            m.amplitude = amplitude;
            m.offset += offset * energy;
            m.square += offset * offset * energy + change * change;
        } else { /* Eq. 13 and 14 */
            m.offset += offset;
            m.square += offset * offset;
        }
    }
    *sums = m;
}

/* The paper's own setting gets a loop with no branch in it. */
KERNEL void separate_desa1(band_sums *sums, const vec *x, int samples, const vec *centre) {
    separate(sums, x, samples, *centre, PT_DESA1, 0);
}

INLINE void filter_run(const pt_bank *bank, int band, int order, const float *in, int samples, vec *x) {
    cascade c = {0};
    resume(&c, bank, band, order);
    UNROLL for (int i = 0; i < PT_HISTORY; i++) x[i] = c.past[i];
    for (int n = 0; n < samples; n++) x[PT_HISTORY + n] = filter(&c, order, in[n]);
    UNROLL for (int i = 0; i < PT_HISTORY; i++) c.past[i] = x[samples + i];
    suspend(&c, bank, band, order);
}

KERNEL void filter_run_4(const pt_bank *bank, int band, const float *in, int samples, vec *x) {
    filter_run(bank, band, 4, in, samples, x);
}

KERNEL void band_estimates(const pt_bank *bank, const float *centres, pt_desa desa, int weighted,
                           const float *samples, int frames, float *out) {
    const int hop = bank->hop;
    vec x[PT_HISTORY + RUN_SAMPLES];
    for (ptrdiff_t frame = 0; frame < frames; frame++) {
        float in[PT_MAX_HOP], mean = 0;
        for (int n = 0; n < hop; n++) mean += samples[frame * hop + n];
        mean /= (float)hop;
        /* What is subtracted glides from the last frame's mean to this one's. A step would click in every band. */
        float *last_mean = bank->state + (2 * bank->order + PT_HISTORY) * bank->bands;
        const float from = *last_mean, glide = (mean - from) / (float)hop;
        for (int n = 0; n < hop; n++) in[n] = samples[frame * hop + n] - (from + glide * (float)(n + 1));
        *last_mean = mean;
        for (int band = 0; band < bank->bands; band += WIDTH) {
            const vec centre = load(centres + band);
            band_sums m = {0};
            for (int done = 0; done < hop; done += RUN_SAMPLES) {
                int run = hop - done < RUN_SAMPLES ? hop - done : RUN_SAMPLES;
                if (bank->order == 4) filter_run_4(bank, band, in + done, run, x);
                else filter_run(bank, band, bank->order, in + done, run, x);
                if (desa == PT_DESA1 && !weighted) separate_desa1(&m, x, run, &centre);
                else separate(&m, x, run, centre, desa, weighted);
            }
            vec share = 1.0f / larger(weighted ? m.energy : m.count, splat(TINY)), offset = m.offset * share;
            float *at = out + frame * 3 * bank->bands + band;
            store(at, centre + offset);
            store(at + bank->bands, root(larger(m.square * share - offset * offset, splat(0.0f))));
            store(at + 2 * bank->bands, m.energy / (float)hop); /* Eq. 18 */
        }
    }
}
