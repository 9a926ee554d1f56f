#define WIDTH 4
#define PATH pt_128
#define TARGET

#if defined(__aarch64__)
#include <arm_neon.h>
#define NAME "neon"
#define TILE_FRAMES 8
#define SQRT vsqrtq_f32
#define MAX vmaxq_f32
#define MIN vminq_f32
#elif defined(__x86_64__)
#include <immintrin.h>
#define NAME "sse"
#define TILE_FRAMES 4
#define SQRT _mm_sqrt_ps
#define MAX _mm_max_ps
#define MIN _mm_min_ps
#else
#error "Phonotome needs a 64-bit Arm or x86 system"
#endif

#include "lanes.h"
