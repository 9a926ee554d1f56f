/* One set of vector kernels for each instruction set, all built from lanes.h. */
#pragma once
#include "phonotome.h"

typedef struct {
    const char *name;
    __typeof__(pt_band_energies) *band_energies;
    __typeof__(pt_band_estimates) *band_estimates;
    __typeof__(pt_levels) *levels;
    __typeof__(pt_convolve) *convolve;
    __typeof__(pt_join) *join;
    __typeof__(pt_slide) *slide;
    __typeof__(pt_periodicity) *periodicity;
} pt_kernels;

extern const pt_kernels pt_128, pt_avx2, pt_avx512;
