/* From tracks of frames to segments. */
#include <stddef.h>
#include <string.h>

#include "phonotome.h"

#define SURE 0.8f

int pt_cut(pt_cutter *cutter, const float *boundary, const float *speech, int frames, int32_t *cuts) {
    int count = 0;
    for (int t = 0; t < frames; t++) {
        const float *b = boundary + PT_CUT_REACH + t, *s = speech + PT_CUT_REACH + t;
        int falling = b[0] >= b[1] && b[0] >= b[2];
        int peak = falling && b[0] > cutter->threshold && b[0] > b[-1] && b[0] > b[-2];
        /* Speech that starts or stops with no peak must not be pooled with the silence beside it. */
        int was_speech = 2 * cutter->speech_sum > (float)cutter->length, flipped = falling && cutter->length > 4;
        for (int i = 0; i <= PT_CUT_REACH; i++) flipped &= was_speech ? s[i] < 1 - SURE : s[i] > SURE;
        if (cutter->length > 1 && (peak || flipped)) {
            cuts[count++] = t;
            cutter->length = 0, cutter->speech_sum = 0;
        }
        /* Halving keeps the mean, and keeps a float exact through hours of silence. */
        if (cutter->length == 1 << 16) cutter->length /= 2, cutter->speech_sum /= 2;
        cutter->length++, cutter->speech_sum += s[0];
    }
    return count;
}

void pt_pool(const float *restrict in, int rows, int width, int stride, const int32_t *cuts, int count,
             float *restrict open, float *restrict sums) {
    ptrdiff_t row = 0;
    for (ptrdiff_t cut = 0; cut <= count; cut++) {
        for (; row < rows && (cut == count || row < cuts[cut]); row++)
            for (int i = 0; i < width; i++) open[i] += in[row * stride + i];
        if (cut == count) break;
        memcpy(sums + cut * width, open, (size_t)width * sizeof *open);
        memset(open, 0, (size_t)width * sizeof *open);
    }
}
