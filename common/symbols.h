/* Functions of libraries that are loaded at run time. */
#ifndef CC_COMMON_SYMBOLS_H
#define CC_COMMON_SYMBOLS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets the function pointer at `slot`, to NULL if there is no such symbol. ISO C has no cast from
 * dlsym's result to it. */
static inline bool cc_find_function(void *library, const char *name, void *slot)
{
    void *address = dlsym(library, name);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

#endif
