/* From band estimates to the pyknogram (Phonotomizer 3.1.4). */
#include <math.h>
#include <stddef.h>

#include "phonotome.h"

#define HARMONIC_TOLERANCE 0.03f /* of the lower frequency */
#define EDGE_HZ 1.0f             /* A tone on an edge must not fall between two bands. */

static inline float larger(float a, float b) { return a > b ? a : b; }

/* Each lower band of which a band is a harmonic takes from it its own amplitude over the harmonic's number. */
static void suppress(const float *hz, const int *hot, int count, float *row) {
    float inverse[PT_MAX_BANDS], energy[PT_MAX_BANDS];
    for (int i = 0; i < count; i++) {
        inverse[i] = 1.0f / larger(hz[hot[i]], PT_LOWEST_HZ);
        energy[i] = hz[hot[i]] > PT_LOWEST_HZ ? row[hot[i]] : 0.0f;
    }
    for (int i = 1, factors = 0; i < count; i++) {
        float own = hz[hot[i]], taken = 0;
        while (factors < i && own * inverse[factors] > 1.5f) factors++;
        for (int j = 0; j < factors; j++) {
            float ratio = own * inverse[j], number = (float)(int)(ratio + 0.5f);
            if (fabsf(ratio - number) < HARMONIC_TOLERANCE) taken += energy[j] / (number * number);
        }
        row[hot[i]] -= taken;
    }
}

void pt_pyknogram(pt_selector *s, const float *frequency_hz, const float *deviation_hz, const float *energy, int stride,
                  int frames, float *out) {
    const int bands = s->bands;
    int hot[PT_MAX_BANDS];
    for (ptrdiff_t t = 0; t < frames; t++) {
        const float *hz = frequency_hz + t * stride, *deviation = deviation_hz + t * stride;
        float *row = out + t * bands, largest = 0, total = 1e-30f, kept = 1e-30f;
        for (int b = 0; b < bands; b++) {
            row[b] = energy[t * stride + b] * s->emphasis[b];
            largest = larger(largest, row[b]);
            total += row[b];
        }
        s->peak = larger(s->peak * s->peak_decay, largest);
        const float least = s->noise_floor * s->noise_floor * s->peak * (largest / total); /* Eq. 20 */
        int count = 0;
        for (int b = 0; b < bands; b++) {
            int inside = (hz[b] > s->edges_hz[b] - EDGE_HZ) & (hz[b] < s->edges_hz[b + 1] + EDGE_HZ);
            int is_hot = inside & (deviation[b] < s->limit_hz[b]) & (row[b] > least);
            row[b] *= (float)is_hot;
            hot[count] = b, count += is_hot;
        }
        if (s->suppress_harmonics) suppress(hz, hot, count, row);
        for (int i = 0; i < count; i++) kept += row[hot[i]] = row[hot[i]] > least ? row[hot[i]] : 0.0f;
        for (int i = 0; i < count; i++) row[hot[i]] /= kept;
    }
}
