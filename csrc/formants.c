/* Formants of a frame: the peaks of its outline that the pyknogram bears out (Phonotomizer 3.1.5). */
#include <math.h>
#include <stddef.h>

#include "phonotome.h"

#define PI 3.14159265f
#define DENSE_HZ 200.0f /* Hot bands this near a peak are part of it. */

/* The autocorrelation of one tone for each band, at its estimated frequency. */
static void correlate(const pt_picker *p, const float *hz, const float *energy, double *lags) {
    float cosine[PT_MAX_BANDS], before[PT_MAX_BANDS], now[PT_MAX_BANDS];
    for (int b = 0; b < p->fitted; b++) {
        /* A tone between two centres is weakened by both filters. */
        float half = 0.5f * (p->edges_hz[b + 1] - p->edges_hz[b]), off = fabsf(hz[b] - p->edges_hz[b] - half);
        off = off < half ? off : half;
        float loss = 1 + off * off * p->steepness[b], share = hz[b] / p->ceiling_hz;
        float x = PI * (0.5f - (share < 1 ? share : 1)), xx = x * x; /* cos(pi share) is sin(x) */
        cosine[b] = x * (1 + xx * (-0.16665681f + xx * (0.00831238f - xx * 0.00018492f)));
        now[b] = energy[b] * p->weight[b] * loss * loss;
        before[b] = now[b] * cosine[b];
    }
    int count = p->fitted;
    for (; count % PT_LANES; count++) cosine[count] = before[count] = now[count] = 0;
    for (int k = 0; k <= PT_POLES; k++) {
        float sums[PT_LANES] = {0};
        for (int first = 0; first < count; first += PT_LANES) {
#pragma GCC unroll 4
            for (int i = 0; i < PT_LANES; i++) {
                float next = 2 * cosine[first + i] * now[first + i] - before[first + i];
                sums[i] += before[first + i] = now[first + i];
                now[first + i] = next;
            }
        }
        lags[k] = 0;
        for (int i = 0; i < PT_LANES; i++) lags[k] += sums[i];
    }
}

/* Levinson's recursion, then the inverse filter's power at each frequency: its dips are the outline's peaks. */
static void invert(const pt_picker *p, const double *lags, float *restrict dips) {
    double a[PT_POLES + 1] = {1}, error = lags[0] * 1.0005 + 1e-300;
    for (int order = 1; order <= PT_POLES; order++) {
        double sum = 0;
        for (int i = 0; i < order; i++) sum += a[i] * lags[order - i];
        const double reflection = -sum / error;
        if (!(fabs(reflection) < 1)) break;
        for (int i = 0; 2 * i <= order; i++) {
            const double low = a[i], high = a[order - i];
            a[i] = low + reflection * high, a[order - i] = high + reflection * low;
        }
        error *= 1 - reflection * reflection;
    }
    for (int w = 0; w < PT_OUTLINE; w++) dips[w] = 0;
    for (int k = 1; k <= PT_POLES; k++) {
        double own = 0;
        for (int i = k; i <= PT_POLES; i++) own += a[i] * a[i - k];
        for (int w = 0; w < PT_OUTLINE; w++) dips[w] += (float)own * p->cosines[k * PT_OUTLINE + w];
    }
}

/* The mean and standard deviation of the hot bands from `band` up to `top_hz`. Returns 0 if there are none. */
static int gather(const pt_picker *p, const float *row, const float *hz, const float *deviation, int band, float top_hz,
                  float *mean, float *spread) {
    double sum = 0, first = 0, second = 0;
    for (; band < p->bands && p->edges_hz[band] < top_hz; band++) {
        const double weight = row[band], at = hz[band];
        sum += weight, first += weight * at, second += weight * (at * at + deviation[band] * deviation[band]);
    }
    if (sum <= 0) return 0;
    *mean = (float)(first / sum);
    *spread = (float)sqrt(fabs(second / sum - first * first / (sum * sum)));
    return 1;
}

void pt_formants(const pt_picker *p, const float *pyknogram, const float *frequency_hz, const float *deviation_hz,
                 const float *energy, int stride, int frames, float *formants_hz, float *spread_hz) {
    for (ptrdiff_t t = 0; t < frames; t++) {
        const float *row = pyknogram + t * p->bands, *hz = frequency_hz + t * stride, *deviation = deviation_hz + t * stride;
        float *formant = formants_hz + t * PT_FORMANTS, *spread = spread_hz + t * PT_FORMANTS, dips[PT_OUTLINE], mean;
        double lags[PT_POLES + 1];
        int hot = 0, found = 0, band = 0;
        for (int i = 0; i < PT_FORMANTS; i++) formant[i] = spread[i] = 0;
        for (int b = 0; b < p->bands; b++) hot |= row[b] > 0;
        if (!hot) continue;
        correlate(p, hz, energy + t * stride, lags);
        invert(p, lags, dips);
        for (int w = 1; w + 1 < PT_OUTLINE && found < PT_FORMANTS; w++) {
            const float fall = dips[w - 1] - dips[w], rise = dips[w + 1] - dips[w];
            if (fall <= 0 || rise < 0) continue;
            const float peak = ((float)w + 0.5f * (fall - rise) / (fall + rise)) * p->ceiling_hz / (PT_OUTLINE - 1);
            while (band + 1 < p->bands && p->edges_hz[band + 1] < peak - DENSE_HZ) band++;
            if (peak > PT_LOWEST_HZ && gather(p, row, hz, deviation, band, peak + DENSE_HZ, &mean, spread + found))
                formant[found++] = peak;
        }
        /* Frication above the ceiling counts as one more formant, and so does all that is hot if there is no peak. */
        if (found < PT_FORMANTS && gather(p, row, hz, deviation, found ? p->fitted : 0, INFINITY, &mean, spread + found))
            formant[found] = mean > PT_LOWEST_HZ ? mean : 0;
    }
}
