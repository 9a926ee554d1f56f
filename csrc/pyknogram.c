/* From band estimates to the pyknogram and its formants (Phonotomizer 3.1.4 and 3.1.5). */
#include <math.h>
#include <stddef.h>

#include "phonotome.h"

#define LOWEST_HZ 80.0f
#define HARMONIC_TOLERANCE 0.03f /* of the lower frequency */
#define NEIGHBOUR_HZ 300.0f      /* A hot band this near is the next harmonic of the same voice. */
#define DENSE_HZ 130.0f          /* Hot bands this near a peak are part of it. */

static void suppress(const float *hz, const int *hot, int count, float *row) {
    float inverse[PT_MAX_BANDS], energy[PT_MAX_BANDS];
    for (int i = 0; i < count; i++) {
        inverse[i] = 1.0f / fmaxf(hz[hot[i]], LOWEST_HZ);
        energy[i] = hz[hot[i]] > LOWEST_HZ ? row[hot[i]] : 0.0f;
    }
    for (int i = 1, factors = 0; i < count; i++) {
        float own = hz[hot[i]], taken = 0;
        while (factors < i && own * inverse[factors] > 1.5f) factors++;
        for (int j = 0; j < factors; j++) {
            float ratio = own * inverse[j], number = (float)(int)(ratio + 0.5f);
            if (fabsf(ratio - number) < HARMONIC_TOLERANCE) taken += energy[j] / number;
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
            largest = row[b] > largest ? row[b] : largest;
            total += row[b];
        }
        s->peak = fmaxf(s->peak * s->peak_decay, largest);
        const float least = s->noise_floor * s->noise_floor * s->peak * (largest / total); /* Eq. 20 */
        int count = 0;
        for (int b = 0; b < bands; b++) {
            int inside = (hz[b] >= s->edges_hz[b]) & (hz[b] < s->edges_hz[b + 1]);
            int is_hot = inside & (deviation[b] < s->limit_hz[b]) & (row[b] > least);
            row[b] *= (float)is_hot;
            hot[count] = b, count += is_hot;
        }
        if (s->suppress_harmonics) suppress(hz, hot, count, row);
        for (int i = 0; i < count; i++) kept += row[hot[i]] = row[hot[i]] > least ? row[hot[i]] : 0.0f;
        for (int i = 0; i < count; i++) row[hot[i]] /= kept;
    }
}

void pt_formants(const float *pyknogram, int bands, const float *frequency_hz, const float *deviation_hz, int stride,
                 int frames, float *formants_hz, float *spread_hz) {
    float hz[PT_MAX_BANDS], weight[PT_MAX_BANDS], deviation[PT_MAX_BANDS];
    for (ptrdiff_t t = 0; t < frames; t++) {
        int count = 0, found = 0;
        for (int b = 0; b < bands; b++) {
            hz[count] = frequency_hz[t * stride + b], deviation[count] = deviation_hz[t * stride + b];
            weight[count] = pyknogram[t * bands + b];
            count += (weight[count] > 0) & (hz[count] > LOWEST_HZ);
        }
        float *formant = formants_hz + t * PT_FORMANTS, *spread = spread_hz + t * PT_FORMANTS;
        for (int i = 0; i < count && found < PT_FORMANTS; i++) {
            int low = i, high = i, is_peak = 1;
            while (low > 0 && hz[i] - hz[low - 1] < (low == i ? NEIGHBOUR_HZ : DENSE_HZ)) low--;
            while (high + 1 < count && hz[high + 1] - hz[i] < (high == i ? NEIGHBOUR_HZ : DENSE_HZ)) high++;
            float sum = 0, offset = 0, square = 0;
            for (int j = low; j <= high; j++) {
                float away = hz[j] - hz[i];
                is_peak &= j < i ? weight[j] < weight[i] : weight[j] <= weight[i];
                sum += weight[j], offset += weight[j] * away;
                square += weight[j] * (away * away + deviation[j] * deviation[j]);
            }
            if (!is_peak) continue;
            offset /= sum;
            formant[found] = hz[i] + offset;
            spread[found++] = sqrtf(fmaxf(square / sum - offset * offset, 0.0f));
        }
        for (; found < PT_FORMANTS; found++) formant[found] = spread[found] = 0;
    }
}
