#include <stddef.h>

#include "phonotome.h"

void pt_viterbi(const float *scores, int columns, const float *boundary, int frames, const int32_t *column,
                const uint8_t *opens, const uint8_t *skips, int states, float *best, uint8_t *steps) {
    for (ptrdiff_t t = 0; t < frames; t++) {
        const float *row = scores + t * columns;
        /* Downwards, so that `best` still holds the last frame's scores where they are read. */
        for (int s = states - 1; s >= 0; s--) {
            float earned = opens[s] ? boundary[t] : 0.0f, top = best[s];
            uint8_t step = 0;
            if (s >= 1 && best[s - 1] + earned > top) top = best[s - 1] + earned, step = 1;
            if (s >= 2 && skips[s] && best[s - 2] + earned > top) top = best[s - 2] + earned, step = 2;
            best[s] = top + row[column[s]];
            steps[t * states + s] = step;
        }
    }
}

void pt_trace(const uint8_t *steps, int frames, int states, int last, int32_t *path) {
    for (ptrdiff_t t = frames - 1; t >= 0; t--) {
        path[t] = last;
        last -= steps[t * states + last];
    }
}
