/* One-pass clustering of vectors by cosine: the part that runs for every segment. */
#include <math.h>
#include <stddef.h>

#include "phonotome.h"

void pt_centre(pt_vector_clusters *c, int cluster) {
    const double *sums = c->sums + (ptrdiff_t)cluster * c->columns;
    double square = 1e-30;
    for (int d = 0; d < c->dimensions; d++) square += sums[d] * sums[d];
    const double scale = 1 / sqrt(square);
    for (int d = 0; d < c->dimensions; d++) c->centres[d * c->capacity + cluster] = (float)(sums[d] * scale);
}

/* With `own` at 0 or above, only the other clusters that it may meet are searched. */
static int closest(const pt_vector_clusters *c, const float *vector, int step, int own, float *cosine) {
    int best = -1;
    *cosine = -2;
    for (int first = 0; first < c->count; first += PT_LANES) {
        float dots[PT_LANES] = {0};
        for (int d = 0; d < c->dimensions; d++) {
            const float *centres = c->centres + d * c->capacity + first, along = vector[d * step];
#pragma GCC unroll 4
            for (int i = 0; i < PT_LANES; i++) dots[i] += along * centres[i];
        }
        for (int k = first; k < first + PT_LANES && k < c->count; k++) {
            if (own >= 0 && (k == own || (c->kinds[k] && c->kinds[own] && c->kinds[k] != c->kinds[own]))) continue;
            if (dots[k - first] > *cosine) *cosine = dots[k - first], best = k;
        }
    }
    return best;
}

void pt_nearest(const pt_vector_clusters *c, const float *vectors, int count, int32_t *found, float *cosines) {
    for (ptrdiff_t n = 0; n < count; n++) found[n] = closest(c, vectors + n * c->dimensions, 1, -1, cosines + n);
}

int pt_learn(pt_vector_clusters *c, const double *rows, int count, int32_t *found) {
    c->partner = -1;
    for (int n = 0; n < count; n++) {
        const double *row = rows + (ptrdiff_t)n * c->columns;
        float vector[PT_MAX_DIMENSIONS], cosine;
        double square = 1e-30;
        for (int d = 0; d < c->dimensions; d++) square += row[d] * row[d];
        const double scale = 1 / sqrt(square);
        for (int d = 0; d < c->dimensions; d++) vector[d] = (float)(row[d] * scale);
        int cluster = closest(c, vector, 1, -1, &cosine);
        if (cluster < 0 || cosine < c->join) return n;
        found[n] = cluster;
        for (int i = 0; i < c->columns; i++) c->sums[(ptrdiff_t)cluster * c->columns + i] += row[i];
        pt_centre(c, cluster);
        int partner = closest(c, c->centres + cluster, c->capacity, cluster, &cosine);
        if (partner >= 0 && cosine > c->meet) {
            c->partner = partner;
            return n + 1;
        }
    }
    return count;
}
