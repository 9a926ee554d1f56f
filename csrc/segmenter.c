/* The paper's rules for going on with a segment or ending it (Phonotomizer 3.1.5). */
#include <stddef.h>

#include "moments.h"

/* A band is continuous if it is hot now and was through most of the pending segment. */
static int bands_continue(const pt_segmenter *s, const float *pyknogram, const float *hz, const float *deviation) {
    int were_hot = 0, are_hot = 0, continuous = 0;
    float difference = 0, radius = 0;
    for (int b = 0; b < s->bands; b++) {
        int was_hot = 2 * s->hot_frames[b] > s->pending.frames, is_hot = pyknogram[b] > 0;
        were_hot += was_hot, are_hot += is_hot;
        if (!(was_hot & is_hot)) continue;
        continuous++;
        difference += fabsf(hz[b] - s->last_hz[b]);
        radius += deviation[b] + s->last_spread[b];
    }
    const int hot = were_hot > are_hot ? were_hot : are_hot;
    return continuous > 0 && (float)continuous > s->similarity * (float)hot && difference <= radius;
}

static int formants_overlap(const pt_moments *a, const pt_moments *b) {
    for (int i = 0; i < PT_FORMANTS; i++)
        if (fabs(a->mean[i] - b->mean[i]) > spread(a, i) + spread(b, i)) return 0;
    return 1;
}

int pt_segment(pt_segmenter *s, const float *pyknogram, const float *frequency_hz, const float *deviation_hz, int stride,
               const float *formants_hz, const float *spread_hz, int frames, int32_t *ends, pt_moments *segments) {
    int count = 0;
    for (ptrdiff_t t = 0; t < frames; t++) {
        const float *row = pyknogram + t * s->bands, *hz = frequency_hz + t * stride, *deviation = deviation_hz + t * stride;
        pt_moments frame = {.frames = 1};
        for (int i = 0; i < PT_FORMANTS; i++) {
            frame.mean[i] = formants_hz[t * PT_FORMANTS + i];
            frame.squares[i] = spread_hz[t * PT_FORMANTS + i] * spread_hz[t * PT_FORMANTS + i];
        }
        int sounds = frame.mean[0] > 0;
        if (s->pending.frames > 0 &&
            !(sounds && (bands_continue(s, row, hz, deviation) || formants_overlap(&s->pending, &frame)))) {
            ends[count] = (int32_t)t;
            segments[count++] = s->pending;
            s->pending = (pt_moments){0};
            for (int b = 0; b < s->bands; b++) s->hot_frames[b] = 0;
        }
        if (!sounds) continue;
        absorb(&s->pending, &frame);
        for (int b = 0; b < s->bands; b++)
            if (row[b] > 0) s->hot_frames[b]++, s->last_hz[b] = hz[b], s->last_spread[b] = deviation[b];
    }
    return count;
}
