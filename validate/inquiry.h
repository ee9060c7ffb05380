/* The state that the steps of an analysis share, and the wording of their findings. */
#ifndef CC_VALIDATE_INQUIRY_H
#define CC_VALIDATE_INQUIRY_H

#include "results/summary.h"
#include "validate/waits.h"

/* Of findings of one sort, and of the calls that one finding lists. */
#define CC_MOST_LISTED 8

struct cc_inquiry {
    const struct cc_recording *recording;
    const struct cc_alignment *alignment;
    struct cc_waits waits;
    struct cc_summary roster; /* only the hosts, for the phrases */
    bool *accounted_for;      /* by rank: blamed already, or stopped by a mismatch */
    struct cc_verdict *verdict;
};

/* The steps, in their order. Each explains the waits that its findings account for. */
void cc_inquire_mismatches(struct cc_inquiry *inquiry);
void cc_inquire_missing(struct cc_inquiry *inquiry);
void cc_inquire_knots(struct cc_inquiry *inquiry);
/* `what_they_did` is such as "never started". */
void cc_inquiry_blame_state(struct cc_inquiry *inquiry, const struct cc_joint_call *call,
                            const struct cc_ranks *culprits, const char *what_they_did);

void cc_tell_ranks(struct cc_text *text, const struct cc_inquiry *inquiry,
                   const struct cc_ranks *ranks);
/* "all_reduce #412 (256 x float16) in group 3 (TENSOR_PARALLEL)". */
void cc_tell_call(struct cc_text *text, const struct cc_inquiry *inquiry,
                  const struct cc_joint_call *call);
/* The next three add whole lines, or nothing. */
void cc_tell_last_agreed(struct cc_text *text, const struct cc_inquiry *inquiry,
                         const struct cc_joint_call *call);
void cc_tell_stack(struct cc_text *text, const struct cc_inquiry *inquiry,
                   const struct cc_part *part);
void cc_tell_waiting(struct cc_text *text, const struct cc_inquiry *inquiry,
                     const struct cc_ranks *culprits);

/* The part of a rank that has one in the call. */
struct cc_part cc_part_of_rank(const struct cc_inquiry *inquiry, const struct cc_joint_call *call,
                               int rank);

#endif
