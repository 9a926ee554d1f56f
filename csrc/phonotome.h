/* Phonotome's kernels. None allocates: the caller owns every buffer, coefficients and state included.
 * build.py hands this file to cffi, so it holds declarations and integer constants only. */
#pragma once
#include <stdint.h>

#define PT_LANES 16 /* Band and channel counts are padded to a multiple of this. */
#define PT_MAX_ORDER 12
#define PT_MAX_BANDS 1024
#define PT_MAX_HOP 2048
#define PT_HISTORY 4 /* Band samples that the energy operators need from the frame before. */
#define PT_FORMANTS 4

/* ---- Vector paths ---- */

/* The name of the nth path that this processor can run, slowest first; NULL past the last. */
const char *pt_path_name(int path);
/* Choose a path for the whole process. The fastest is used until this is called. */
void pt_use_path(int path);
int pt_path(void);

/* ---- The one-zero gammatone bank ---- */

/* Each band is `order` equal resonators in delta form, which stays stable however low its centre:
 *     slope = decay * slope + input - value;  value += pull * slope
 * The last slope, times `gain`, is the band's output: it has the zero at DC. */
typedef struct {
    int bands; /* padded */
    int order;
    int hop;   /* samples in a frame */
    const float *decay, *pull, *gain;
    float *state; /* [2 * order + PT_HISTORY][bands], zero at the start */
} pt_bank;

/* The default front end. For each frame and band: mean power, and the mean Teager energies of the
 * band and of its first difference. Each output is [frames][bands]. */
void pt_band_energies(const pt_bank *bank, const float *samples, int frames, float *power, float *teager,
                      float *teager_slope);

typedef enum { PT_CESA, PT_DESA1, PT_DESA1A, PT_DESA2 } pt_desa;

/* The paper's front end: subtract each frame's mean, filter, separate energy on every sample, and
 * estimate each band's frequency and its standard deviation (radians a sample) and its mean squared
 * amplitude. `weighted` chooses Eq. 15 and 16 over Eq. 13 and 14. `centre` is in radians a sample. */
void pt_band_estimates(const pt_bank *bank, const float *centre, pt_desa desa, int weighted, const float *samples,
                       int frames, float *frequency, float *deviation, float *energy);

/* ---- The network ---- */

/* out[t] = bias + sum over taps k of in[t * stride + k * dilation] @ weights[k], rectified if asked,
 * plus skip[t] if given. A row's sums run in one order, so it does not depend on `frames`. */
typedef struct {
    int inputs, outputs; /* outputs are padded */
    int taps, dilation, stride, rectify;
    const float *weights; /* [outputs / PT_LANES][taps][inputs][PT_LANES] */
    const float *bias;
} pt_layer;

void pt_convolve(const pt_layer *layer, const float *in, const float *skip, int frames, float *out);

/* ---- Alignment ---- */

/* Viterbi search through a chain of states. A state is entered from itself, from the state before it,
 * or from two before it where `skips` is set. Entering a state where `opens` is set earns that frame's
 * `boundary`. `best` ([states]) holds each state's score before the first frame and after the last.
 * `steps` ([frames][states]) receives how many states back each best path came from. */
void pt_viterbi(const float *scores, int columns, const float *boundary, int frames, const int32_t *column,
                const uint8_t *opens, const uint8_t *skips, int states, float *best, uint8_t *steps);

/* The state at each frame on the best path that ends in `last`. */
void pt_trace(const uint8_t *steps, int frames, int states, int last, int32_t *path);
