#include "results/trials.h"

#include <math.h>

/* Keeps a rate finite. */
#define SHORTEST_US 1e-6

static const struct cc_name scopes[CC_SCOPE_COUNT] = {
    [CC_NODE_ALONE] = {"node_alone", NULL},
    [CC_WITHIN_NODE] = {"within_node", NULL},
    [CC_ONE_RAIL] = {"one_rail", NULL},
    [CC_ALL_RAILS] = {"all_rails", NULL},
};
const struct cc_names cc_scope_names = CC_NAMES("a scope", scopes);

static const struct cc_name purposes[CC_PURPOSE_COUNT] = {
    [CC_SURVEY] = {"survey", NULL},
    [CC_RETEST] = {"retest", NULL},
    [CC_CONTROL] = {"control", NULL},
};
static const struct cc_names purpose_names = CC_NAMES("a purpose", purposes);

#define ROW struct cc_trial
static const struct cc_column trial_columns[] = {
    CC_COLUMN("round", round, NULL),
    CC_NAME_COLUMN("scope", scope, cc_scope_names),
    CC_NAME_COLUMN("purpose", purpose, purpose_names),
    CC_COLUMN("from", from, NULL),
    CC_COLUMN("to", to, NULL),
    CC_COLUMN("bytes", bytes, "B"),
    CC_COLUMN("time_us", time_us, "us"),
    CC_COLUMN("checked", checked, "elements"),
    CC_COLUMN("wrong", wrong, "elements"),
};
const struct cc_table cc_trial_table = CC_TABLE(trial_columns);
#undef ROW

bool cc_trial_is_sound(const struct cc_trial *trial, int ranks)
{
    return trial->round >= 0 && trial->scope != CC_NONE && trial->purpose != CC_NONE &&
           trial->from >= 0 && trial->from < ranks && trial->to >= 0 && trial->to < ranks &&
           (trial->from == trial->to) == (trial->scope == CC_NODE_ALONE) && trial->bytes > 0 &&
           !(trial->time_us < SHORTEST_US) && !isinf(trial->time_us) && trial->wrong >= 0 &&
           trial->wrong <= trial->checked;
}
