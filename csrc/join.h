/* The search of the paper's clusters, with one cluster in each lane. Part of lanes.h. */

#define BOX_FLOATS (2 * PT_FORMANTS * PT_LANES)
#define APART 1e6f /* added to the distance of a cluster that does not overlap, in Hz */

INLINE float *box(const pt_formant_clusters *clusters, int cluster) {
    return clusters->boxes + cluster / PT_LANES * BOX_FLOATS + cluster % PT_LANES;
}

INLINE int nearest_box(const pt_formant_clusters *clusters, const pt_moments *segment, int *overlaps) {
    vec mean[PT_FORMANTS], radius[PT_FORMANTS], index, best = splat(10 * APART), where = splat(-1.0f);
    for (int i = 0; i < PT_FORMANTS; i++) mean[i] = splat((float)segment->mean[i]), radius[i] = splat(spread(segment, i));
    for (int lane = 0; lane < WIDTH; lane++) index[lane] = (float)lane;
    for (int first = 0; first < clusters->count; first += WIDTH, index += (float)WIDTH) {
        const float *at = box(clusters, first);
        vec distance = {0}, excess = {0};
        UNROLL for (int i = 0; i < PT_FORMANTS; i++) {
            vec gap = load(at + i * PT_LANES) - mean[i];
            gap = larger(gap, -gap);
            distance += gap;
            excess = larger(excess, gap - radius[i] - load(at + (PT_FORMANTS + i) * PT_LANES));
        }
        distance += only(excess > 0.0f, splat(APART));
        distance += only(index >= (float)clusters->count, splat(100 * APART));
        where = choose(distance < best, index, where);
        best = smaller(best, distance);
    }
    int lane = 0;
    for (int other = 1; other < WIDTH; other++)
        if (best[other] < best[lane] || (best[other] == best[lane] && where[other] < where[lane])) lane = other;
    *overlaps = best[lane] < APART;
    return (int)where[lane];
}

KERNEL void join(pt_formant_clusters *clusters, const pt_moments *segments, int count, pt_joining how, int32_t *found) {
    for (int n = 0; n < count; n++) {
        int overlaps = 0, room = clusters->count < clusters->capacity;
        int cluster = how == PT_APPEND && room ? -1 : nearest_box(clusters, segments + n, &overlaps);
        if (how != PT_FIND && !overlaps && room) clusters->moments[cluster = clusters->count++] = (pt_moments){0};
        found[n] = cluster;
        if (how == PT_FIND || cluster < 0) continue;
        pt_moments *moments = clusters->moments + cluster;
        absorb(moments, segments + n);
        for (int i = 0; i < PT_FORMANTS; i++) {
            box(clusters, cluster)[i * PT_LANES] = (float)moments->mean[i];
            box(clusters, cluster)[(PT_FORMANTS + i) * PT_LANES] = spread(moments, i);
        }
    }
}
