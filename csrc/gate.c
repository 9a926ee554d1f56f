/* Tells speech from steady noise, with nothing trained. */
#include <math.h>
#include <stddef.h>

#include "phonotome.h"

#define SILENCE 1e-14
#define FACTORS 8 /* So many band powers fit in the exponent of one double. */

void pt_gate(pt_gatekeeper *g, const float *power, int stride, int frames, uint8_t *open) {
    const double log_bands = log(g->bands);
    for (ptrdiff_t t = 0; t < frames; t++, power += stride) {
        /* The mean of logarithms hardly moves in noise of any colour. */
        double level = 0, total = 0, smooth = 0;
        for (int first = 0; first < g->bands; first += FACTORS) {
            double product = 1, sum = 0;
            for (int b = first; b < first + FACTORS && b < g->bands; b++) product *= power[b] + SILENCE, sum += power[b];
            level += log(product) / g->bands, total += sum;
        }
        total = log(total + g->bands * SILENCE);
        for (int i = 0; i < PT_SETTLING; i++) smooth += g->recent[i] = i + 1 < PT_SETTLING ? g->recent[i + 1] : level;
        g->floor = fmin(g->floor + g->floor_rise, smooth / PT_SETTLING);
        g->peak = fmax(g->peak - g->peak_fall, total);
        const int held = total > g->loud && total - level > g->peaked + log_bands;
        open[t] = (level > g->floor + g->margin || held) && total > g->peak - g->range;
    }
}
