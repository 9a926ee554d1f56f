/* Formant statistics, shared by the paper's segmenter and its clusters. */
#pragma once
#include <math.h>

#include "phonotome.h"

/* Chan's update. For a part of one frame it is Welford's. */
static inline void absorb(pt_moments *whole, const pt_moments *part) {
    double frames = whole->frames + part->frames, share = part->frames / frames;
    for (int i = 0; i < PT_FORMANTS; i++) {
        double difference = part->mean[i] - whole->mean[i];
        whole->mean[i] += difference * share;
        whole->squares[i] += part->squares[i] + difference * difference * whole->frames * share;
    }
    whole->frames = frames;
}

static inline float spread(const pt_moments *moments, int formant) {
    return (float)sqrt(moments->squares[formant] / moments->frames);
}
