#include "report/comparison/comparison.h"

#include <math.h>

#include "common/memory.h"
#include "report/comparison/formats.h"

static const struct {
    cc_comparison_writer *write;
    const char *file_name; /* or NULL */
} formats[CC_FORMAT_COUNT] = {
    [CC_FORMAT_TEXT] = {cc_comparison_text, "compare.txt"},
    [CC_FORMAT_JSON] = {cc_comparison_json, "compare.json"},
    [CC_FORMAT_CSV] = {cc_comparison_csv, NULL},
    [CC_FORMAT_JUNIT] = {cc_comparison_junit, "compare.xml"},
    [CC_FORMAT_HTML] = {cc_comparison_html, "compare.html"},
    [CC_FORMAT_MARKDOWN] = {cc_comparison_markdown, "compare.md"},
};

void cc_comparison_write(FILE *out, int format, const struct cc_comparison_report *report)
{
    formats[format].write(out, report);
}

static int save(const char *path, int format, const struct cc_comparison *comparison,
                struct cc_error *err)
{
    struct cc_blob contents = {0};
    FILE *memory = cc_blob_begin(&contents);
    cc_comparison_write(memory, format, &(struct cc_comparison_report){comparison, false});
    cc_blob_finish(memory);
    int rc = cc_file_write(path, &contents, err);
    cc_blob_clear(&contents);
    return rc;
}

int cc_comparison_save(const char *directory, const struct cc_comparison *comparison,
                       struct cc_error *err)
{
    int rc = 0;
    for (int format = 0; rc == 0 && format < CC_FORMAT_COUNT; format++) {
        if (formats[format].file_name) {
            char *path = cc_format("%s/%s", directory, formats[format].file_name);
            rc = save(path, format, comparison, err);
            free(path);
        }
    }
    return rc;
}

char *cc_side_name(const struct cc_comparison *comparison, enum cc_side side)
{
    const struct cc_comparison_request *request = &comparison->request;
    int first = side == CC_BASELINE ? 0 : request->baseline_count;
    int last = (side == CC_BASELINE ? request->baseline_count : request->run_count) - 1;
    if (first == last)
        return cc_strdup(request->runs[first].name);
    return cc_format("%d runs, from %s to %s", last - first + 1, request->runs[first].name,
                     request->runs[last].name);
}

char *cc_comparison_method(const struct cc_comparison *comparison)
{
    const struct cc_run_info *run = &cc_last_candidate(comparison)->summary->run;
    return cc_format("%d rank%s of the %s back end%s; times are %s; threshold %g%%", run->ranks,
                     cc_plural(run->ranks), run->backend,
                     run->test_double ? " on the TEST DOUBLE" : "",
                     comparison->uses_means ? "means over ranks" : "the slowest rank's",
                     100 * comparison->request.threshold);
}

double cc_pair_busbw_gbps(const struct cc_case_pair *pair, enum cc_side side)
{
    const struct cc_case_id *id = &pair->id;
    if (!id->bytes || id->group_size < 2)
        return NAN;
    return cc_bus_factor(id->op, id->group_size) * (double)id->bytes / pair->time_us[side] / 1e3;
}
