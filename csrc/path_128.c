#define WIDTH 4
#define PATH pt_128
#define TARGET

#if defined(__aarch64__)
#include <arm_neon.h>
#define NAME "neon"
#define TILE_ROWS 4
#define DOT_SUM int32x4x2_t
#define DOT(sum, a, b)                                                                     \
    ((int32x4x2_t){{vmlal_s16(sum.val[0], vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)), \
                    vmlal_high_s16(sum.val[1], (int16x8_t)a, (int16x8_t)b)}})
#define DOT_TOTAL(sum) vpaddq_s32(sum.val[0], sum.val[1])
#define SQRT vsqrtq_f32
#define MAX vmaxq_f32
#define MIN vminq_f32
#elif defined(__x86_64__)
#include <immintrin.h>
#define NAME "sse"
#define TILE_ROWS 4
#define DOT(sum, a, b) (sum + (mask)_mm_madd_epi16((__m128i)a, (__m128i)b))
#define SQRT _mm_sqrt_ps
#define MAX _mm_max_ps
#define MIN _mm_min_ps
#else
#error "Phonotome needs a 64-bit Arm or x86 system"
#endif

#include "lanes.h"
