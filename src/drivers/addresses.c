#include "drivers/addresses.h"

#include <string.h>

void addresses_translate(const struct relocation *relocations, size_t count, unsigned char *bytes,
                         size_t size, bool back) {
    const struct relocation *end = relocations + count;
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (const struct relocation *memory = relocations; memory < end; memory++) {
        uint64_t start = back ? memory->actual : memory->recorded;
        if (memory->recorded && start < lowest) lowest = start;
        if (memory->recorded && start + memory->size > highest) highest = start + memory->size;
    }
    for (size_t at = 0; highest && at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word, moved = 0;
        memcpy(&word, bytes + at, sizeof word);
        for (const struct relocation *memory = relocations; word >= lowest && word <= highest && memory < end;
             memory++) {
            uint64_t offset = word - (back ? memory->actual : memory->recorded);
            /* The end of one may be the start of another. */
            if (memory->recorded && offset < memory->size + !moved)
                moved = (back ? memory->recorded : memory->actual) + offset;
        }
        if (moved) memcpy(bytes + at, &moved, sizeof moved);
    }
}
