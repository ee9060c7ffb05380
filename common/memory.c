#include "common/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/status.h"

void cc_out_of_memory(void)
{
    fputs("collcheck: out of memory\n", stderr);
    _exit(CC_STATUS_UNVERIFIED);
}

static void *or_exit(void *memory)
{
    if (!memory)
        cc_out_of_memory();
    return memory;
}

void *cc_alloc(size_t count, size_t item_size)
{
    return or_exit(calloc(count ? count : 1, item_size ? item_size : 1));
}

void *cc_realloc(void *items, size_t count, size_t item_size)
{
    return or_exit(reallocarray(items, count ? count : 1, item_size));
}

void *cc_copy(const void *items, size_t count, size_t item_size)
{
    void *copy = cc_alloc(count, item_size);
    if (count)
        memcpy(copy, items, count * item_size);
    return copy;
}

char *cc_strdup(const char *text)
{
    return or_exit(strdup(text ? text : ""));
}

void cc_set_string(char **slot, const char *text)
{
    char *copy = cc_strdup(text);
    free(*slot);
    *slot = copy;
}

void *cc_grow(void *items, size_t count, size_t item_size)
{
    if ((count & (count - 1)) == 0)
        items = cc_realloc(items, 2 * count, item_size);
    memset((char *)items + count * item_size, 0, item_size);
    return items;
}
