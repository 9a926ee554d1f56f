/* Chooses a vector path at run time, and flushes denormals for the length of each call. */
#include "paths.h"

#include <stddef.h>

#if defined(__x86_64__)
#include <immintrin.h>

static const pt_kernels *const paths[] = {&pt_128, &pt_avx2, &pt_avx512};

static int usable_paths(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 1;
    int wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
    return wide ? 3 : 2;
}

#define FLUSH_TO_ZERO 0x8040u /* MXCSR.FTZ and MXCSR.DAZ */
static uint64_t get_mode(void) { return _mm_getcsr(); }
static void set_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }
#else
static const pt_kernels *const paths[] = {&pt_128};

static int usable_paths(void) { return 1; }

#define FLUSH_TO_ZERO (1u << 24) /* FPCR.FZ */
static uint64_t get_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}
static void set_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#endif

static int chosen = -1;

const char *pt_path_name(int path) { return path >= 0 && path < usable_paths() ? paths[path]->name : NULL; }
void pt_use_path(int path) { chosen = pt_path_name(path) ? path : -1; }
int pt_path(void) { return chosen < 0 ? usable_paths() - 1 : chosen; }

#define RUN(call)                       \
    do {                                \
        uint64_t mode = get_mode();     \
        set_mode(mode | FLUSH_TO_ZERO); \
        paths[pt_path()]->call;         \
        set_mode(mode);                 \
    } while (0)

void pt_band_energies(const pt_bank *bank, const float *samples, int frames, float *out) {
    RUN(band_energies(bank, samples, frames, out));
}

void pt_band_estimates(const pt_bank *bank, const float *centre, pt_desa desa, int weighted, const float *samples,
                       int frames, float *out) {
    RUN(band_estimates(bank, centre, desa, weighted, samples, frames, out));
}

void pt_levels(pt_level *level, const float *power, int stride, int rows, float *features, float *peaks) {
    RUN(levels(level, power, stride, rows, features, peaks));
}

void pt_convolve(const pt_layer *layer, const int16_t *in, int frames, int16_t *out) {
    RUN(convolve(layer, in, frames, out));
}

void pt_join(pt_formant_clusters *clusters, const pt_moments *segments, int count, pt_joining how, int32_t *found) {
    RUN(join(clusters, segments, count, how, found));
}

void pt_slide(const float *signal, const float *kernel, int taps, int count, float *out) {
    RUN(slide(signal, kernel, taps, count, out));
}

void pt_periodicity(const float *signal, int part, int hop, int window, int lags, int frames, float *out) {
    RUN(periodicity(signal, part, hop, window, lags, frames, out));
}
