#include "paths.h"

#if defined(__x86_64__)
#include <immintrin.h>
#define WIDTH 8
#define PATH pt_avx2
#define NAME "avx2"
#define TARGET __attribute__((target("avx2,fma")))
#define TILE_ROWS 5
#define DOT(sum, a, b) (sum + (mask)_mm256_madd_epi16((__m256i)a, (__m256i)b))
#define SQRT _mm256_sqrt_ps
#define MAX _mm256_max_ps
#define MIN _mm256_min_ps
#include "lanes.h"
#endif
