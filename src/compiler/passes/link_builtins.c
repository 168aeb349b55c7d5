/* The device library is a GNU archive with a bitcode module for each family of builtins. Its first member is
 * a symbol table: a count, the offset of each symbol's member, and then the symbols' names. */
#include "compiler/passes/link_builtins.h"

#include "base/paths.h"

#include <ar.h>
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct bytes {
    const char *start;
    size_t size;
};

/* Offsets into the file. A name of 0 marks a free slot. */
struct symbol {
    uint32_t name, family;
};

struct library {
    struct bytes file;
    struct symbol *slots; /* a hash table, at most half full */
    size_t slot_count;
};

static uint32_t big_endian_at(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return ntohl(value);
}

/* Empty if no whole member lies at `offset`. */
static struct bytes member_at(struct bytes file, size_t offset) {
    struct ar_hdr header;
    if (offset > file.size || file.size - offset < sizeof header) return (struct bytes){0};
    memcpy(&header, file.start + offset, sizeof header);
    if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0) return (struct bytes){0};
    char digits[sizeof header.ar_size + 1] = {0};
    memcpy(digits, header.ar_size, sizeof header.ar_size);
    size_t size = strtoul(digits, NULL, 10);
    if (size > file.size - offset - sizeof header) return (struct bytes){0};
    return (struct bytes){file.start + offset + sizeof header, size};
}

/* The slot that holds `name`, or the free one where it belongs. */
static struct symbol *slot_for(const struct library *library, const char *name) {
    size_t index = XXH3_64bits(name, strlen(name)) % library->slot_count;
    while (library->slots[index].name && strcmp(library->file.start + library->slots[index].name, name) != 0)
        index = (index + 1) % library->slot_count;
    return &library->slots[index];
}

static bool read_symbol_table(struct library *library) {
    struct bytes table = member_at(library->file, SARMAG);
    if (table.size <= sizeof(uint32_t) || table.start[table.size - 1] != '\0') return false;
    size_t count = big_endian_at(table.start);
    if ((count + 1) * sizeof(uint32_t) >= table.size) return false;
    library->slot_count = 2 * count + 1;
    library->slots = calloc(library->slot_count, sizeof *library->slots);
    if (!library->slots) return false;
    const char *name = table.start + (count + 1) * sizeof(uint32_t);
    for (size_t i = 1; i <= count && name < table.start + table.size; i++, name += strlen(name) + 1)
        *slot_for(library, name) = (struct symbol){(uint32_t)(name - library->file.start),
                                                   big_endian_at(table.start + i * sizeof(uint32_t))};
    return true;
}

static bool map_file(const char *path, struct bytes *file) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    struct stat status;
    void *start = MAP_FAILED;
    if (fstat(descriptor, &status) == 0)
        start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (start == MAP_FAILED) return false;
    *file = (struct bytes){start, (size_t)status.st_size};
    return true;
}

/* Null, with the reason on standard error the first time, if it cannot be read. */
static const struct library *the_library(void) {
    static struct library library;
    static pid_t tried_in; /* a resident's complaint reaches nobody, so its copies try again */
    if (!library.slots && tried_in != getpid()) {
        tried_in = getpid();
        char *path = path_in_tree("lib/assay/builtins.a");
        if (!path || !map_file(path, &library.file))
            fprintf(stderr, "cannot read the device library %s: %s\n", path ? path : "", strerror(errno));
        else if (!read_symbol_table(&library))
            fprintf(stderr, "the device library %s is damaged; build or install assay again\n", path);
        free(path);
    }
    return library.slots ? &library : NULL;
}

void builtins_load(void) {
    the_library();
}

/* The offset of the member that defines `symbol`, or 0. */
static size_t family_of(const struct library *library, const char *symbol) {
    return slot_for(library, symbol)->family;
}

bool builtins_define(const char *symbol) {
    const struct library *library = the_library();
    return library && family_of(library, symbol) != 0;
}

static const char *name_of(LLVMValueRef function) {
    size_t length;
    return LLVMGetValueName2(function, &length);
}

static size_t first_missing_family(const struct library *library, LLVMModuleRef module) {
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        size_t family = LLVMIsDeclaration(f) ? family_of(library, name_of(f)) : 0;
        if (family) return family;
    }
    return 0;
}

/* The linker reads the body of a linkonce function only if the module refers to it. */
static bool link_family(const struct library *library, size_t offset, LLVMModuleRef module) {
    struct bytes member = member_at(library->file, offset);
    if (!member.start) return false;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(member.start, member.size, "builtins", false);
    LLVMModuleRef family;
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), buffer, &family)) return false;
    LLVMSetTarget(family, LLVMGetTarget(module));
    LLVMSetDataLayout(family, LLVMGetDataLayoutStr(module));
    for (LLVMValueRef f = LLVMGetFirstFunction(family); f; f = LLVMGetNextFunction(f))
        if (!LLVMIsDeclaration(f) && LLVMGetLinkage(f) == LLVMExternalLinkage)
            LLVMSetLinkage(f, LLVMLinkOnceODRLinkage);
    return !LLVMLinkModules2(module, family);
}

bool link_builtins(LLVMModuleRef module) {
    const struct library *library = the_library();
    if (!library) return false;
    size_t previous = 0;
    for (size_t family; (family = first_missing_family(library, module)) != 0; previous = family) {
        if (family == previous || !link_family(library, family, module)) {
            fputs("the device library is damaged; build or install assay again\n", stderr);
            return false;
        }
    }
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
        if (LLVMGetLinkage(f) == LLVMLinkOnceODRLinkage && family_of(library, name_of(f)))
            LLVMSetLinkage(f, LLVMInternalLinkage);
    return true;
}
