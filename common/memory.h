/* Allocation for bookkeeping. It ends the process with status 5 when memory runs out;
 * message buffers, which may well not fit, come from the back ends instead. */
#ifndef CC_COMMON_MEMORY_H
#define CC_COMMON_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

__attribute__((noreturn)) void cc_out_of_memory(void);

/* Zeroed, and never NULL, even for no items. */
void *cc_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));
void *cc_realloc(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
void *cc_copy(const void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
/* NULL is copied as "". */
char *cc_strdup(const char *text) __attribute__((returns_nonnull));
/* Frees `*slot` and stores a copy of `text` there. */
void cc_set_string(char **slot, const char *text);

/* Makes room for item number `count`, zeroed. The capacity follows from the count, so the array
 * must have been built by this function alone. */
void *cc_grow(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Appends a zeroed item to an array that starts as NULL, and yields its address. */
#define CC_APPEND(items, count)                                                                    \
    ((items) = cc_grow((items), (size_t)(count), sizeof *(items)), &(items)[(count)++])

#endif
