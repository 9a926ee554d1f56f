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

/* The cosines between a vector and the PT_LANES clusters from `first` on. */
static inline void compare(const pt_vector_clusters *c, const float *vector, int step, int first, float *restrict dots) {
    for (int i = 0; i < PT_LANES; i++) dots[i] = 0;
    for (int d = 0; d < c->dimensions; d++) {
        const float *centres = c->centres + d * c->capacity + first, along = vector[d * step];
#pragma GCC unroll 4
        for (int i = 0; i < PT_LANES; i++) dots[i] += along * centres[i];
    }
}

static int may_meet(const pt_vector_clusters *c, int one, int other) {
    return one != other && (!c->kinds[one] || !c->kinds[other] || c->kinds[one] == c->kinds[other]);
}

/* With `own` at 0 or above, only the other clusters that it may meet are searched. */
static int closest(const pt_vector_clusters *c, const float *vector, int step, int own, float *cosine) {
    int best = -1;
    float most = -2, dots[PT_LANES];
    for (int first = 0; first < c->count; first += PT_LANES) {
        compare(c, vector, step, first, dots);
        for (int k = first; k < first + PT_LANES && k < c->count; k++)
            if (dots[k - first] > most && (own < 0 || may_meet(c, own, k))) most = dots[k - first], best = k;
    }
    *cosine = most;
    return best;
}

int pt_cheapest_pair(const pt_vector_clusters *c, int weights) {
    int best = -1;
    double least = INFINITY;
    float dots[PT_LANES];
    for (int one = 1; one < c->count; one++) {
        const double own = c->sums[one * c->columns + weights];
        for (int first = 0; first < one; first += PT_LANES) {
            compare(c, c->centres + one, c->capacity, first, dots);
            for (int k = first; k < first + PT_LANES && k < one; k++) {
                const double other = c->sums[k * c->columns + weights], loss = (1.001f - dots[k - first]) * own * other;
                if (loss < least * (own + other) && may_meet(c, one, k)) least = loss / (own + other), best = one * c->count + k;
            }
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
